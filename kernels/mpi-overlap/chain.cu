#include "../common/gpu.h"
#include "computation.h"

__global__ void advance_chain(uint64_t *state, uint64_t steps)
{
    *state = chain_advance(*state, steps);
}

void gpu_chain_queue(uint64_t *state, uint64_t steps)
{
    advance_chain<<<1, 1>>>(state, steps);
    CUDA_CHECK_LAUNCH();
    /* Under Windows' driver model a launch can sit in a queue until something asks after it. */
    cudaError_t status = cudaStreamQuery(0);

    if (status != cudaErrorNotReady)
        CUDA_CHECK(status);
}

void gpu_chain_wait(void)
{
    CUDA_CHECK(cudaStreamSynchronize(0));
}
