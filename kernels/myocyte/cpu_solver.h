/* The CPU back end, for the precision of `real`: a thread takes a group of cells at a time, one in
 * each lane of its vectors. The includer defines SOLVER, and what series.h needs. */

#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "../common/host.h"
#include "rkc.h"
#include "series.h"

typedef real constant;
#define EQUATION INLINED
#define exp(x) series_exp(x)
#define log(x) series_log(x)
#define pow(x, n) exp((n)*log(x))
#include "model/model.h"

enum {
    LANES = 64 / sizeof(real),
    VALUES = STATES * LANES /* state i of a lane is at [i * LANES + lane] */
};

typedef struct {
    _Alignas(64) real y[VALUES], input[VALUES], rate[VALUES], first_rate[VALUES];
    _Alignas(64) real d[VALUES], carry[VALUES], conductances[CONDUCTANCES * LANES];
} Group;

typedef struct {
    const Batch *batch;
    const Output *output;
    Rkc method;
} CpuBatch;

EQUATION void lane_rates(Group *group, int lane, real stimulus)
{
    CellVector y, rate;
    real conductances[CONDUCTANCES];

#pragma GCC unroll 91
    for (int i = 0; i < STATES; i++)
        y.at[i] = group->input[i * LANES + lane];
#pragma GCC unroll 91
    for (int g = 0; g < CONDUCTANCES; g++)
        conductances[g] = group->conductances[g * LANES + lane];
    cell_rates(&y.cell, conductances, stimulus, &rate.cell);
#pragma GCC unroll 91
    for (int i = 0; i < STATES; i++)
        group->rate[i * LANES + lane] = rate.at[i];
}

CPU_CLONES UNSANITIZED static void group_rates(Group *group, real stimulus)
{
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        lane_rates(group, lane, stimulus);
}

CPU_CLONES static void take_step(const Rkc *method, Group *group, real stimulus)
{
    memset(group->d, 0, sizeof group->d);
    memset(group->carry, 0, sizeof group->carry);
    for (int k = 0; k < RKC_STAGES; k++) {
        const RkcStage stage = method->stage[k];

        for (int i = 0; i < VALUES; i++)
            group->input[i] = group->y[i] + (real)stage.input_scale * group->d[i];
        group_rates(group, stimulus);
        if (k == 0)
            memcpy(group->first_rate, group->rate, sizeof group->rate);
        for (int i = 0; i < VALUES; i++) {
            real next = group->d[i] + (real)stage.carry_weight * group->carry[i] +
                        (real)stage.rate_weight * group->rate[i];

            group->carry[i] = group->d[i] + (real)stage.first_rate_weight * group->first_rate[i];
            group->d[i] = next;
        }
    }
    for (int i = 0; i < VALUES; i++)
        group->y[i] += (real)method->output_scale * group->d[i];
}

static void record(const CpuBatch *run, const Group *group, size_t cell, int ms)
{
    const Batch *batch = run->batch;
    const real *y = &group->y[cell % LANES];

    if (ms == 0)
        run->output->summaries[cell] = summary_before_beat();
    summary_add(&run->output->summaries[cell], (float)y[(size_t)STATE_V * LANES]);
    for (int probe = 0; probe < PROBES; probe++) {
        Sample *sample = &run->output->samples[probe * batch->duration_ms + ms];

        if (batch->probes[probe] != cell)
            continue;
        for (size_t i = 0; i < STATES; i++)
            sample->at[i] = (float)y[i * LANES];
    }
}

static void solve_group(const CpuBatch *run, size_t first_cell, int duration_ms)
{
    const Batch *batch = run->batch;
    Group group;

    for (int i = 0; i < VALUES; i++)
        group.y[i] = (real)initial_states[i / LANES];
    for (int i = 0; i < CONDUCTANCES * LANES; i++)
        group.conductances[i] = conductance_factor(batch->seed, first_cell + i % LANES, i / LANES);
    for (int ms = 0; ms < duration_ms; ms++) {
        for (int step = 0; step < RKC_STEPS_PER_MS; step++)
            take_step(&run->method, &group, stimulus_during(ms));
        for (size_t cell = first_cell; cell < first_cell + LANES && cell < batch->cells; cell++)
            record(run, &group, cell, ms);
    }
}

static void *batch_open(const Harness *harness, const Batch *batch, const Output *output)
{
    CpuBatch *run = host_alloc(1, sizeof *run);

    (void)harness;
    *run = (CpuBatch){batch, output, rkc_method(RKC_STAGES, RKC_STEPS_PER_MS)};
    return run;
}

static void batch_run(void *context, int duration_ms)
{
    const CpuBatch *run = context;

#pragma omp parallel for schedule(dynamic)
    for (size_t first_cell = 0; first_cell < run->batch->cells; first_cell += LANES) {
#ifdef __SSE2__
        /* The gate h decays into denormal numbers, which cost some processors dearly. */
        unsigned int mode = _mm_getcsr();

        _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
#endif
        solve_group(run, first_cell, duration_ms);
#ifdef __SSE2__
        _mm_setcsr(mode);
#endif
    }
}

static void *rates_open(void)
{
    return host_alloc(1, sizeof(Group));
}

static void rates(void *context, const double *states, const double *conductances, double stimulus,
                  double *out)
{
    Group *group = context;

    for (int i = 0; i < VALUES; i++)
        group->input[i] = (real)states[i / LANES];
    for (int i = 0; i < CONDUCTANCES * LANES; i++)
        group->conductances[i] = (real)conductances[i / LANES];
    group_rates(group, (real)stimulus);
    for (size_t i = 0; i < STATES; i++)
        out[i] = group->rate[i * LANES];
}

const Solver SOLVER = {batch_open, batch_run, free, rates_open, rates, free};
