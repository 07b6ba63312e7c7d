/* The eight classic variants, after Ruetsch and Micikevicius, "Optimizing Matrix Transpose in CUDA"
 * (2009). A block moves one tile. They measure their techniques: do not tune them. */
#include "grid.cuh"
#include "transpose.h"

constexpr int BLOCK_ROWS = 16;

/* `whole` is true where the edge does not cut the tile, and spares it the bounds checks. */
template <Variant variant, bool whole>
static __device__ __forceinline__ void move_tile(float *destination, const float *source, int rows,
                                                 int columns, int top, int left, float *buffer)
{
    constexpr bool copies = variant == VARIANT_COPY || variant == VARIANT_SHARED_COPY;
    constexpr bool stays = copies || variant == VARIANT_FINE_GRAINED;
    constexpr bool mirrors = variant == VARIANT_FINE_GRAINED     ? whole
                             : variant == VARIANT_COARSE_GRAINED ? !whole
                                                                 : !copies;
    constexpr int pitch = variant >= VARIANT_PADDED ? TILE + 1 : TILE;
    int x = threadIdx.x, height = rows - top, width = columns - left;
    size_t to_stride = stays ? columns : rows;
    const float *from = source + (size_t)top * columns + left;
    float *to = destination + (stays ? top * to_stride + left : left * to_stride + top);

#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = threadIdx.y + step;

        if (whole || (y < height && x < width)) {
            float element = from[(size_t)y * columns + x];

            if (variant == VARIANT_COPY)
                to[y * to_stride + x] = element;
            else if (variant == VARIANT_NAIVE)
                to[x * to_stride + y] = element;
            else
                buffer[y * pitch + x] = element;
        }
    }
    if (variant == VARIANT_COPY || variant == VARIANT_NAIVE)
        return;

    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = threadIdx.y + step, row = mirrors ? x : y, column = mirrors ? y : x;

        if (whole || (row < height && column < width))
            to[y * to_stride + x] = buffer[row * pitch + column];
    }
}

template <Variant variant, bool looping>
__global__ void move_tiles(float *destination, const float *source, int rows, int columns,
                           int passes)
{
    __shared__ float buffer[TILE * (TILE + 1)];
    int top = slow_block_index() * TILE, left = blockIdx.x * TILE;

    if (variant == VARIANT_DIAGONAL) {
        /* Blocks that run together then differ in both row and column. */
        int down = blockIdx.x, across = slow_block_index(), width = tiles_in(columns, TILE);

        if (across >= width)
            return;
        top = down * TILE;
        left = (across + down) % (unsigned)width * TILE;
    }

    for (int pass = 0; pass < (looping ? passes : 1); pass++) {
        if (top + TILE <= rows && left + TILE <= columns)
            move_tile<variant, true>(destination, source, rows, columns, top, left, buffer);
        else
            move_tile<variant, false>(destination, source, rows, columns, top, left, buffer);
        if (looping)
            __syncthreads();
    }
}

template <Variant variant> static void launch(const Job *job)
{
    unsigned down = tiles_in(job->rows, TILE), across = tiles_in(job->columns, TILE);
    dim3 grid = variant == VARIANT_DIAGONAL ? tile_grid(down, across) : tile_grid(across, down);
    auto kernel = job->passes > 1 ? move_tiles<variant, true> : move_tiles<variant, false>;

    kernel<<<grid, dim3(TILE, BLOCK_ROWS)>>>(job->destination, job->source, job->rows, job->columns,
                                             job->passes);
}

void launch_classic(const Job *job)
{
    static void (*const launchers[])(const Job *) = {
        launch<VARIANT_COPY>,         launch<VARIANT_SHARED_COPY>, launch<VARIANT_NAIVE>,
        launch<VARIANT_COALESCED>,    launch<VARIANT_PADDED>,      launch<VARIANT_COARSE_GRAINED>,
        launch<VARIANT_FINE_GRAINED>, launch<VARIANT_DIAGONAL>};

    launchers[job->variant](job);
}
