#include <float.h>
#include <math.h>

#include "../common/random.h"
#include "nbody.h"

enum {
    SAMPLES = 128,
    /* Below this many bodies even the worst case of rounding is small. */
    SHORT_SUM = 1024
};

/* A body's velocity error, relative to the sum of the magnitudes of what was added up. */
static double velocity_error(const Bodies *before, const Bodies *after, int i)
{
    const float *own = body_position(before, i);
    double fx = 0, fy = 0, fz = 0, total = 0, strongest = 0;

    for (int j = 0; j < before->count; j++) {
        const float *other = body_position(before, j);
        double dx = (double)other[0] - own[0], dy = (double)other[1] - own[1];
        double dz = (double)other[2] - own[2];
        double square = dx * dx + dy * dy + dz * dz, softened = square + SOFTENING;
        double weight = 1 / (softened * sqrt(softened)), pull = sqrt(square) * weight;

        fx += dx * weight;
        fy += dy * weight;
        fz += dz * weight;
        total += pull;
        strongest = pull > strongest ? pull : strongest;
    }

    const double force[3] = {fx, fy, fz};
    double error = 0;

    for (int axis = 0; axis < 3; axis++) {
        double start = body_velocity(before, i)[axis];
        double miss = body_velocity(after, i)[axis] - (start + TIME_STEP * force[axis]);

        error = verify_worse(error, fabs(miss) / (fabs(start) + TIME_STEP * total + FLT_MIN));
    }
    /* After one very close neighbour, a float sum drops the small terms outright. Its error then
     * grows with the count, not with the count's root. */
    return before->count > SHORT_SUM && strongest > total / 4 ? error / sqrt(before->count) : error;
}

/* The first body, the last (whose tile may be partial) and random others; or all, if few. */
static int sampled_body(int sample, int count, uint64_t seed)
{
    if (count <= SAMPLES || sample == 0)
        return sample % count;
    return sample == 1 ? count - 1 : (int)(random_bits(~seed, (uint64_t)sample) % (uint64_t)count);
}

static Verdict verify_sampled_forces(const Bodies *before, const Bodies *after, uint64_t seed)
{
    double errors[SAMPLES], worst = 0;

#pragma omp parallel for
    for (int sample = 0; sample < SAMPLES; sample++)
        errors[sample] = velocity_error(before, after, sampled_body(sample, before->count, seed));
    for (int sample = 0; sample < SAMPLES; sample++)
        worst = verify_worse(worst, errors[sample]);

    /* A few roundings in each term, and a random walk of roundings along the sum. */
    return verify_within("relative force error", worst, FLT_EPSILON * (16 + sqrt(before->count)));
}

/* Whether the body felt a force, and then moved by its new velocity. */
static bool was_stepped(const Bodies *before, const Bodies *after, int i)
{
    bool kicked = before->count == 1;

    for (int axis = 0; axis < 3; axis++) {
        double start = body_position(before, i)[axis];
        double shift = (double)TIME_STEP * body_velocity(after, i)[axis];
        double miss = fabs(body_position(after, i)[axis] - (start + shift));

        if (!isfinite(miss) || miss > 2 * FLT_EPSILON * (fabs(start) + fabs(shift)))
            return false;
        kicked |= body_velocity(after, i)[axis] != body_velocity(before, i)[axis];
    }
    return kicked;
}

Verdict verify_step(const Bodies *before, const Bodies *after, uint64_t seed)
{
    uint64_t wrong = 0;

#pragma omp parallel for reduction(+ : wrong)
    for (int i = 0; i < before->count; i++)
        wrong += !was_stepped(before, after, i);
    return verify_both(verify_sampled_forces(before, after, seed),
                       verify_exact("bodies that did not move as they should", wrong));
}
