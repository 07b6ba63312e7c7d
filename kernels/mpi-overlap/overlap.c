#include "overlap.h"

#include <math.h>
#include <stdlib.h>

#include "../common/samples.h"
#include "../common/timing.h"
#include "windows.h"

/* Keeps a launch clear of display watchdogs. */
#define LONGEST_COMPUTATION_S 0.25
#define STRAGGLER_DELAY_S 0.002
/* Between two machines' clocks, in seconds a second. */
#define CLOCK_DRIFT 1e-4
#define CALIBRATION_TOLERANCE 0.03
/* Of the computation's upper quartile to its lower one. */
#define STEADY_RATIO 1.25

enum {
    LEAST_ROUNDS = 9,
    TRIAL_WINDOWS = 3,
    CALIBRATIONS = 10,
    FIRST_STEPS = 1024
};

/* Each is the largest of the ranks'. */
enum {
    FIGURE_TOTAL,
    FIGURE_IN_CALLS,
    FIGURE_LAST_ENTRY,
    FIGURE_MINUS_FIRST_EXIT,
    FIGURE_COUNT
};

typedef struct {
    const Experiment *experiment;
    Collective *collective;
    Computation computation;
    Windows windows;
    double opened_s, latest_start_s;
    bool dropped;
    uint64_t wrong;
    Samples totals[MODE_COUNT], in_calls[MODE_COUNT];
} Bench;

/* Returns the seconds spent in the collective's calls. */
static double run_overlapped(Bench *bench, int progress_calls)
{
    double in_calls_s = -timing_now_s();
    bool complete = false;

    collective_start(bench->collective);
    in_calls_s += timing_now_s();
    computation_begin(&bench->computation);
    for (int part = 1; part <= progress_calls + 1; part++) {
        computation_reach(&bench->computation, part, progress_calls + 1);
        if (part <= progress_calls && !complete) {
            in_calls_s -= timing_now_s();
            complete = collective_test(bench->collective);
            in_calls_s += timing_now_s();
        }
    }
    computation_end(&bench->computation);
    in_calls_s -= timing_now_s();
    collective_wait(bench->collective);
    return in_calls_s + timing_now_s();
}

static double run_mode(Bench *bench, Mode mode)
{
    switch (mode) {
    case MODE_BLOCKING:
        collective_run_blocking(bench->collective);
        return 0;
    case MODE_NON_BLOCKING:
        collective_start(bench->collective);
        collective_wait(bench->collective);
        return 0;
    case MODE_COMPUTATION:
        computation_begin(&bench->computation);
        computation_reach(&bench->computation, 1, 1);
        computation_end(&bench->computation);
        return 0;
    default:
        return run_overlapped(bench,
                              mode == MODE_PROGRESSED ? bench->experiment->progress_calls : 0);
    }
}

/* A barrier moves no data. Its answer is that no rank left before the last had entered. */
static bool barrier_leaked(const Bench *bench, const double *figures)
{
    double first_exit_s = -figures[FIGURE_MINUS_FIRST_EXIT];
    double slack_s =
        bench->windows.uncertainty_s + CLOCK_DRIFT * (bench->latest_start_s - bench->opened_s);

    fault_corrupt(bench->experiment->harness, &first_exit_s, sizeof first_exit_s);
    return !(first_exit_s + slack_s >= figures[FIGURE_LAST_ENTRY]);
}

/* This rank enters `delay_s` late. Times count from the window's start, so lateness adds to them.
 */
static void run_window(Bench *bench, Mode mode, double delay_s)
{
    double figures[FIGURE_COUNT], start_s;

    collective_poison(bench->collective);
    bench->latest_start_s = start_s = windows_await(&bench->windows);
    do
        figures[FIGURE_LAST_ENTRY] = windows_now_s(&bench->windows);
    while (figures[FIGURE_LAST_ENTRY] < start_s + delay_s);
    figures[FIGURE_IN_CALLS] = bench->dropped ? 0 : run_mode(bench, mode);
    figures[FIGURE_MINUS_FIRST_EXIT] = -windows_now_s(&bench->windows);
    figures[FIGURE_TOTAL] = -figures[FIGURE_MINUS_FIRST_EXIT] - start_s;
    MPI_Allreduce(MPI_IN_PLACE, figures, FIGURE_COUNT, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

    samples_add(&bench->totals[mode], figures[FIGURE_TOTAL]);
    samples_add(&bench->in_calls[mode], figures[FIGURE_IN_CALLS]);
    if (mode == MODE_COMPUTATION)
        return;
    bench->wrong += collective_count_wrong(bench->experiment->harness, bench->collective);
    if (bench->experiment->operation == OPERATION_BARRIER)
        bench->wrong += barrier_leaked(bench, figures);
}

static void forget_times(Bench *bench, Mode mode)
{
    bench->totals[mode].count = bench->in_calls[mode].count = 0;
}

static double typical_time_s(Bench *bench, Mode mode)
{
    for (int i = 0; i < TRIAL_WINDOWS; i++)
        run_window(bench, mode, 0);

    double median_s = samples_percentile(&bench->totals[mode], 50);

    forget_times(bench, mode);
    return median_s;
}

/* Sizes the computation to last as long as the collective, if a launch can be so short. */
static void calibrate(Bench *bench)
{
    Computation *computation = &bench->computation;
    double wanted_s, taken_s;

    typical_time_s(bench, MODE_BLOCKING); /* the first calls connect the ranks */
    typical_time_s(bench, MODE_NON_BLOCKING);
    wanted_s = fmin(typical_time_s(bench, MODE_NON_BLOCKING), LONGEST_COMPUTATION_S);
    computation->steps = FIRST_STEPS;
    taken_s = typical_time_s(bench, MODE_COMPUTATION);
    for (int i = 0; i < CALIBRATIONS && fabs(taken_s / wanted_s - 1) > CALIBRATION_TOLERANCE; i++) {
        computation->steps = (uint64_t)ceil((double)computation->steps * wanted_s / taken_s);
        taken_s = typical_time_s(bench, MODE_COMPUTATION);
    }
    computation->duration_s = taken_s;
}

/* In the timed windows all ranks enter together, and would hide a barrier that did not hold. */
static void hold_barrier_for_straggler(Bench *bench)
{
    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (Mode mode = 0; mode < MODE_COUNT; mode++) {
        run_window(bench, mode, rank == 0 ? STRAGGLER_DELAY_S : 0);
        forget_times(bench, mode);
    }
}

static Verdict verify_ranks(Bench *bench)
{
    uint64_t wrong[] = {bench->wrong, !computation_finish(&bench->computation)};
    bool is_barrier = bench->experiment->operation == OPERATION_BARRIER;

    MPI_Allreduce(MPI_IN_PLACE, wrong, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return verify_both(
        verify_exact(is_barrier ? "early exits from the barrier" : "wrong elements", wrong[0]),
        verify_exact("wrong computations", wrong[1]));
}

Overlap measure_overlap(const Experiment *experiment, size_t message_bytes)
{
    const Harness *harness = experiment->harness;
    Bench bench = {.experiment = experiment,
                   .collective =
                       collective_new(experiment->operation, message_bytes, harness->seed),
                   .computation = computation_new(experiment->worker),
                   .windows = windows_open()};
    Overlap overlap = {0};

    bench.opened_s = windows_await(&bench.windows);
    calibrate(&bench);
    bench.dropped = fault_drops_work(harness);
    if (experiment->operation == OPERATION_BARRIER)
        hold_barrier_for_straggler(&bench);

    /* The modes take turns, so that drift favours none. All ranks know the windows' starts, so
     * they stop together. */
    double first_start_s = bench.latest_start_s;

    for (int round = 0; round < LEAST_ROUNDS || overlap.elapsed_s < harness->min_time_s; round++) {
        for (Mode mode = 0; mode < MODE_COUNT; mode++)
            run_window(&bench, mode, 0);
        overlap.elapsed_s = bench.latest_start_s - first_start_s;
    }

    overlap.disturbed = samples_percentile(&bench.totals[MODE_COMPUTATION], 75) >
                        STEADY_RATIO * samples_percentile(&bench.totals[MODE_COMPUTATION], 25);
    for (Mode mode = 0; mode < MODE_COUNT; mode++) {
        overlap.total_s[mode] = samples_percentile(&bench.totals[mode], 50);
        overlap.in_calls_s[mode] = samples_percentile(&bench.in_calls[mode], 50);
        free(bench.totals[mode].values);
        free(bench.in_calls[mode].values);
    }
    overlap.verdict = verify_ranks(&bench);
    collective_free(bench.collective);
    return overlap;
}
