#include "verify.h"

#include <math.h>
#include <stdlib.h>

#include "../common/host.h"
#include "rkc.h"

typedef double real;
typedef double constant;
#define EQUATION static inline
#include "model/model.h"

_Static_assert(sizeof(Cell) == sizeof(double[STATES]), "the model has 91 states");
_Static_assert(offsetof(Cell, V) == sizeof(double[STATE_V]), "V has its index");
_Static_assert(offsetof(Cell, Ca[CYTOSOL]) == sizeof(double[STATE_CA_CYTOSOL]), "so has calcium");

#define POTENTIAL_TOLERANCE_MV 0.25
#define CALCIUM_TOLERANCE 0.002 /* of its peak */
#define STATE_TOLERANCE 0.01    /* of each state's largest magnitude */

/* How far conductances within 10% of the reference's can move the action potential. */
#define VARIED_PEAK_MV 1.0
#define VARIED_DURATION 0.25

/* A finer step than the benchmark's, with a fifth of its error. */
enum {
    CHECK_STAGES = 4,
    CHECK_STEPS_PER_MS = 40
};

typedef struct {
    double potential_mv, calcium, any_state;
} Errors;

void exact_rates(void *context, const double *states, const double *conductances, double stimulus,
                 double *rates)
{
    CellVector y, rate;

    (void)context;
    for (int i = 0; i < STATES; i++)
        y.at[i] = states[i];
    cell_rates(&y.cell, conductances, stimulus, &rate.cell);
    for (int i = 0; i < STATES; i++)
        rates[i] = rate.at[i];
}

Batch batch_of(uint64_t seed, size_t cells, int duration_ms)
{
    Batch batch = {seed, cells, duration_ms, .probes = {0, cells - 1}};

    for (int probe = 2; probe < PROBES; probe++)
        batch.probes[probe] = random_bits(~seed, probe) % cells;
    return batch;
}

static void compare_with_reference_beat(const Sample *samples, int duration_ms, Errors *errors)
{
    const double peak_um = 1000 * state_peaks[STATE_CA_CYTOSOL];

    for (int ms = 0; ms < duration_ms; ms++) {
        double mv = samples[ms].at[STATE_V], um = 1000.0 * samples[ms].at[STATE_CA_CYTOSOL];

        errors->potential_mv = verify_worse(errors->potential_mv, fabs(mv - reference_beat[ms][0]));
        errors->calcium = verify_worse(errors->calcium, fabs(um - reference_beat[ms][1]) / peak_um);
    }
}

static void compare_states(const Sample *sample, const Sample *expected, Errors *errors)
{
    for (int state = 0; state < STATES; state++) {
        double error = fabsf(sample->at[state] - expected->at[state]);

        if (error != 0) /* some states are always 0 */
            errors->any_state = verify_worse(errors->any_state, error / state_peaks[state]);
        if (state == STATE_V)
            errors->potential_mv = verify_worse(errors->potential_mv, error);
    }
}

static Errors check_probe(const Batch *batch, size_t cell, const Sample *samples)
{
    const Rkc method = rkc_method(CHECK_STAGES, CHECK_STEPS_PER_MS);
    Sample *expected = host_alloc(batch->duration_ms, sizeof *expected);
    Errors errors = {0};

    rkc_solve_cell(&method, exact_rates, NULL, batch, cell, expected);
    for (int ms = 0; ms < batch->duration_ms; ms++)
        compare_states(&samples[ms], &expected[ms], &errors);
    if (is_reference_cell(cell))
        compare_with_reference_beat(samples, batch->duration_ms, &errors);
    free(expected);
    return errors;
}

Verdict verify_samples(const Batch *batch, const Sample *samples, int probes)
{
    Errors each[PROBES], worst = {0};

#pragma omp parallel for num_threads(probes)
    for (int p = 0; p < probes; p++)
        each[p] = check_probe(batch, batch->probes[p], &samples[(size_t)p * batch->duration_ms]);
    for (int p = 0; p < probes; p++) {
        worst.potential_mv = verify_worse(worst.potential_mv, each[p].potential_mv);
        worst.calcium = verify_worse(worst.calcium, each[p].calcium);
        worst.any_state = verify_worse(worst.any_state, each[p].any_state);
    }
    return verify_both(
        verify_within("potential error in mV", worst.potential_mv, POTENTIAL_TOLERANCE_MV),
        verify_both(verify_within("relative calcium error", worst.calcium, CALCIUM_TOLERANCE),
                    verify_within("relative state error", worst.any_state, STATE_TOLERANCE)));
}

Verdict verify_summaries(const Batch *batch, const Summary *summaries)
{
    Summary expected = summary_before_beat();
    uint64_t wrong = 0;

    for (int ms = 0; ms < batch->duration_ms; ms++)
        summary_add(&expected, (float)reference_beat[ms][0]);
    for (size_t cell = 0; cell < batch->cells; cell++) {
        bool varied = !is_reference_cell(cell);
        double peak_mv = fabsf(summaries[cell].peak_mv - expected.peak_mv);
        double duration_ms = fabsf(summaries[cell].depolarised_ms - expected.depolarised_ms);

        wrong += !(peak_mv <= (varied ? VARIED_PEAK_MV : POTENTIAL_TOLERANCE_MV) &&
                   duration_ms <= (varied ? VARIED_DURATION * expected.depolarised_ms : 1));
    }
    return verify_exact("cells with a wrong action potential", wrong);
}
