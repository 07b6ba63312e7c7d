/* What each element of the destination must be, worked out from its index alone. */
#ifndef KERNELS_TRANSPOSE_REFERENCE_H
#define KERNELS_TRANSPOSE_REFERENCE_H

#include "../common/random.h"
#include "transpose.h"

static inline HOST_DEVICE float source_element(uint64_t seed, size_t index)
{
    return random_unit(seed, index) + 1;
}

/* Where in the source the destination's element `index` comes from. */
static inline HOST_DEVICE size_t origin_of(const Job *job, size_t index)
{
    size_t rows = (size_t)job->rows, columns = (size_t)job->columns;

    if (job->variant == VARIANT_COPY || job->variant == VARIANT_SHARED_COPY)
        return index;

    bool tiles_stay = job->variant == VARIANT_FINE_GRAINED;
    size_t row = tiles_stay ? index / columns : index % rows;
    size_t column = tiles_stay ? index % columns : index / rows;
    size_t top = row - row % TILE, left = column - column % TILE;

    /* Each of these differs from a copy, or from a transpose, by a mirroring inside every tile.
     * Tiles that the edge cuts short are not square, and cannot be mirrored. */
    if ((tiles_stay || job->variant == VARIANT_COARSE_GRAINED) && top + TILE <= rows &&
        left + TILE <= columns)
        return (top + column % TILE) * columns + left + row % TILE;
    return row * columns + column;
}

static inline HOST_DEVICE bool element_is_right(const Job *job, const float *destination,
                                                size_t index)
{
    return destination[index] == source_element(job->seed, origin_of(job, index));
}

#endif
