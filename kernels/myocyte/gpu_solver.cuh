/* The CUDA back end, for the precision of `Scalar`: one cell to a thread. The includer defines
 * Scalar and SOLVER.
 *
 * A cell needs four vectors of 91 numbers. The two that every stage rewrites stay in registers;
 * the two that change once a step stay in shared memory. */

#include <stdlib.h>

#include "../common/gpu.h"
#include "../common/host.h"
#include "../common/timing.h"
#include "gpu_number.cuh"
#include "rkc.h"

namespace
{

typedef Number<Scalar> real;
typedef double constant;
#define EQUATION INLINE
#include "model/model.h"

/* So many that the shared memory is under the 48 KiB that every GPU gives a block. */
constexpr int THREADS = 256 / sizeof(Scalar);
constexpr int PACK = 16 / sizeof(Scalar), PACKS = (STATES + PACK - 1) / PACK;

/* What one instruction moves to or from shared memory. */
struct alignas(16) Pack {
    Scalar at[PACK];
};

struct Stage {
    Scalar input_scale, carry_weight, rate_weight, first_rate_weight;
};

struct Problem {
    Batch batch;
    Output output;
    Scalar *states; /* between launches: [state * cells + cell] */
    Stage stage[RKC_STAGES];
    Scalar output_scale;
    Scalar initial[STATES];
};

struct GpuBatch {
    Problem problem;
    int steps_per_launch;
};

/* The states whose rate is always 0 are given no registers. */
INLINE bool varies(int state)
{
    const size_t offset = state * sizeof(real);

    return state < STATES && offset != offsetof(Cell, Ki) && offset != offsetof(Cell, idle1) &&
           offset != offsetof(Cell, idle2) && offset != offsetof(Cell, idle3);
}

/* A thread's column of a shared array. */
struct Column {
    Pack *top;

    INLINE Pack &pack(int index) const
    {
        return top[index * THREADS];
    }

    INLINE Scalar &operator[](int state) const
    {
        return pack(state / PACK).at[state % PACK];
    }
};

/* Keeps the compiler from holding shared memory's contents in registers, which have no room. */
INLINE void forget_shared_memory()
{
    asm volatile("" ::: "memory");
}

/* The first stage is compiled apart, since its d and carry are 0. See rkc.h. */
template <bool FIRST>
INLINE void take_stage(const Stage stage, Column y, Column first_rate, const real *conductances,
                       real stimulus, Scalar *d, Scalar *carry)
{
    CellVector input, rate;

#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        const Pack pack = y.pack(p);

#pragma unroll
        for (int i = p * PACK; i < (p + 1) * PACK && i < STATES; i++) {
            input.at[i].value = pack.at[i % PACK];
            if (!FIRST && varies(i))
                input.at[i].value += stage.input_scale * d[i];
        }
    }
    cell_rates(&input.cell, conductances, stimulus, &rate.cell);
#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        Pack first = FIRST ? Pack{} : first_rate.pack(p);

#pragma unroll
        for (int i = p * PACK; i < (p + 1) * PACK; i++) {
            if (FIRST && varies(i)) {
                first.at[i % PACK] = rate.at[i].value;
                carry[i] = stage.first_rate_weight * rate.at[i].value;
                d[i] = stage.rate_weight * rate.at[i].value;
            } else if (varies(i)) {
                const Scalar partial = d[i] + stage.carry_weight * carry[i];

                carry[i] = d[i] + stage.first_rate_weight * first.at[i % PACK];
                d[i] = partial + stage.rate_weight * rate.at[i].value;
            }
        }
        if (FIRST)
            first_rate.pack(p) = first;
    }
    forget_shared_memory();
}

INLINE void take_step(const Problem &problem, Column y, Column first_rate, const real *conductances,
                      real stimulus)
{
    Scalar d[STATES], carry[STATES];

    take_stage<true>(problem.stage[0], y, first_rate, conductances, stimulus, d, carry);
#pragma unroll 1
    for (int k = 1; k < RKC_STAGES; k++)
        take_stage<false>(problem.stage[k], y, first_rate, conductances, stimulus, d, carry);
#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        Pack pack = y.pack(p);

#pragma unroll
        for (int i = p * PACK; i < (p + 1) * PACK; i++)
            if (varies(i))
                pack.at[i % PACK] += problem.output_scale * d[i];
        y.pack(p) = pack;
    }
}

INLINE void record_if_probe(const Problem &problem, size_t cell, Column y, int ms)
{
#pragma unroll 1
    for (int probe = 0; probe < PROBES; probe++) {
        if (problem.batch.probes[probe] != cell)
            continue;
#pragma unroll 1
        for (int i = 0; i < STATES; i++)
            problem.output.samples[probe * problem.batch.duration_ms + ms].at[i] = (float)y[i];
    }
}

__global__ void __launch_bounds__(THREADS)
    advance_cells(const Problem problem, int first_step, int end_step)
{
    __shared__ Pack shared[2][PACKS * THREADS];
    const Column y = {&shared[0][threadIdx.x]}, first_rate = {&shared[1][threadIdx.x]};
    const size_t cells = problem.batch.cells, cell = blockIdx.x * THREADS + threadIdx.x;
    real conductances[CONDUCTANCES];

    if (cell >= cells)
        return;

    Summary summary = first_step == 0 ? summary_before_beat() : problem.output.summaries[cell];

#pragma unroll
    for (int g = 0; g < CONDUCTANCES; g++)
        conductances[g].value = conductance_factor(problem.batch.seed, cell, g);
    for (int i = 0; i < STATES; i++)
        y[i] = first_step == 0 ? problem.initial[i] : problem.states[i * cells + cell];
    for (int step = first_step; step < end_step; step++) {
        const int ms = step / RKC_STEPS_PER_MS;

        take_step(problem, y, first_rate, conductances, real::of(stimulus_during(ms)));
        if ((step + 1) % RKC_STEPS_PER_MS == 0) {
            summary_add(&summary, (float)y[STATE_V]);
            record_if_probe(problem, cell, y, ms);
        }
    }
    for (int i = 0; i < STATES; i++)
        problem.states[i * cells + cell] = y[i];
    problem.output.summaries[cell] = summary;
}

void launch(const Problem &problem, int first_step, int end_step)
{
    advance_cells<<<(problem.batch.cells + THREADS - 1) / THREADS, THREADS>>>(problem, first_step,
                                                                              end_step);
    CUDA_CHECK_LAUNCH();
}

void launch_from_start(void *context, uint64_t steps)
{
    launch(((GpuBatch *)context)->problem, 0, (int)steps);
}

void *batch_open(const Harness *harness, const Batch *batch, const Output *output)
{
    const Rkc method = rkc_method(RKC_STAGES, RKC_STEPS_PER_MS);
    GpuBatch *run = (GpuBatch *)host_alloc(1, sizeof *run);
    Problem &problem = run->problem;

    problem.batch = *batch;
    problem.output = *output;
    problem.states = (Scalar *)gpu_alloc(batch->cells, sizeof problem.initial);
    for (int k = 0; k < RKC_STAGES; k++) {
        const RkcStage &stage = method.stage[k];

        problem.stage[k] = {Scalar(stage.input_scale), Scalar(stage.carry_weight),
                            Scalar(stage.rate_weight), Scalar(stage.first_rate_weight)};
    }
    problem.output_scale = Scalar(method.output_scale);
    for (int i = 0; i < STATES; i++)
        problem.initial[i] = Scalar(initial_states[i]);
    run->steps_per_launch = (int)timing_units_per_launch(
        harness, batch->duration_ms * RKC_STEPS_PER_MS, 1, launch_from_start, run);
    return run;
}

void batch_run(void *context, int duration_ms)
{
    const GpuBatch *run = (const GpuBatch *)context;
    const int steps = duration_ms * RKC_STEPS_PER_MS;

    for (int step = 0; step < steps; step += run->steps_per_launch)
        launch(run->problem, step, min(step + run->steps_per_launch, steps));
}

void batch_close(void *context)
{
    gpu_free(((GpuBatch *)context)->problem.states);
    free(context);
}

struct Evaluation {
    struct Input {
        Scalar states[STATES], conductances[CONDUCTANCES], stimulus;
    } input;
    Scalar rates[STATES];
};

__global__ void evaluate_cell(Evaluation *evaluation)
{
    CellVector y, rate;
    real conductances[CONDUCTANCES];

#pragma unroll
    for (int i = 0; i < STATES; i++)
        y.at[i].value = evaluation->input.states[i];
#pragma unroll
    for (int g = 0; g < CONDUCTANCES; g++)
        conductances[g].value = evaluation->input.conductances[g];
    cell_rates(&y.cell, conductances, real::of(evaluation->input.stimulus), &rate.cell);
#pragma unroll
    for (int i = 0; i < STATES; i++)
        evaluation->rates[i] = rate.at[i].value;
}

void *rates_open(void)
{
    return gpu_alloc(1, sizeof(Evaluation));
}

/* Two blocking copies of pageable memory round a launch: the cost that this case exists to show. */
void rates(void *context, const double *states, const double *conductances, double stimulus,
           double *out)
{
    Evaluation host, *device = (Evaluation *)context;

    for (int i = 0; i < STATES; i++)
        host.input.states[i] = Scalar(states[i]);
    for (int g = 0; g < CONDUCTANCES; g++)
        host.input.conductances[g] = Scalar(conductances[g]);
    host.input.stimulus = Scalar(stimulus);
    CUDA_CHECK(cudaMemcpy(&device->input, &host.input, sizeof host.input, cudaMemcpyHostToDevice));
    evaluate_cell<<<1, 1>>>(device);
    CUDA_CHECK_LAUNCH();
    CUDA_CHECK(cudaMemcpy(host.rates, device->rates, sizeof host.rates, cudaMemcpyDeviceToHost));
    for (int i = 0; i < STATES; i++)
        out[i] = host.rates[i];
}

} // namespace

const Solver SOLVER = {batch_open, batch_run, batch_close, rates_open, rates, gpu_free};
