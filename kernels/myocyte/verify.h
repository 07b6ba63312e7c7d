/* Holds a batch's output against the reference beat, and against the CPU in double precision. */
#ifndef KERNELS_MYOCYTE_VERIFY_H
#define KERNELS_MYOCYTE_VERIFY_H

#include "../common/verify.h"
#include "myocyte.h"

/* The equations in double precision with the C library's functions. It takes no context. */
RateFunction exact_rates;

/* The probes are the first cell, which has the reference parameters, the last, and seeded others.
 */
Batch batch_of(uint64_t seed, size_t cells, int duration_ms);

/* Checks every state of the first `probes` probes at every ms. */
Verdict verify_samples(const Batch *batch, const Sample *samples, int probes);

/* Checks that every cell had an action potential, and each reference cell the reference's. */
Verdict verify_summaries(const Batch *batch, const Summary *summaries);

#endif
