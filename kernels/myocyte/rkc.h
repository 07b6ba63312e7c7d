/* The second-order Runge-Kutta-Chebyshev method with a fixed step (Sommeijer, Shampine and Verwer,
 * 1997). It needs no Jacobian, and is stable for real eigenvalues down to -0.65 s^2 / h.
 *
 * Stages carry an increment from y, not a state, which keeps small changes in single precision.
 * The increment is scaled so that a stage costs three multiply-adds. With d = carry = 0:
 *
 *   for each stage:  rate = f(y + input_scale * d), and first_rate = rate in the first
 *                    (d, carry) = (d + carry_weight * carry + rate_weight * rate,
 *                                  d + first_rate_weight * first_rate)
 *   y += output_scale * d
 */
#ifndef KERNELS_MYOCYTE_RKC_H
#define KERNELS_MYOCYTE_RKC_H

#include "myocyte.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The benchmark's method: stable to -360 per ms, where the model reaches -276. */
enum {
    RKC_STAGES = 6,
    RKC_STEPS_PER_MS = 16,
    EVALUATIONS_PER_MS = RKC_STAGES * RKC_STEPS_PER_MS
};

typedef struct {
    double input_scale, carry_weight, rate_weight, first_rate_weight;
} RkcStage;

typedef struct {
    int stages, steps_per_ms;
    RkcStage stage[RKC_STAGES];
    double output_scale;
} Rkc;

/* `stages` is from 2 to RKC_STAGES. */
Rkc rkc_method(int stages, int steps_per_ms);

/* Integrates one cell of a batch in double precision, and fills `duration_ms` samples. */
void rkc_solve_cell(const Rkc *method, RateFunction *rates, void *context, const Batch *batch,
                    size_t cell, Sample *samples);

#ifdef __cplusplus
}
#endif

#endif
