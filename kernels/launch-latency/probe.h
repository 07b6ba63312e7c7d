/* The operations that launch-latency times. See docs/workloads/launch-latency.md. */
#ifndef KERNELS_LAUNCH_LATENCY_PROBE_H
#define KERNELS_LAUNCH_LATENCY_PROBE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    OPERATION_QUEUED,
    OPERATION_SYNCHRONISED,
    OPERATION_GRAPH,
    OPERATION_COPY_IN,
    OPERATION_COPY_OUT,
    OPERATION_ALLOCATE,
    OPERATION_FREE,
    OPERATION_COUNT
} Operation;

enum {
    MAX_ROUND = 256, /* calls in a round */
    QUEUE_LAUNCHES = 100,
    GRAPH_LAUNCHES = 10,
    /* Smaller blocks are cut from memory that the driver already holds. */
    BLOCK_BYTES = 2 << 20
};

/* What call number `call` of a round leaves as its trace. A launch leaves a count. */
static inline uint32_t trace_of(int call)
{
    return 0x1000 + (uint32_t)call;
}

typedef struct Probe Probe;

Probe *probe_new(void);
void probe_free(Probe *probe);

/* A round: prepare, make calls 0 to `calls` - 1, each of which waits for the GPU, and collect.
 * `traces` gets the number of launches that ran, or else the trace of each call that did its job.
 */
void probe_prepare(Probe *probe, Operation operation, int calls);
void probe_call(Probe *probe, Operation operation, int call);
void probe_collect(Probe *probe, Operation operation, int calls, uint32_t traces[MAX_ROUND]);

/* Destroys the context, which must hold no probe. Returns the seconds that a new one took. */
double context_renew(void);

#ifdef __cplusplus
}
#endif

#endif
