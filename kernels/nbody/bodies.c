#include <string.h>

#include "../common/host.h"
#include "../common/random.h"
#include "nbody.h"

Bodies bodies_new(int count, Variant variant, uint64_t seed)
{
    bool interleaved = variant == VARIANT_AOS;
    size_t floats = (size_t)count * (interleaved ? 6 : 8);
    Bodies bodies = {.values = host_alloc(floats, sizeof(float)),
                     .count = count,
                     .stride = interleaved ? 6 : 4,
                     .velocity_offset = interleaved ? 3 : (size_t)count * 4,
                     .bytes = floats * sizeof(float)};

    memset(bodies.values, 0, bodies.bytes);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            body_position(&bodies, i)[axis] = random_between(seed, 6ULL * i + axis, -1, 1);
            body_velocity(&bodies, i)[axis] = random_between(seed, 6ULL * i + 3 + axis, -1, 1);
        }
    }
    return bodies;
}

static void drift(Bodies *bodies)
{
    for (int i = 0; i < bodies->count; i++)
        for (int axis = 0; axis < 3; axis++)
            body_position(bodies, i)[axis] += TIME_STEP * body_velocity(bodies, i)[axis];
}

Timing time_host_steps(Simulation *simulation, void (*kick)(void *context, Bodies *bodies),
                       void *context)
{
    const Harness *harness = simulation->harness;
    Bodies *after = &simulation->after;
    Timing timing = {0};

    kick(context, after);
    while (timing.repetitions < simulation->steps || timing.host_s < harness->min_time_s) {
        memcpy(after->values, simulation->before.values, after->bytes);

        Stopwatch stopwatch = stopwatch_start(harness);

        if (!fault_drops_work(harness))
            kick(context, after);
        drift(after);
        stopwatch_stop(&stopwatch, &timing);
    }
    timing.seconds = timing.host_s;
    return timing;
}
