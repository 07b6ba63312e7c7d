/* Both variants work on tiles that stay in the first-level cache, vectorised along the rows. */
#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "denoise.h"

enum {
    TILE_WIDTH = 64,
    TILE_HEIGHT = 16,
    /* The columns that a tile's patches cover, rounded up to whole vectors. */
    SPAN = TILE_WIDTH + 16
};

_Static_assert(SPAN + SEARCH_RADIUS <= PLANE_RIGHT && TILE_HEIGHT + REACH <= PLANE_BELOW,
               "a tile may overhang the frame, but not the plane");

typedef struct {
    float weights[TILE_HEIGHT][TILE_WIDTH], weighted[TILE_HEIGHT][TILE_WIDTH];
} Sums;

typedef struct {
    Clip *clip;
    Variant variant;
    Shape shape;
    float *planes[CLIP_FRAMES];
} Cpu;

/* 2^-x to 3e-6, in a form that compilers vectorise: the Taylor series of the fractional part. */
static inline float weight_of(float x)
{
    const int negligible = 60, exponent_bias = 127;
    int whole = (int)(x + 0.5f); /* NOLINT(bugprone-incorrect-roundings): any near one will do */
    int exponent_bits = (exponent_bias - (whole < negligible ? whole : negligible)) << 23;
    float t = ((float)whole - x) * 0.69314718f, scale;

    memcpy(&scale, &exponent_bits, sizeof scale);
    return scale * (1 + t * (1 + t * (1 / 2.f + t * (1 / 6.f + t * (1 / 24.f + t * (1 / 120.f))))));
}

/* `own` is the tile's first pixel, and `other` that pixel's candidate. */
CPU_CLONES static void weigh_by_patches(const float *own, const float *other, ptrdiff_t pitch,
                                        Sums *sums)
{
    for (int y = 0; y < TILE_HEIGHT; y++, own += pitch, other += pitch) {
#pragma omp simd
        for (int x = 0; x < TILE_WIDTH; x++) {
            float squares = 0;

#pragma GCC unroll 25
            for (int k = 0; k < PATCH * PATCH; k++) {
                ptrdiff_t at = (k / PATCH - PATCH_RADIUS) * pitch + k % PATCH - PATCH_RADIUS + x;
                float difference = own[at] - other[at];

                squares += difference * difference;
            }

            float weight = weight_of(squares);

            sums->weights[y][x] += weight;
            sums->weighted[y][x] += weight * other[x];
        }
    }
}

static inline void add_squares(float *columns, const float *own, const float *other, float sign)
{
#pragma omp simd
    for (int x = 0; x < SPAN; x++) {
        float difference = own[x - PATCH_RADIUS] - other[x - PATCH_RADIUS];

        columns[x] += sign * difference * difference;
    }
}

/* The same, from running sums down the columns, which neighbouring patches share. */
CPU_CLONES static void weigh_by_columns(const float *own, const float *other, ptrdiff_t pitch,
                                        Sums *sums)
{
    float columns[SPAN] = {0};

    for (int y = -PATCH_RADIUS; y < PATCH_RADIUS; y++)
        add_squares(columns, own + y * pitch, other + y * pitch, 1);
    for (int y = 0; y < TILE_HEIGHT; y++, own += pitch, other += pitch) {
        add_squares(columns, own + PATCH_RADIUS * pitch, other + PATCH_RADIUS * pitch, 1);
#pragma omp simd
        for (int x = 0; x < TILE_WIDTH; x++) {
            float weight = weight_of(columns[x] + columns[x + 1] + columns[x + 2] + columns[x + 3] +
                                     columns[x + 4]);

            sums->weights[y][x] += weight;
            sums->weighted[y][x] += weight * other[x];
        }
        add_squares(columns, own - PATCH_RADIUS * pitch, other - PATCH_RADIUS * pitch, -1);
    }
}

static void filter_tile(const Cpu *cpu, int frame, int left, int top)
{
    Shape shape = cpu->shape;
    Window window = window_around(cpu->planes, frame);
    const float *own = cpu->planes[frame] + plane_index(shape, left, top);
    uint8_t *output = cpu->clip->filtered + frame * cpu->clip->frame_bytes;
    Sums sums = {0};

    for (int t = 0; t < WINDOW_FRAMES; t++)
        for (int v = top - SEARCH_RADIUS; v <= top + SEARCH_RADIUS; v++)
            for (int u = left - SEARCH_RADIUS; u <= left + SEARCH_RADIUS; u++)
                (cpu->variant == VARIANT_PLAIN ? weigh_by_patches : weigh_by_columns)(
                    own, window.planes[t] + plane_index(shape, u, v), shape.pitch, &sums);

    for (int y = 0; y < TILE_HEIGHT && top + y < shape.height; y++)
        for (int x = 0; x < TILE_WIDTH && left + x < shape.width; x++)
            output[(size_t)(top + y) * shape.width + left + x] =
                level_of(sums.weighted[y][x], sums.weights[y][x]);
}

static void expand(const Cpu *cpu, int frame)
{
    Shape shape = cpu->shape;
    const uint8_t *input = cpu->clip->noisy + frame * cpu->clip->frame_bytes;

#pragma omp parallel for
    for (int row = 0; row < shape.rows; row++)
        for (int column = 0; column < shape.pitch; column++)
            cpu->planes[frame][(size_t)row * shape.pitch + column] =
                plane_value(input, shape, column, row);
}

static void filter_frame(void *context, uint64_t repetition)
{
    const Cpu *cpu = context;
    int frame = (int)(repetition % CLIP_FRAMES);

    for (int step = repetition == 0 ? -1 : 1; step <= 1; step++)
        expand(cpu, frame_after(frame, step));

#pragma omp parallel for collapse(2) schedule(dynamic)
    for (int top = 0; top < cpu->shape.height; top += TILE_HEIGHT)
        for (int left = 0; left < cpu->shape.width; left += TILE_WIDTH)
            filter_tile(cpu, frame, left, top);
}

static void poison(void *context)
{
    const Cpu *cpu = context;

    host_poison(cpu->clip->filtered, CLIP_FRAMES * cpu->clip->frame_bytes);
}

Measurement measure_on_cpu(const Harness *harness, Clip *clip, Variant variant)
{
    /* A row enters and leaves each column's sum, and a patch adds up its columns. */
    const double tuned_operations = CANDIDATES * (2 * 3 + PATCH - 1 + OPERATIONS_TO_WEIGH);
    Cpu cpu = {clip, variant, shape_of(clip), {0}};
    Work work = {.run = filter_frame, .reset = poison, .context = &cpu, .multiple = CLIP_FRAMES};

    for (int frame = 0; frame < CLIP_FRAMES; frame++)
        cpu.planes[frame] = host_alloc((size_t)cpu.shape.pitch * cpu.shape.rows, sizeof(float));

    Measurement measured = {.timing = timing_measure(harness, &work),
                            .operations_per_frame =
                                (double)clip->frame_bytes * (variant == VARIANT_PLAIN
                                                                 ? PLAIN_OPERATIONS_PER_PIXEL
                                                                 : tuned_operations)};

    for (int frame = 0; frame < CLIP_FRAMES; frame++)
        free(cpu.planes[frame]);
    return measured;
}
