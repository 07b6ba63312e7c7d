/* A batch of cardiac cells through one beat, or one cell stepped from the host. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/gpu.h"
#include "../common/host.h"
#include "../common/report.h"
#include "rkc.h"
#include "verify.h"

enum {
    VARIANT_BATCH,
    VARIANT_HOST_STEPPED
};

enum {
    GPU_CELLS = 65536,
    CPU_CELLS = 256,
    MAX_CELLS = 4194304,
    /* The stimulus, the upstroke and the peak. */
    SHORTEST_MS = 10,
    WARM_UP_DIVISOR = 10
};

/* Floating-point operations for an evaluation and its share of the solver, as Nsight Compute
 * counts them on sm_90. Count again when the model or the solver changes. */
static const double operations_per_evaluation[] = {
    [PRECISION_SINGLE] = 1773, [PRECISION_DOUBLE] = 4094};

typedef struct {
    int variant, precision;
    uint64_t cells, duration_ms; /* 0 for the default */
    const char *trace_path;
} Settings;

static void write_trace(const char *path, const Sample *samples, int duration_ms)
{
    FILE *file = fopen(path, "w");

    if (!file)
        harness_fail("cannot write %s: %s", path, strerror(errno));
    fputs("t_ms", file);
    for (int i = 0; i < STATES; i++)
        fprintf(file, ",y%d", i);
    for (int ms = 0; ms < duration_ms; ms++) {
        fprintf(file, "\n%d", ms + 1);
        for (int i = 0; i < STATES; i++)
            fprintf(file, ",%.9g", samples[ms].at[i]);
    }
    fputc('\n', file);
    if (ferror(file) | fclose(file))
        harness_fail("cannot write %s: %s", path, strerror(errno));
}

/* Memory that the host reads and the back end writes. */
static void *output_alloc(const Harness *harness, size_t count, size_t element_bytes)
{
    return BACKEND_PICK(harness, gpu_alloc_pinned, host_alloc)(count, element_bytes);
}

/* timing_measure() would warm up with a whole beat, and so double the trial's length. */
static Timing time_batch(const Harness *harness, const Solver *solver, const Batch *batch,
                         const Output *output)
{
    void *context = solver->batch_open(harness, batch, output);
    Timing warm_up = {0}, timing = {0};
    Stopwatch stopwatch = stopwatch_start(harness);

    solver->batch_run(context, batch->duration_ms / WARM_UP_DIVISOR);
    stopwatch_stop(&stopwatch, &warm_up);
    host_poison(output->summaries, batch->cells * sizeof(Summary));
    host_poison(output->samples, sizeof(Sample) * PROBES * batch->duration_ms);
    while (!fault_drops_work(harness) &&
           (timing.repetitions == 0 || timing.seconds < harness->min_time_s)) {
        stopwatch = stopwatch_start(harness);
        solver->batch_run(context, batch->duration_ms);
        stopwatch_stop(&stopwatch, &timing);
    }
    solver->batch_close(context);
    return timing;
}

static void run_batch(Harness *harness, const Solver *solver, const Settings *settings)
{
    const size_t cells =
        settings->cells ? settings->cells : BACKEND_PICK(harness, GPU_CELLS, CPU_CELLS);
    const Batch batch = batch_of(harness->seed, cells,
                                 settings->duration_ms ? (int)settings->duration_ms : BEAT_MS);
    const Output output = {
        .summaries = output_alloc(harness, cells, sizeof(Summary)),
        .samples = output_alloc(harness, (size_t)PROBES * batch.duration_ms, sizeof(Sample)),
    };
    const Timing timing = time_batch(harness, solver, &batch, &output);
    const double cell_ms = (double)cells * batch.duration_ms * (double)timing.repetitions;

    fault_corrupt(harness, &output.samples[batch.duration_ms / 2].at[STATE_V], sizeof(float));

    const Case beats = {
        .value = cell_ms / BEAT_MS / timing.seconds,
        .scale = "Cell-Beats/s",
        .verdict = verify_both(verify_samples(&batch, output.samples, PROBES),
                               verify_summaries(&batch, output.summaries)),
        .timing = timing,
        .bound = "arithmetic",
        .ceiling = settings->precision == PRECISION_SINGLE ? "fp32" : "fp64",
        .operations = cell_ms * EVALUATIONS_PER_MS * operations_per_evaluation[settings->precision],
    };
    Case evaluations = beats;

    evaluations.name = "Evaluations";
    evaluations.value = cell_ms * EVALUATIONS_PER_MS / timing.seconds / 1e6;
    evaluations.scale = "Million Evaluations/s";
    evaluations.secondary = true;
    report_case(harness, &beats);
    report_case(harness, &evaluations);
    if (settings->trace_path)
        write_trace(settings->trace_path, output.samples, batch.duration_ms);
    BACKEND_PICK(harness, gpu_free_pinned, free)(output.summaries);
    BACKEND_PICK(harness, gpu_free_pinned, free)(output.samples);
}

typedef struct {
    const Solver *solver;
    void *context;
    Rkc method;
    Batch batch;
    Sample *samples;
} SteppedCell;

static void step_cell(void *context, uint64_t repetition)
{
    SteppedCell *cell = context;

    (void)repetition;
    rkc_solve_cell(&cell->method, cell->solver->rates, cell->context, &cell->batch, 0,
                   cell->samples);
}

static void poison_cell(void *context)
{
    SteppedCell *cell = context;

    host_poison(cell->samples, cell->batch.duration_ms * sizeof(Sample));
}

static void run_host_stepped(Harness *harness, const Solver *solver, const Settings *settings)
{
    const int duration_ms = settings->duration_ms ? (int)settings->duration_ms : SHORTEST_MS;
    SteppedCell cell = {
        .solver = solver,
        .context = solver->rates_open(),
        .method = rkc_method(RKC_STAGES, RKC_STEPS_PER_MS),
        .batch = batch_of(harness->seed, 1, duration_ms),
        .samples = host_alloc(duration_ms, sizeof(Sample)),
    };
    const Timing timing =
        timing_measure(harness, &(Work){.run = step_cell, .reset = poison_cell, .context = &cell});
    const double evaluations = (double)timing.repetitions * duration_ms * EVALUATIONS_PER_MS;

    fault_corrupt(harness, &cell.samples[duration_ms / 2].at[STATE_V], sizeof(float));

    const Case stepped = {
        .name = "Round Trips",
        .value = evaluations / timing.seconds,
        .scale = "Evaluations/s",
        .verdict = verify_samples(&cell.batch, cell.samples, 1),
        .timing = timing,
        .bound = BACKEND_PICK(harness, "launch", "arithmetic"),
    };

    report_case(harness, &stepped);
    if (settings->trace_path)
        write_trace(settings->trace_path, cell.samples, duration_ms);
    solver->rates_close(cell.context);
    free(cell.samples);
}

int main(int argc, char **argv)
{
    static const char *const variants[] = {"batch", "host-stepped", NULL};
    static const char *const precisions[] = {"single", "double", NULL};
    Settings settings = {0};
    const Option options[] = {
        {"variant", "A batch of cells, or one cell with a launch and copies for each evaluation.",
         .choice = &settings.variant, .choices = variants},
        {"precision", "The precision of the equations.", .choice = &settings.precision,
         .choices = precisions},
        {"size", "The cells in a batch. Default: 65536, or 256 on the CPU.",
         .count = &settings.cells, .min = 1, .max = MAX_CELLS},
        {"duration", "The ms of the beat to integrate. Default: 1000, or 10 if host-stepped.",
         .count = &settings.duration_ms, .min = SHORTEST_MS, .max = BEAT_MS},
        {"trace", "Write the first cell's 91 states at each ms to this CSV file.",
         .text = &settings.trace_path},
        {0},
    };
    const Program program = {
        .name = "myocyte",
        .summary = "Integrates a 91-equation model of a heart muscle cell through one beat.",
        .options = options,
    };
    Harness harness = harness_start(&program, argc, argv);
    const Solver *solver = settings.precision == PRECISION_SINGLE
                               ? BACKEND_PICK(&harness, &gpu_single_solver, &cpu_single_solver)
                               : BACKEND_PICK(&harness, &gpu_double_solver, &cpu_double_solver);

    if (settings.variant == VARIANT_BATCH)
        run_batch(&harness, solver, &settings);
    else
        run_host_stepped(&harness, solver, &settings);
    return harness_finish(&harness);
}
