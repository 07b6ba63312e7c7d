/* Warm-up, timing on both clocks, and launches that stay clear of display watchdogs. */
#ifndef KERNELS_COMMON_TIMING_H
#define KERNELS_COMMON_TIMING_H

#include "harness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each of the many points of a sweep is timed for this share of --min-time. */
#define SWEEP_TIME_SHARE 0.2

typedef struct {
    double seconds;  /* what to score by: device_s on CUDA, host_s on the CPU */
    double device_s; /* 0 if the region was not timed on a GPU */
    double host_s;
    uint64_t repetitions;
} Timing;

typedef struct {
    /* Does, or queues, one repetition. They count from 0 in each batch. On CUDA, use the default
     * stream, or streams made without cudaStreamNonBlocking: the timer waits for those. */
    void (*run)(void *context, uint64_t repetition);
    /* Optional. Called between the warm-up and the timed batch, to poison the output. */
    void (*reset)(void *context);
    void *context;
    uint64_t multiple; /* optional: the timed batch is a multiple of this many repetitions */
    double min_time_s; /* optional: replaces the harness's, for the many points of a sweep */
    /* Queues repetitions while the GPU pauses, which leaves out the host's cost of submitting
     * them. `run` must not block. min_time_s then includes the pauses, and there is no host_s. */
    bool queue_ahead;
} Work;

/* Warms up, then times one batch of repetitions that is sized to last min_time_s or more. */
Timing timing_measure(const Harness *harness, const Work *work);

/* For a program with its own loop. Starting and stopping both wait for the GPU and check it. */
typedef struct {
    Backend backend;
    void *gpu_timer;
    double host_start_s;
} Stopwatch;

Stopwatch stopwatch_start(const Harness *harness);
/* Adds the elapsed times and one repetition to `total`, and releases the stopwatch. */
void stopwatch_stop(Stopwatch *stopwatch, Timing *total);

/* The monotonic clock. */
double timing_now_s(void);

/* How many of `total` units one launch may take and still last under half a second: all of them,
 * or a multiple of `granule`. It times `launch` on growing counts, whose output is to be ignored.
 */
uint64_t timing_units_per_launch(const Harness *harness, uint64_t total, uint64_t granule,
                                 void (*launch)(void *context, uint64_t units), void *context);

#ifdef __cplusplus
}
#endif

#endif
