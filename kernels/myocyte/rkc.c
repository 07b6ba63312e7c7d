#include "rkc.h"

#include <string.h>

/* The Chebyshev polynomials T_k at one point, and their first two derivatives. */
typedef struct {
    double value[RKC_STAGES + 1], first[RKC_STAGES + 1], second[RKC_STAGES + 1];
} Chebyshev;

static Chebyshev chebyshev_at(double x)
{
    Chebyshev T = {.value = {1, x}, .first = {0, 1}};

    for (int k = 2; k <= RKC_STAGES; k++) {
        T.value[k] = 2 * x * T.value[k - 1] - T.value[k - 2];
        T.first[k] = 2 * T.value[k - 1] + 2 * x * T.first[k - 1] - T.first[k - 2];
        T.second[k] = 4 * T.first[k - 1] + 2 * x * T.second[k - 1] - T.second[k - 2];
    }
    return T;
}

Rkc rkc_method(int stages, int steps_per_ms)
{
    const double h = 1.0 / steps_per_ms, w0 = 1 + 2.0 / (13 * stages * stages);
    const Chebyshev T = chebyshev_at(w0);
    const double w1 = T.first[stages] / T.second[stages];
    double b[RKC_STAGES + 1], scale[RKC_STAGES + 1] = {1, 1};
    Rkc method = {.stages = stages, .steps_per_ms = steps_per_ms};

    for (int k = 0; k <= RKC_STAGES; k++) {
        int degree = k < 2 ? 2 : k;

        b[k] = T.second[degree] / (T.first[degree] * T.first[degree]);
    }
    method.stage[0] = (RkcStage){.input_scale = 1, .rate_weight = b[1] * w1 * h};
    for (int k = 2; k <= stages; k++) {
        /* The paper's D_k = mu D_(k-1) + nu D_(k-2) + a f_(k-1) + gamma f_0; D_k = scale_k d_k. */
        const double mu = 2 * w0 * b[k] / b[k - 1], nu = -b[k] / b[k - 2];
        const double a = 2 * w1 * b[k] / b[k - 1] * h, gamma = -a * (1 - b[k - 1] * T.value[k - 1]);

        scale[k] = mu * scale[k - 1];
        method.stage[k - 1].input_scale = scale[k - 1];
        method.stage[k - 1].carry_weight = nu * scale[k - 2] / scale[k];
        method.stage[k - 1].rate_weight = a / scale[k];
        method.stage[k - 2].first_rate_weight = gamma / (nu * scale[k - 2]);
    }
    method.output_scale = scale[stages];
    return method;
}

static void take_step(const Rkc *method, RateFunction *rates, void *context,
                      const double *conductances, double stimulus, double *y)
{
    double d[STATES] = {0}, carry[STATES] = {0}, input[STATES], rate[STATES], first_rate[STATES];

    for (int k = 0; k < method->stages; k++) {
        const RkcStage *stage = &method->stage[k];

        for (int i = 0; i < STATES; i++)
            input[i] = y[i] + stage->input_scale * d[i];
        rates(context, input, conductances, stimulus, rate);
        if (k == 0)
            memcpy(first_rate, rate, sizeof rate);
        for (int i = 0; i < STATES; i++) {
            double next = d[i] + stage->carry_weight * carry[i] + stage->rate_weight * rate[i];

            carry[i] = d[i] + stage->first_rate_weight * first_rate[i];
            d[i] = next;
        }
    }
    for (int i = 0; i < STATES; i++)
        y[i] += method->output_scale * d[i];
}

void rkc_solve_cell(const Rkc *method, RateFunction *rates, void *context, const Batch *batch,
                    size_t cell, Sample *samples)
{
    double y[STATES], conductances[CONDUCTANCES];

    memcpy(y, initial_states, sizeof y);
    for (int g = 0; g < CONDUCTANCES; g++)
        conductances[g] = conductance_factor(batch->seed, cell, g);
    for (int ms = 0; ms < batch->duration_ms; ms++) {
        for (int step = 0; step < method->steps_per_ms; step++)
            take_step(method, rates, context, conductances, stimulus_during(ms), y);
        for (int i = 0; i < STATES; i++)
            samples[ms].at[i] = (float)y[i];
    }
}
