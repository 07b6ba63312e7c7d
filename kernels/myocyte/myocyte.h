/* What the parts of the myocyte benchmark agree on. The equations are in model/. */
#ifndef KERNELS_MYOCYTE_MYOCYTE_H
#define KERNELS_MYOCYTE_MYOCYTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../common/harness.h"
#include "../common/random.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    STATES = 91,
    STATE_CA_CYTOSOL = 37,
    STATE_V = 38,
    BEAT_MS = 1000,
    STIMULUS_MS = 5,
    /* Fewer than a block of threads holds, so every block has a cell whose beat is known. */
    REFERENCE_CELL_SPACING = 31,
    PROBES = 4
};

/* What differs between cells. IK1 does not, as the solver is stable only above -92 mV. Nor does
 * INa: its rates jump at -40 mV, and an upstroke moved against the fixed step errs by 0.4 mV. */
enum {
    G_CA_L,
    G_KR,
    G_KS,
    G_TO,
    CONDUCTANCES
};

typedef enum {
    PRECISION_SINGLE,
    PRECISION_DOUBLE
} Precision;

typedef struct {
    uint64_t seed;
    size_t cells;
    int duration_ms;
    size_t probes[PROBES]; /* the cells whose states are recorded; they may repeat */
} Batch;

/* One cell's action potential, from a sample at the end of each ms. */
typedef struct {
    float peak_mv, depolarised_ms;
} Summary;

typedef struct {
    float at[STATES];
} Sample;

typedef struct {
    Summary *summaries; /* one for each cell */
    Sample *samples;    /* [probe * duration_ms + t] is that probe at the end of ms t */
} Output;

/* Gives one cell's STATES rates of change. */
typedef void RateFunction(void *context, const double *states, const double *conductances,
                          double stimulus, double *rates);

/* One back end in one precision. */
typedef struct {
    /* Returns the context of the next two. The batch and the output must outlive it. */
    void *(*batch_open)(const Harness *harness, const Batch *batch, const Output *output);
    /* Integrates, or queues, every cell from the initial state. */
    void (*batch_run)(void *context, int duration_ms);
    void (*batch_close)(void *context);

    void *(*rates_open)(void);
    RateFunction *rates;
    void (*rates_close)(void *context);
} Solver;

extern const Solver cpu_single_solver, cpu_double_solver;
extern const Solver gpu_single_solver, gpu_double_solver;

/* The steady state at 1 Hz, just before the stimulus. */
extern const double initial_states[STATES];

/* Each state's largest magnitude over the reference cell's beat: the scale of its errors. */
extern const double state_peaks[STATES];

/* V in mV and cytosolic calcium in uM at the end of each ms, from a stiff solver. */
extern const double reference_beat[BEAT_MS][2];

static inline HOST_DEVICE float stimulus_during(int ms)
{
    return ms < STIMULUS_MS ? 9.5f : 0.0f; /* A/F */
}

static inline HOST_DEVICE bool is_reference_cell(size_t cell)
{
    return cell % REFERENCE_CELL_SPACING == 0;
}

/* A factor from 0.9 to 1.1, in steps that host and device both hold exactly. */
static inline HOST_DEVICE float conductance_factor(uint64_t seed, size_t cell, int conductance)
{
    int step = (int)(random_bits(seed, cell * CONDUCTANCES + conductance) % 205) - 102;

    return is_reference_cell(cell) ? 1.0f : 1.0f + (float)step / 1024.0f;
}

static inline HOST_DEVICE Summary summary_before_beat(void)
{
    Summary summary = {-100.0f, 0.0f};

    return summary;
}

static inline HOST_DEVICE void summary_add(Summary *summary, float potential_mv)
{
    const float repolarised_mv = -72.6f; /* 90% of the way back from the peak */

    /* A NaN becomes the peak, and a state that is NaN stays so. */
    if (!(potential_mv <= summary->peak_mv))
        summary->peak_mv = potential_mv;
    if (potential_mv > repolarised_mv)
        summary->depolarised_ms += 1.0f;
}

#ifdef __cplusplus
}
#endif

#endif
