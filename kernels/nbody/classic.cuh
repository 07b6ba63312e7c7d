/* What the five classic kernels share. Each has a thread per body, and adds to its velocity the
 * pull of the bodies from `first` up to `end`. They measure their techniques: do not tune them. */
#ifndef KERNELS_NBODY_CLASSIC_CUH
#define KERNELS_NBODY_CLASSIC_CUH

#include "nbody.h"

constexpr int BLOCK_THREADS = 256;

typedef void (*ClassicKernel)(float *values, int count, int first, int end);

/* `ftz`, `tiled` or `unrolled`, from the file that is compiled to flush denormals. */
ClassicKernel flushed_kernel(Variant variant);

template <typename Own, typename Other>
static __device__ __forceinline__ void add_pull(float3 &force, const Own &own, const Other &other)
{
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
    float weight = inverse * inverse * inverse;

    force.x += dx * weight;
    force.y += dy * weight;
    force.z += dz * weight;
}

template <typename Velocity>
static __device__ __forceinline__ void accelerate(Velocity &velocity, float3 force)
{
    velocity.x += TIME_STEP * force.x;
    velocity.y += TIME_STEP * force.y;
    velocity.z += TIME_STEP * force.z;
}

static __device__ __forceinline__ void kick_from_arrays(float *values, int count, int first,
                                                        int end)
{
    float4 *positions = (float4 *)values, *velocities = positions + count;
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    float3 force = {0, 0, 0};

    if (i >= count)
        return;
    for (int j = first; j < end; j++)
        add_pull(force, positions[i], positions[j]);
    accelerate(velocities[i], force);
}

#endif
