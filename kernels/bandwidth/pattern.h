/* What a source holds: a seeded word every eight bytes, of which the last may be cut short. */
#ifndef KERNELS_BANDWIDTH_PATTERN_H
#define KERNELS_BANDWIDTH_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

#include "../common/random.h"

static inline size_t pattern_words(size_t bytes)
{
    return (bytes + 7) / 8;
}

/* Even, so that not even its first byte can equal the poison. */
static inline HOST_DEVICE uint64_t pattern_word(uint64_t seed, size_t index)
{
    return random_bits(seed, index) & ~1ULL;
}

static inline HOST_DEVICE void pattern_write(void *memory, size_t bytes, uint64_t seed,
                                             size_t index)
{
    uint64_t word = pattern_word(seed, index);

    if (index < bytes / 8) {
        ((uint64_t *)memory)[index] = word;
        return;
    }
    for (size_t at = index * 8; at < bytes; at++, word >>= 8)
        ((unsigned char *)memory)[at] = (unsigned char)word;
}

static inline HOST_DEVICE bool pattern_matches(const void *memory, size_t bytes, uint64_t seed,
                                               size_t index)
{
    uint64_t word = pattern_word(seed, index);

    if (index < bytes / 8)
        return ((const uint64_t *)memory)[index] == word;
    for (size_t at = index * 8; at < bytes; at++, word >>= 8)
        if (((const unsigned char *)memory)[at] != (unsigned char)word)
            return false;
    return true;
}

#endif
