#include "grid.cuh"
#include "transpose.h"

constexpr int HEIGHT = 64, WIDTH = 32, THREADS = 256, EACH = HEIGHT * WIDTH / THREADS;

__global__ void __launch_bounds__(THREADS)
    transpose_tiles(float *destination, const float *source, int rows, int columns, int passes)
{
    __shared__ float buffer[HEIGHT][WIDTH + 1];
    int top = blockIdx.x * HEIGHT, left = slow_block_index() * WIDTH;

    for (int pass = 0; pass < passes; pass++) {
        float elements[EACH];
        for (int i = 0; i < EACH; i++) {
            int y = threadIdx.x / WIDTH + i * (THREADS / WIDTH), x = threadIdx.x % WIDTH;
            elements[i] = top + y < rows && left + x < columns
                              ? source[(size_t)(top + y) * columns + left + x]
                              : 0;
        }
        for (int i = 0; i < EACH; i++)
            buffer[threadIdx.x / WIDTH + i * (THREADS / WIDTH)][threadIdx.x % WIDTH] = elements[i];
        __syncthreads();
        for (int i = 0; i < EACH; i++) {
            int x = threadIdx.x / HEIGHT + i * (THREADS / HEIGHT), y = threadIdx.x % HEIGHT;
            if (top + y < rows && left + x < columns)
                destination[(size_t)(left + x) * rows + top + y] = buffer[y][x];
        }
        if (pass + 1 < passes)
            __syncthreads();
    }
}

void launch_tuned(const Job *job)
{
    dim3 grid = tile_grid(tiles_in(job->rows, HEIGHT), tiles_in(job->columns, WIDTH));

    transpose_tiles<<<grid, THREADS>>>(job->destination, job->source, job->rows, job->columns,
                                       job->passes);
}
