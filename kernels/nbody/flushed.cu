/* The classic kernels that flush denormals to zero; build.conf gives this file -ftz=true. */
#include "classic.cuh"

__global__ void kick_ftz(float *values, int count, int first, int end)
{
    kick_from_arrays(values, count, first, end);
}

template <bool unrolled> __global__ void kick_tiled(float *values, int count, int first, int end)
{
    __shared__ float3 tile[BLOCK_THREADS];
    float4 *positions = (float4 *)values, *velocities = positions + count;
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    float4 own = positions[min(i, count - 1)];
    float3 force = {0, 0, 0};

    for (int start = first; start < end; start += BLOCK_THREADS) {
        int j = start + threadIdx.x;
        float4 other = j < end ? positions[j] : make_float4(NOWHERE, NOWHERE, NOWHERE, 0);

        tile[threadIdx.x] = make_float3(other.x, other.y, other.z);
        __syncthreads();
        if constexpr (unrolled) {
#pragma unroll
            for (int k = 0; k < BLOCK_THREADS; k++)
                add_pull(force, own, tile[k]);
        } else {
            for (int k = 0; k < BLOCK_THREADS; k++)
                add_pull(force, own, tile[k]);
        }
        __syncthreads();
    }
    if (i < count)
        accelerate(velocities[i], force);
}

ClassicKernel flushed_kernel(Variant variant)
{
    if (variant == VARIANT_FTZ)
        return kick_ftz;
    return variant == VARIANT_TILED ? kick_tiled<false> : kick_tiled<true>;
}
