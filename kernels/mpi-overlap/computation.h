/* The work that a collective may hide behind: a chain of steps of a random-number generator, which
 * touches no memory, and whose end can be checked without repeating it. */
#ifndef KERNELS_MPI_OVERLAP_COMPUTATION_H
#define KERNELS_MPI_OVERLAP_COMPUTATION_H

#include "../common/harness.h"
#include "../common/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Knuth's generator for MMIX. */
#define CHAIN_MULTIPLIER 6364136223846793005ULL
#define CHAIN_INCREMENT 1442695040888963407ULL

static inline HOST_DEVICE uint64_t chain_advance(uint64_t state, uint64_t steps)
{
    for (uint64_t i = 0; i < steps; i++)
        state = state * CHAIN_MULTIPLIER + CHAIN_INCREMENT;
    return state;
}

typedef enum {
    WORKER_CPU,
    WORKER_GPU,
    /* A run has one GPU, and ranks that shared it would take turns. So the first rank has it, and
     * the others wait for as long, as they would for GPUs of their own. */
    WORKER_STAND_IN
} Worker;

typedef struct {
    Worker worker;
    uint64_t steps;    /* in one computation */
    double duration_s; /* how long that takes the GPU */
    uint64_t state, *gpu_state, steps_taken;
    double started_s;
} Computation;

Computation computation_new(Worker worker);

/* One computation: begin it, reach the end of parts 1 to `parts` in turn, and end it. */
void computation_begin(Computation *computation);
void computation_reach(Computation *computation, int part, int parts);
void computation_end(Computation *computation);

/* Whether every step so far was taken. Releases the computation. */
bool computation_finish(Computation *computation);

void gpu_chain_queue(uint64_t *state, uint64_t steps);
void gpu_chain_wait(void);

#ifdef __cplusplus
}
#endif

#endif
