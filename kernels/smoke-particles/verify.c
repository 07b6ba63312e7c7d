/* The flow is chaotic, so motion is checked over the last step only. The ages show that every
 * earlier step was taken too. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "smoke.h"

/* A few roundings in single precision, of a number near 1 or 2. */
#define POSITION_TOLERANCE 2.5e-7
#define DEPTH_TOLERANCE 1e-6

enum {
    SAMPLES = 16385
};

typedef struct {
    double wind, position;
} Errors;

static void reference_wind(const Wind *field, Vector at, double wind[3])
{
    const double place[3] = {at.x, at.y, at.z};

    wind[0] = wind[1] = wind[2] = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1.0 / FIELD_FULL_SCALE;
        int cell[3];

        for (int axis = 0; axis < 3; axis++) {
            double from_centres = place[axis] * FIELD_SIDE - 0.5;

            cell[axis] = (int)floor(from_centres) + (corner >> axis & 1);
            weight *= 1 - fabs(from_centres - cell[axis]);
        }

        Wind at_centre = field[field_index(cell[0], cell[1], cell[2])];

        wind[0] += weight * at_centre.x;
        wind[1] += weight * at_centre.y;
        wind[2] += weight * at_centre.z;
    }
}

static double largest_of(double x, double y, double z)
{
    return verify_worse(fabs(x), verify_worse(fabs(y), fabs(z)));
}

static Errors motion_errors(const Smoke *smoke, uint32_t i)
{
    Vector from = smoke->before.positions[i], to = smoke->last.positions[i];
    Vector old = smoke->before.velocities[i], new = smoke->last.velocities[i];
    const double drag = DRAG, step = TIME_STEP;
    double wind[3];

    if (!(largest_of(from.x, from.y, from.z) < 2))
        return (Errors){NAN, NAN};
    if (to.steps == 0) {
        Vector born = birthplace(smoke->emitter, i);

        return (Errors){largest_of(new.x, new.y, new.z) / drag,
                        largest_of(to.x - born.x, to.y - born.y, to.z - born.z)};
    }

    reference_wind(smoke->field, from, wind);
    return (Errors){largest_of((new.x - (1 - drag) * old.x) / drag - wind[0],
                               (new.y - (1 - drag) * old.y) / drag - wind[1],
                               (new.z - (1 - drag) * old.z) / drag - wind[2]),
                    largest_of(from.x + step * new.x - to.x, from.y + step * new.y - to.y,
                               from.z + step * new.z - to.z)};
}

static Verdict verify_motion(const Smoke *smoke, double wind_tolerance)
{
    Errors worst = {0};

    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        uint64_t i = sample * smoke->count / (SAMPLES - 1);
        Errors errors = motion_errors(smoke, i < smoke->count ? i : smoke->count - 1);

        worst.wind = verify_worse(worst.wind, errors.wind);
        worst.position = verify_worse(worst.position, errors.position);
    }
    return verify_both(verify_within("wind error", worst.wind, wind_tolerance),
                       verify_within("position error", worst.position, POSITION_TOLERANCE));
}

static Verdict verify_ages(const Smoke *smoke, uint64_t steps)
{
    uint64_t wrong = 0;

#pragma omp parallel for reduction(+ : wrong)
    for (uint32_t i = 0; i < smoke->count; i++) {
        uint64_t lifetime = (uint64_t)smoke->first.velocities[i].steps;
        uint64_t age = ((uint64_t)smoke->first.positions[i].steps + steps) % lifetime;

        wrong += smoke->last.positions[i].steps != (float)age;
    }
    return verify_exact("particles of the wrong age", wrong);
}

static Verdict verify_order(const Smoke *smoke)
{
    bool *listed = host_alloc(smoke->count, sizeof(bool));
    double nearest = INFINITY;
    uint64_t wrong = 0;

    memset(listed, 0, smoke->count * sizeof(bool));
    for (uint32_t place = 0; place < smoke->count; place++) {
        uint32_t i = smoke->order[place];

        if (i >= smoke->count || listed[i]) {
            wrong++;
            continue;
        }

        Vector at = smoke->last.positions[i];
        double depth = (double)VIEW_X * at.x + (double)VIEW_Y * at.y + (double)VIEW_Z * at.z;

        listed[i] = true;
        wrong += !(depth <= nearest + DEPTH_TOLERANCE);
        nearest = depth < nearest ? depth : nearest;
    }
    free(listed);
    return verify_exact("particles out of order", wrong);
}

Verdict verify_smoke(const Smoke *smoke, const Measurement *measured)
{
    Verdict motion = verify_motion(smoke, measured->wind_tolerance);
    Verdict ages = verify_ages(smoke, measured->timing.repetitions);

    return verify_both(verify_both(motion, ages), verify_order(smoke));
}
