/* Times the probe's operations in short rounds, and checks the traces that they leave. */
#ifndef KERNELS_LAUNCH_LATENCY_ROUNDS_H
#define KERNELS_LAUNCH_LATENCY_ROUNDS_H

#include "../common/samples.h"
#include "../common/timing.h"
#include "probe.h"

typedef struct {
    Samples microseconds;
    Timing timing;
    uint64_t wrong; /* calls or launches that left no trace, or a wrong one */
} Series;

typedef struct {
    Series contexts, operations[OPERATION_COUNT];
} Latencies;

/* Spreads the rounds over `contexts` contexts, of which the harness's is the first. Release each
 * series' values with free(). */
Latencies measure_latencies(const Harness *harness, int contexts);

#endif
