/* The GPU's two filters. */
#ifndef KERNELS_DENOISE_FILTERS_CUH
#define KERNELS_DENOISE_FILTERS_CUH

#include "../common/gpu.h"
#include "denoise.h"

/* Each queues the filtering of the window's middle frame, and returns the operations it takes. */
double queue_plain_filter(Window window, Shape shape, uint8_t *output, cudaStream_t stream);
double queue_tuned_filter(Window window, Shape shape, uint8_t *output, cudaStream_t stream);

static inline int pieces_of(int total, int piece)
{
    return (total + piece - 1) / piece;
}

#endif
