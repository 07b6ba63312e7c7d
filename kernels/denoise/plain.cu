/* `plain`: a thread for each pixel, which compares whole patches, read through the cache. */
#include "filters.cuh"

constexpr int BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8;

__global__ void filter_plain(Window window, Shape shape, uint8_t *__restrict__ output)
{
    int x = blockIdx.x * BLOCK_WIDTH + threadIdx.x, y = blockIdx.y * BLOCK_HEIGHT + threadIdx.y;

    if (x >= shape.width || y >= shape.height)
        return;

    const float *own = window.planes[1] + plane_index(shape, x, y);
    float weights = 0, weighted = 0;

    for (const float *plane : window.planes) {
        for (int dy = -SEARCH_RADIUS; dy <= SEARCH_RADIUS; dy++) {
            for (int dx = -SEARCH_RADIUS; dx <= SEARCH_RADIUS; dx++) {
                const float *other = plane + plane_index(shape, x + dx, y + dy);
                float squares = 0;

                for (int j = -PATCH_RADIUS; j <= PATCH_RADIUS; j++) {
                    for (int i = -PATCH_RADIUS; i <= PATCH_RADIUS; i++) {
                        float difference = own[j * shape.pitch + i] - other[j * shape.pitch + i];

                        squares += difference * difference;
                    }
                }

                float weight = exp2f(-squares);

                weights += weight;
                weighted += weight * *other;
            }
        }
    }
    output[(size_t)y * shape.width + x] = level_of(weighted, weights);
}

double queue_plain_filter(Window window, Shape shape, uint8_t *output, cudaStream_t stream)
{
    dim3 blocks(pieces_of(shape.width, BLOCK_WIDTH), pieces_of(shape.height, BLOCK_HEIGHT));

    filter_plain<<<blocks, dim3(BLOCK_WIDTH, BLOCK_HEIGHT), 0, stream>>>(window, shape, output);
    CUDA_CHECK_LAUNCH();
    return PLAIN_OPERATIONS_PER_PIXEL * shape.width * shape.height;
}
