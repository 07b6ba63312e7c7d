/* Loops over an index range on the GPU, for making and checking large buffers outside the timing.
 */
#ifndef KERNELS_COMMON_EACH_CUH
#define KERNELS_COMMON_EACH_CUH

#include "gpu.h"

template <typename Test>
__global__ void count_wrong_kernel(uint64_t count, Test is_right, unsigned long long *total)
{
    uint64_t stride = (uint64_t)gridDim.x * blockDim.x;
    unsigned long long found = 0;

    for (uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
        found += !is_right(i);
    if (found > 0)
        atomicAdd(total, found);
}

template <typename Action> __global__ void for_each_kernel(uint64_t count, Action action)
{
    uint64_t stride = (uint64_t)gridDim.x * blockDim.x;

    for (uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
        action(i);
}

constexpr unsigned EACH_THREADS = 256, EACH_MAX_BLOCKS = 4096;

static inline unsigned each_blocks(uint64_t count)
{
    return count / EACH_THREADS < EACH_MAX_BLOCKS ? count / EACH_THREADS + 1 : EACH_MAX_BLOCKS;
}

/* Queues `action(i)` for every i below `count`. */
template <typename Action> void gpu_for_each(uint64_t count, Action action)
{
    for_each_kernel<<<each_blocks(count), EACH_THREADS>>>(count, action);
    CUDA_CHECK_LAUNCH();
}

/* For how many i below `count` `is_right(i)` is false. */
template <typename Test> uint64_t gpu_count_wrong(uint64_t count, Test is_right)
{
    unsigned long long wrong = 0;
    unsigned long long *total = (unsigned long long *)gpu_alloc(1, sizeof wrong);

    gpu_copy(total, &wrong, sizeof wrong);
    count_wrong_kernel<<<each_blocks(count), EACH_THREADS>>>(count, is_right, total);
    CUDA_CHECK_LAUNCH();
    gpu_copy(&wrong, total, sizeof wrong);
    gpu_free(total);
    return wrong;
}

#endif
