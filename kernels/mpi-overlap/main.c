#include <stdio.h>
#include <stdlib.h>

#include "../common/report.h"
#include "formula.h"
#include "overlap.h"

enum {
    MAX_RANKS = 65536,
    MAX_MESSAGE_BYTES = 1 << 28,
    SWEEP_FACTOR = 8
};

static const char *const operation_names[] = {"ibcast",          "iallreduce", "ialltoall",
                                              "iallgather",      "ibarrier",   "test-background",
                                              "test-foreground", NULL};

typedef struct {
    int operation;
    uint64_t ranks, size, progress_calls;
    bool sweep, check;
} Settings;

/* One size's results. `title` is NULL unless it is a point of a sweep. */
typedef struct {
    Harness *harness;
    const Overlap *overlap;
    const char *title;
    size_t bytes;
    bool is_last;
} Point;

static void report_figure(const Point *point, const char *figure, Case *measured)
{
    size_t unit = point->bytes % (1 << 20) == 0 ? 2 : point->bytes % (1 << 10) == 0 ? 1 : 0;
    char name[64], sweep[96];

    measured->name = figure;
    measured->verdict = point->overlap->verdict;
    measured->timing.host_s = point->overlap->elapsed_s;
    measured->bound = "transfer";
    measured->warning = point->overlap->disturbed ? "noisy" : NULL;
    if (point->title) {
        snprintf(name, sizeof name, "%s %zu %s", figure, point->bytes >> (10 * unit),
                 (const char *[]){"B", "KiB", "MiB"}[unit]);
        snprintf(sweep, sizeof sweep, "%s by message size: %s",
                 measured->lower_is_better ? "Time" : "Overlap", point->title);
        measured->name = name;
        measured->sweep = sweep;
        measured->curve = figure;
        measured->x = (double)point->bytes;
        measured->x_unit = "bytes";
        measured->secondary |= !point->is_last;
    }
    report_case(point->harness, measured);
}

static void report_time(const Point *point, const char *figure, double seconds, bool secondary)
{
    report_figure(point, figure,
                  &(Case){.value = 1e6 * seconds,
                          .scale = "Microseconds",
                          .lower_is_better = true,
                          .secondary = secondary});
}

/* Overlap is often exactly 0, which no ratio or mean of scores can take, so it is secondary. */
static void report_overlap(const Point *point, const char *figure, Mode mode)
{
    const double *total_s = point->overlap->total_s;
    char note[200];

    snprintf(note, sizeof note,
             "by the IMB-NBC formula, from %.2f us communicating, %.2f computing and %.2f both%s",
             1e6 * total_s[MODE_NON_BLOCKING], 1e6 * total_s[MODE_COMPUTATION], 1e6 * total_s[mode],
             point->overlap->disturbed ? "; unreliable, since the computation's time varied widely"
                                       : "");
    report_figure(point, figure,
                  &(Case){.value = overlap_percent(total_s[MODE_NON_BLOCKING],
                                                   total_s[MODE_COMPUTATION], total_s[mode]),
                          .scale = "Percent",
                          .secondary = true,
                          .note = note});
}

static void report_point(const Point *point)
{
    const Overlap *overlap = point->overlap;

    report_time(point, "Blocking", overlap->total_s[MODE_BLOCKING], true);
    report_time(point, "Non-blocking", overlap->total_s[MODE_NON_BLOCKING], true);
    report_time(point, "Overhead", overlap->in_calls_s[MODE_OVERLAPPED], false);
    report_time(point, "Overhead with progress", overlap->in_calls_s[MODE_PROGRESSED], true);
    report_overlap(point, "Overlap", MODE_OVERLAPPED);
    report_overlap(point, "Overlap with progress", MODE_PROGRESSED);
}

static void measure_sizes(Harness *harness, const Experiment *experiment, const Settings *settings,
                          bool reports)
{
    bool sweep = settings->sweep && operation_has_size(experiment->operation);
    char title[48];

    snprintf(title, sizeof title, "%s, %d ranks", operation_names[experiment->operation],
             (int)settings->ranks);
    for (size_t bytes = sweep ? sizeof(double) : settings->size; bytes <= settings->size;
         bytes *= SWEEP_FACTOR) {
        Overlap overlap = measure_overlap(experiment, bytes);

        if (reports)
            report_point(&(Point){harness, &overlap, sweep ? title : NULL, bytes,
                                  bytes * SWEEP_FACTOR > settings->size});
    }
}

static void run_rank(Harness *harness, const Settings *settings)
{
    Experiment experiment = {harness, (Operation)settings->operation, WORKER_CPU,
                             (int)settings->progress_calls};
    int threading, rank, ranks;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != (int)settings->ranks) {
        MPI_Finalize();
        harness_fail("%d ranks were asked for, but MPI joined %d. The launcher and the MPI library "
                     "do not match; under Slurm, set SLURM_MPI_TYPE to one of `srun --mpi=list`",
                     (int)settings->ranks, ranks);
    }

    if (harness->backend == BACKEND_CUDA)
        experiment.worker = rank == 0 ? WORKER_GPU : WORKER_STAND_IN;
    if (rank == 0) {
        harness_open(harness);
        report_heading(harness);
    } else {
        harness->backend = BACKEND_CPU;
    }
    measure_sizes(harness, &experiment, settings, rank == 0);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    Settings settings = {
        .operation = OPERATION_ALLREDUCE, .ranks = 2, .size = 1 << 21, .progress_calls = 16};
    const Option options[] = {
        {"operation", "The collective. The two tests have known overlaps: 100% and 0%.",
         .choice = &settings.operation, .choices = operation_names},
        {"ranks", "The number of processes. Default: 2.", .count = &settings.ranks, .min = 1,
         .max = MAX_RANKS},
        {"size", "The bytes that one rank sends another, a multiple of 8. Default: 2 MiB.",
         .bytes = &settings.size, .min = sizeof(double), .max = MAX_MESSAGE_BYTES},
        {"sweep", "Measure 8 bytes, 64, 512 and so on, up to the size.", .flag = &settings.sweep},
        {"progress-calls", "Calls of MPI_Test in a computation that has them. Default: 16.",
         .count = &settings.progress_calls, .min = 1, .max = 100000},
        {"check", "Only check the options, and print the number of ranks to start.",
         .flag = &settings.check},
        {0},
    };
    const Program program = {
        .name = "mpi-overlap",
        .summary = "Measures how much of a non-blocking MPI collective hides behind computation.",
        .options = options};
    Harness harness = harness_parse(&program, argc, argv);

    if (settings.size % sizeof(double))
        harness_reject("--size is %zu; messages are doubles, so use a multiple of 8",
                       (size_t)settings.size);
    if (settings.check)
        printf("%d\n", (int)settings.ranks);
    else
        run_rank(&harness, &settings);
    return harness_finish(&harness);
}
