/* Checked CUDA calls. A failure is explained and reported, and ends the program with no score.
 * The functions exist only in builds with CUDA; C files reach them through BACKEND_PICK. */
#ifndef KERNELS_COMMON_GPU_H
#define KERNELS_COMMON_GPU_H

#include "harness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Wrap every runtime call in the first, and follow every <<<launch>>> with the second. */
#define CUDA_CHECK(call) gpu_check((int)(call), #call, __FILE__, __LINE__)
#define CUDA_CHECK_LAUNCH() gpu_check((int)cudaGetLastError(), "a launch", __FILE__, __LINE__)

/* Formats for the reason to skip. Each takes the megabytes that were asked for. */
#define NO_DEVICE_MEMORY "the GPU has no room for another %.0f MB; choose a smaller size"
#define NO_PINNED_MEMORY                                                                           \
    "cannot pin %.0f MB of host memory (WSL2 can cap it near 500 MB); choose a smaller size"

void gpu_check(int status, const char *what, const char *file, int line);

/* Device memory, and pinned host memory. When there is too little, each skips the trial with the
 * reason; it never hands out less, or pageable memory. */
void *gpu_alloc(size_t count, size_t element_bytes);
void *gpu_alloc_pinned(size_t count, size_t element_bytes);
/* The same, but NULL when there is too little. */
void *gpu_try_alloc(size_t bytes);
void *gpu_try_alloc_pinned(size_t bytes);
void gpu_free(void *memory);
void gpu_free_pinned(void *memory);

/* Copies in any direction, and waits. */
void gpu_copy(void *destination, const void *source, size_t bytes);

/* As host_poison() and fault_corrupt(), for device memory. */
void gpu_poison(void *memory, size_t bytes);
void gpu_corrupt(const Harness *harness, void *element, size_t element_bytes);

/* For the harness itself. A timer can start after the GPU has paused for a millisecond or two.
 * gpu_timer_stop() returns seconds and releases the timer. */
void gpu_open(Device *device);
void *gpu_timer_start(bool after_pause);
double gpu_timer_stop(void *timer);
void gpu_launch_badly(void);

#ifdef __cplusplus
}
#endif

#endif
