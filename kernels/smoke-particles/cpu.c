#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "smoke.h"

#define WIND_TOLERANCE 1e-4

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    PARTS = 64 /* the pieces of work that threads share */
};

/* A wind is interpolated as one vector. */
typedef float Lanes __attribute__((vector_size(sizeof(Vector))));

typedef struct {
    uint32_t key, particle;
} Pair;

typedef struct {
    Smoke *smoke;
    Lanes *field;
    State *from, *to;
    Pair *pairs, *spare;
} Cpu;

static uint32_t part_start(uint32_t count, int part)
{
    return (uint32_t)((uint64_t)count * part / PARTS);
}

static inline Lanes blend(Lanes a, Lanes b, float share)
{
    return a + (b - a) * share;
}

static inline Lanes along_x(const Lanes *field, int x, int y, int z, float share)
{
    return blend(field[field_index(x, y, z)], field[field_index(x + 1, y, z)], share);
}

static inline Vector wind_at(const Lanes *field, Vector at)
{
    /* One period on, so that truncation rounds down. */
    Lanes place = (Lanes){at.x, at.y, at.z} * (float)FIELD_SIDE + (FIELD_SIDE - 0.5f);
    int x = (int)place[0], y = (int)place[1], z = (int)place[2];
    Lanes share = place - (Lanes){(float)x, (float)y, (float)z};
    Lanes near =
        blend(along_x(field, x, y, z, share[0]), along_x(field, x, y + 1, z, share[0]), share[1]);
    Lanes far = blend(along_x(field, x, y, z + 1, share[0]),
                      along_x(field, x, y + 1, z + 1, share[0]), share[1]);
    Lanes wind = blend(near, far, share[2]);

    return (Vector){wind[0], wind[1], wind[2], 0};
}

CPU_CLONES static void advect_part(const Cpu *cpu, int part)
{
    const Smoke *smoke = cpu->smoke;
    uint32_t end = part_start(smoke->count, part + 1);

    for (uint32_t i = part_start(smoke->count, part); i < end; i++) {
        Vector position = cpu->from->positions[i], velocity = cpu->from->velocities[i];

        advance(smoke->emitter, i, wind_at(cpu->field, position), &position, &velocity);
        cpu->to->positions[i] = position;
        cpu->to->velocities[i] = velocity;
        if (smoke->variant == VARIANT_TUNED)
            cpu->pairs[i] = (Pair){fixed_key(position), i};
    }
}

/* The depth's bits, arranged so that they rise as it falls. */
static uint32_t float_key(Vector position)
{
    float depth = depth_of(position);
    uint32_t bits;

    memcpy(&bits, &depth, sizeof bits);
    return bits >> 31 ? bits : bits ^ INT32_MAX;
}

/* One stable pass of a radix sort. */
static void sort_by_digit(const Pair *from, Pair *to, uint32_t count, int shift)
{
    uint32_t places[PARTS][DIGITS] = {0}, next = 0;

#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        for (uint32_t i = part_start(count, part), end = part_start(count, part + 1); i < end; i++)
            places[part][(from[i].key >> shift) % DIGITS]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int part = 0; part < PARTS; part++) {
            uint32_t found = places[part][digit];

            places[part][digit] = next;
            next += found;
        }
    }
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        for (uint32_t i = part_start(count, part), end = part_start(count, part + 1); i < end; i++)
            to[places[part][(from[i].key >> shift) % DIGITS]++] = from[i];
}

static int key_bits(const Smoke *smoke)
{
    return smoke->variant == VARIANT_TUNED ? FIXED_KEY_BITS : FLOAT_KEY_BITS;
}

static void step(void *context, uint64_t repetition)
{
    Cpu *cpu = context;
    Smoke *smoke = cpu->smoke;
    State older = smoke->before;

    smoke->before = smoke->last;
    smoke->last = older;
    cpu->from = repetition == 0 ? &smoke->first : &smoke->before;
    cpu->to = &smoke->last;
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        advect_part(cpu, part);

    if (smoke->variant == VARIANT_PLAIN) {
#pragma omp parallel for
        for (uint32_t i = 0; i < smoke->count; i++)
            cpu->pairs[i] = (Pair){float_key(smoke->last.positions[i]), i};
    }
    for (int shift = 0; shift < key_bits(smoke); shift += DIGIT_BITS) {
        Pair *sorted = cpu->spare;

        sort_by_digit(cpu->pairs, sorted, smoke->count, shift);
        cpu->spare = cpu->pairs;
        cpu->pairs = sorted;
    }
}

static void poison(void *context)
{
    const Cpu *cpu = context;
    const Smoke *smoke = cpu->smoke;

    host_poison(smoke->before.positions, smoke->count * sizeof(Vector));
    host_poison(smoke->last.positions, smoke->count * sizeof(Vector));
    host_poison(cpu->pairs, smoke->count * sizeof(Pair));
}

Measurement measure_on_cpu(Smoke *smoke)
{
    Cpu cpu = {.smoke = smoke,
               .field = host_alloc(FIELD_CELLS, sizeof(Lanes)),
               .pairs = host_alloc(smoke->count, sizeof(Pair)),
               .spare = host_alloc(smoke->count, sizeof(Pair))};
    /* An even number of steps, so that the last does not start from `first`. */
    Work work = {.run = step, .reset = poison, .context = &cpu, .multiple = 2};

    for (size_t i = 0; i < FIELD_CELLS; i++) {
        Vector wind = wind_vector(smoke->field[i]);

        cpu.field[i] = (Lanes){wind.x, wind.y, wind.z};
    }

    Measurement measured = {.timing = timing_measure(smoke->harness, &work),
                            .wind_tolerance = WIND_TOLERANCE};

    for (uint32_t i = 0; i < smoke->count; i++)
        smoke->order[i] = cpu.pairs[i].particle;
    free(cpu.field);
    free(cpu.pairs);
    free(cpu.spare);
    return measured;
}
