/* Seeded input, for host and device. Each number depends only on the seed and its index, so any
 * thread can make any part of an input, and a verifier can make it again. */
#ifndef KERNELS_COMMON_RANDOM_H
#define KERNELS_COMMON_RANDOM_H

#include <stdint.h>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

/* SplitMix64 (Steele, Lea and Flood, 2014). For a second stream, use one result as its seed. */
static inline HOST_DEVICE uint64_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;

    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

/* In [0, 1), and the same on host and device. */
static inline HOST_DEVICE float random_unit(uint64_t seed, uint64_t index)
{
    return (float)(uint32_t)(random_bits(seed, index) >> 40) * (1.0f / 16777216.0f);
}

static inline HOST_DEVICE float random_between(uint64_t seed, uint64_t index, float low, float high)
{
    return low + (high - low) * random_unit(seed, index);
}

#endif
