/* Each variant's technique, as it applies to a CPU. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "../common/host.h"
#include "nbody.h"

enum {
    BLOCK = 64,  /* the bodies that a thread takes at a time */
    TILE = 1024, /* 12 KiB of positions, which stay in the first-level cache */
    UNROLL = 4
};

typedef struct {
    float *x, *y, *z;
} Columns;

typedef struct {
    Variant variant;
    Columns positions;
} Cpu;

static Columns columns_new(int count)
{
    float *values = host_alloc(3 * (size_t)count, sizeof(float));

    memset(values, 0, 3 * (size_t)count * sizeof(float));
    return (Columns){values, values + count, values + 2 * (size_t)count};
}

static inline float weight_of(float dx, float dy, float dz)
{
    float square = dx * dx + dy * dy + dz * dz + SOFTENING;

    return 1.0f / (square * sqrtf(square));
}

static inline void accelerate(Bodies *bodies, int i, float fx, float fy, float fz)
{
    float *velocity = body_velocity(bodies, i);

    velocity[0] += TIME_STEP * fx;
    velocity[1] += TIME_STEP * fy;
    velocity[2] += TIME_STEP * fz;
}

CPU_CLONES static void kick_from_records(Bodies *bodies, int i)
{
    const float *records = bodies->values, *own = body_position(bodies, i);
    float x = own[0], y = own[1], z = own[2], fx = 0, fy = 0, fz = 0;

#pragma omp simd reduction(+ : fx, fy, fz)
    for (size_t j = 0; j < (size_t)bodies->count; j++) {
        float dx = records[6 * j] - x, dy = records[6 * j + 1] - y, dz = records[6 * j + 2] - z;
        float weight = weight_of(dx, dy, dz);

        fx += dx * weight;
        fy += dy * weight;
        fz += dz * weight;
    }
    accelerate(bodies, i, fx, fy, fz);
}

/* Adds the pull of the bodies from `first` up to `end` on body i. */
CPU_CLONES static void kick_one(Bodies *bodies, Columns at, int i, int first, int end)
{
    float x = at.x[i], y = at.y[i], z = at.z[i], fx = 0, fy = 0, fz = 0;

#pragma omp simd reduction(+ : fx, fy, fz)
    for (int j = first; j < end; j++) {
        float dx = at.x[j] - x, dy = at.y[j] - y, dz = at.z[j] - z;
        float weight = weight_of(dx, dy, dz);

        fx += dx * weight;
        fy += dy * weight;
        fz += dz * weight;
    }
    accelerate(bodies, i, fx, fy, fz);
}

/* The same over one whole tile, with the loop unrolled. */
CPU_CLONES static void kick_one_unrolled(Bodies *bodies, Columns at, int i, int first)
{
    float x = at.x[i], y = at.y[i], z = at.z[i], fx = 0, fy = 0, fz = 0;

#pragma omp simd reduction(+ : fx, fy, fz)
    for (int j = first; j < first + TILE / UNROLL; j++) {
#pragma GCC unroll 4
        for (int part = 0; part < TILE; part += TILE / UNROLL) {
            float dx = at.x[j + part] - x, dy = at.y[j + part] - y, dz = at.z[j + part] - z;
            float weight = weight_of(dx, dy, dz);

            fx += dx * weight;
            fy += dy * weight;
            fz += dz * weight;
        }
    }
    accelerate(bodies, i, fx, fy, fz);
}

static void kick_block(const Cpu *cpu, Bodies *bodies, int block)
{
    int count = bodies->count, block_end = block + BLOCK < count ? block + BLOCK : count;
    int tile = cpu->variant >= VARIANT_TILED ? TILE : count;

    for (int first = 0; first < count; first += tile) {
        int end = first + tile < count ? first + tile : count;

        for (int i = block; i < block_end; i++) {
            if (cpu->variant == VARIANT_AOS)
                kick_from_records(bodies, i);
            else if (cpu->variant == VARIANT_UNROLLED && end - first == TILE)
                kick_one_unrolled(bodies, cpu->positions, i, first);
            else
                kick_one(bodies, cpu->positions, i, first, end);
        }
    }
}

/* Adds each pair of body i and a later body to the sums of both. */
CPU_CLONES static void pull_later_bodies(Columns at, Columns sums, int i, int count)
{
    float x = at.x[i], y = at.y[i], z = at.z[i], fx = 0, fy = 0, fz = 0;

#pragma omp simd reduction(+ : fx, fy, fz)
    for (int j = i + 1; j < count; j++) {
        float dx = at.x[j] - x, dy = at.y[j] - y, dz = at.z[j] - z;
        float weight = weight_of(dx, dy, dz);

        fx += dx * weight;
        fy += dy * weight;
        fz += dz * weight;
        sums.x[j] -= dx * weight;
        sums.y[j] -= dy * weight;
        sums.z[j] -= dz * weight;
    }
    sums.x[i] += fx;
    sums.y[i] += fy;
    sums.z[i] += fz;
}

/* One thread's share. It keeps its own sums, since it writes to every body's. */
static void kick_pairs(const Cpu *cpu, Bodies *bodies)
{
    Columns sums = columns_new(bodies->count);

#pragma omp for schedule(dynamic, BLOCK) nowait
    for (int i = 0; i < bodies->count; i++)
        pull_later_bodies(cpu->positions, sums, i, bodies->count);
#pragma omp critical
    for (int i = 0; i < bodies->count; i++)
        accelerate(bodies, i, sums.x[i], sums.y[i], sums.z[i]);
    free(sums.x);
}

/* For the calling thread. Elsewhere than on x86, `ftz` is the same as `soa`. */
static void flush_denormals(bool flush)
{
#ifdef __SSE__
    _MM_SET_FLUSH_ZERO_MODE(flush ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
#else
    (void)flush;
#endif
}

static void kick(void *context, Bodies *bodies)
{
    const Cpu *cpu = context;

    for (int i = 0; cpu->variant != VARIANT_AOS && i < bodies->count; i++) {
        cpu->positions.x[i] = body_position(bodies, i)[0];
        cpu->positions.y[i] = body_position(bodies, i)[1];
        cpu->positions.z[i] = body_position(bodies, i)[2];
    }

#pragma omp parallel
    {
        flush_denormals(cpu->variant >= VARIANT_FTZ);
        if (cpu->variant == VARIANT_TUNED) {
            kick_pairs(cpu, bodies);
        } else {
#pragma omp for schedule(dynamic)
            for (int block = 0; block < bodies->count; block += BLOCK)
                kick_block(cpu, bodies, block);
        }
        flush_denormals(false);
    }
}

Measurement measure_on_cpu(Simulation *simulation)
{
    double count = simulation->before.count;
    Cpu cpu = {simulation->variant, columns_new(simulation->before.count)};
    Measurement measured = {.timing = time_host_steps(simulation, kick, &cpu),
                            .operations_per_step =
                                cpu.variant == VARIANT_TUNED
                                    ? OPERATIONS_BOTH_WAYS * count * (count - 1) / 2
                                    : OPERATIONS_ONE_WAY * count * count};

    free(cpu.positions.x);
    return measured;
}
