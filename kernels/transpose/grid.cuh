/* A grid of tiles whose slow dimension may be longer than the 65,535 blocks that CUDA allows. */
#ifndef KERNELS_TRANSPOSE_GRID_CUH
#define KERNELS_TRANSPOSE_GRID_CUH

static __host__ __device__ inline unsigned tiles_in(unsigned elements, unsigned tile)
{
    return (elements + tile - 1) / tile;
}

/* It may have more rows of blocks than `slow`; those must do nothing. */
static inline dim3 tile_grid(unsigned fast, unsigned slow)
{
    unsigned layers = tiles_in(slow, 65535);

    return dim3(fast, tiles_in(slow, layers), layers);
}

static __device__ inline unsigned slow_block_index()
{
    return blockIdx.z * gridDim.y + blockIdx.y;
}

#endif
