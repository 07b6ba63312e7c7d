#include <stdlib.h>

#include "../common/host.h"
#include "../common/report.h"
#include "smoke.h"

enum {
    DEFAULT_GPU_PARTICLES = 1 << 20,
    DEFAULT_CPU_PARTICLES = 1 << 18,
    MAX_PARTICLES = 1 << 26
};

static const char *const variant_names[] = {"plain", "tuned", NULL};

static int8_t random_speed(uint64_t seed, uint64_t index)
{
    return (int8_t)((int)(random_bits(seed, index) % (2 * FIELD_FULL_SCALE + 1)) -
                    FIELD_FULL_SCALE);
}

static Wind *field_new(uint64_t seed)
{
    Wind *field = host_alloc(FIELD_CELLS, sizeof(Wind));

    for (uint64_t i = 0; i < FIELD_CELLS; i++)
        field[i] = (Wind){random_speed(seed, 3 * i), random_speed(seed, 3 * i + 1),
                          random_speed(seed, 3 * i + 2), 0};
    return field;
}

/* Ages are spread, so that as many particles are born in one step as in another. */
static void emit(Smoke *smoke, uint64_t seed)
{
#pragma omp parallel for
    for (uint32_t i = 0; i < smoke->count; i++) {
        uint64_t bits = random_bits(seed, i);
        uint64_t lifetime = SHORTEST_LIFE + bits % (LONGEST_LIFE - SHORTEST_LIFE + 1);

        smoke->first.positions[i] = birthplace(smoke->emitter, i);
        smoke->first.positions[i].steps = (float)((bits >> 32) % lifetime);
        smoke->first.velocities[i] = (Vector){.steps = (float)lifetime};
    }
}

static Smoke smoke_new(const Harness *harness, Variant variant, uint32_t count)
{
    size_t n = count;
    Vector *vectors = host_alloc(6 * n, sizeof(Vector));
    Smoke smoke = {.harness = harness,
                   .variant = variant,
                   .count = count,
                   .emitter = {random_bits(harness->seed, 0), ((uint64_t)FIELD_CELLS << 32) / n},
                   .field = field_new(random_bits(harness->seed, 1)),
                   .first = {vectors, vectors + n},
                   .before = {vectors + 2 * n, vectors + 3 * n},
                   .last = {vectors + 4 * n, vectors + 5 * n},
                   .order = host_alloc(n, sizeof(uint32_t))};

    emit(&smoke, random_bits(harness->seed, 2));
    return smoke;
}

static void smoke_free(Smoke *smoke)
{
    free(smoke->field);
    free(smoke->first.positions);
    free(smoke->order);
}

int main(int argc, char **argv)
{
    int variant = VARIANT_TUNED;
    uint64_t size = 0;
    const Option options[] = {
        {"variant", "The technique to measure.", .choice = &variant, .choices = variant_names},
        {"size", "The number of particles. Default: 1048576 on CUDA, 262144 on the CPU.",
         .count = &size, .min = 1, .max = MAX_PARTICLES},
        {0},
    };
    const Program program = {
        .name = "smoke-particles",
        .summary = "Carries particles through a 3D noise field and sorts them by depth, in steps "
                   "a second.",
        .options = options};
    Harness harness = harness_start(&program, argc, argv);
    uint32_t count =
        size ? size : BACKEND_PICK(&harness, DEFAULT_GPU_PARTICLES, DEFAULT_CPU_PARTICLES);
    Smoke smoke = smoke_new(&harness, (Variant)variant, count);
    Measurement measured = BACKEND_PICK(&harness, measure_on_gpu, measure_on_cpu)(&smoke);
    double steps = (double)measured.timing.repetitions;

    fault_corrupt(&harness, &smoke.last.positions[count / 2].x, sizeof(float));
    report_case(&harness, &(Case){.value = steps / measured.timing.seconds,
                                  .scale = "Steps/s",
                                  .verdict = verify_smoke(&smoke, &measured),
                                  .timing = measured.timing,
                                  .bound = "memory",
                                  .ceiling = BACKEND_PICK(&harness, "memory", NULL),
                                  .bytes = measured.bytes_per_particle * count * steps,
                                  .working_set_bytes = measured.working_set_bytes});
    smoke_free(&smoke);
    return harness_finish(&harness);
}
