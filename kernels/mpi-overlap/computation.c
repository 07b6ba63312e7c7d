#include "computation.h"

#include "../common/gpu.h"
#include "../common/timing.h"

#ifdef HAVE_CUDA
#define ON_GPU(computation, call) ((computation)->worker == WORKER_GPU ? (void)(call) : (void)0)
#else
#define ON_GPU(computation, call) ((void)0)
#endif

Computation computation_new(Worker worker)
{
    Computation computation = {.worker = worker};

    ON_GPU(&computation, computation.gpu_state = gpu_alloc(1, sizeof(uint64_t)));
    ON_GPU(&computation, gpu_copy(computation.gpu_state, &computation.state, sizeof(uint64_t)));
    return computation;
}

void computation_begin(Computation *computation)
{
    if (computation->worker != WORKER_CPU)
        computation->started_s = timing_now_s();
    ON_GPU(computation, gpu_chain_queue(computation->gpu_state, computation->steps));
}

void computation_reach(Computation *computation, int part, int parts)
{
    uint64_t steps = computation->steps;

    if (computation->worker == WORKER_CPU) {
        computation->state =
            chain_advance(computation->state, steps * part / parts - steps * (part - 1) / parts);
    } else if (computation->worker == WORKER_STAND_IN || part < parts) {
        while (timing_now_s() < computation->started_s + computation->duration_s * part / parts)
            continue;
    }
}

void computation_end(Computation *computation)
{
    ON_GPU(computation, gpu_chain_wait());
    if (computation->worker != WORKER_STAND_IN)
        computation->steps_taken += computation->steps;
}

/* By repeated squaring of the step. */
static uint64_t state_after(uint64_t steps)
{
    uint64_t state = 0, multiplier = CHAIN_MULTIPLIER, increment = CHAIN_INCREMENT;

    for (; steps > 0; steps /= 2) {
        if (steps % 2)
            state = state * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return state;
}

bool computation_finish(Computation *computation)
{
    ON_GPU(computation, gpu_copy(&computation->state, computation->gpu_state, sizeof(uint64_t)));
    ON_GPU(computation, gpu_free(computation->gpu_state));
    return computation->state == state_after(computation->steps_taken);
}
