#include <math.h>

#include "denoise.h"

/* Half a level for rounding to 8 bits, and a little for single precision. */
#define LEVEL_TOLERANCE 0.51
/* A gain of 6 dB in PSNR. */
#define MOST_NOISE_LEFT 0.25

enum {
    TILE = 12,
    FIXED_TILES = 5, /* the corners and the centre */
    TILES_PER_FRAME = 12
};

static double noisy_at(const Clip *clip, int frame, int x, int y)
{
    size_t row = (size_t)clamp_below(y, clip->height) * clip->width;

    return clip->noisy[frame * clip->frame_bytes + row + clamp_below(x, clip->width)];
}

static double reference_weight(const Clip *clip, int frame, int x, int y, int other, int u, int v)
{
    double squares = 0;

    for (int j = -PATCH_RADIUS; j <= PATCH_RADIUS; j++) {
        for (int i = -PATCH_RADIUS; i <= PATCH_RADIUS; i++) {
            double difference =
                noisy_at(clip, frame, x + i, y + j) - noisy_at(clip, other, u + i, v + j);

            squares += difference * difference;
        }
    }
    return exp(-squares / (PATCH * PATCH) / (STRENGTH * STRENGTH));
}

static double reference_level(const Clip *clip, int frame, int x, int y)
{
    double weights = 0, weighted = 0;

    for (int step = -1; step <= 1; step++) {
        int other = frame_after(frame, step);

        for (int v = y - SEARCH_RADIUS; v <= y + SEARCH_RADIUS; v++) {
            for (int u = x - SEARCH_RADIUS; u <= x + SEARCH_RADIUS; u++) {
                double weight = reference_weight(clip, frame, x, y, other, u, v);

                weights += weight;
                weighted += weight * noisy_at(clip, other, u, v);
            }
        }
    }
    return weighted / weights;
}

static double tile_error(const Clip *clip, int frame, int tile)
{
    static const float fixed[FIXED_TILES][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0.5f, 0.5f}};
    uint64_t draw = 2 * ((uint64_t)frame * TILES_PER_FRAME + tile);
    float across = tile < FIXED_TILES ? fixed[tile][0] : random_unit(clip->seed, draw);
    float down = tile < FIXED_TILES ? fixed[tile][1] : random_unit(clip->seed, draw + 1);
    int left = (int)(across * (float)(clip->width - TILE));
    int top = (int)(down * (float)(clip->height - TILE));
    const uint8_t *filtered = clip->filtered + frame * clip->frame_bytes;
    double worst = 0;

    for (int y = top; y < top + TILE; y++)
        for (int x = left; x < left + TILE; x++)
            worst = verify_worse(worst, fabs(filtered[(size_t)y * clip->width + x] -
                                             reference_level(clip, frame, x, y)));
    return worst;
}

/* The frame's squared error after filtering, as a share of that before. A mean of legal levels is
 * legal, so any other level is counted in `illegal`. */
static double noise_left(const Clip *clip, int frame, uint64_t *illegal)
{
    int64_t before = 0, after = 0;
    uint64_t outside = 0;

#pragma omp parallel for reduction(+ : before, after, outside)
    for (int y = 0; y < clip->height; y++) {
        for (int x = 0; x < clip->width; x++) {
            size_t at = frame * clip->frame_bytes + (size_t)y * clip->width + x;
            int64_t clean = scene_level(clip->seed, frame, x, y);

            before += (clip->noisy[at] - clean) * (clip->noisy[at] - clean);
            after += (clip->filtered[at] - clean) * (clip->filtered[at] - clean);
            outside += clip->filtered[at] < BLACK || clip->filtered[at] > WHITE;
        }
    }
    *illegal += outside;
    return (double)after / (double)before;
}

Verdict verify_clip(const Clip *clip, double *gain_db)
{
    double errors[CLIP_FRAMES * TILES_PER_FRAME], worst_error = 0, worst_noise = 0;
    uint64_t illegal = 0;

#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < CLIP_FRAMES * TILES_PER_FRAME; i++)
        errors[i] = tile_error(clip, i / TILES_PER_FRAME, i % TILES_PER_FRAME);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        worst_error = verify_worse(worst_error, errors[i]);
    for (int frame = 0; frame < CLIP_FRAMES; frame++)
        worst_noise = verify_worse(worst_noise, noise_left(clip, frame, &illegal));
    *gain_db = -10 * log10(worst_noise);

    Verdict sampled = verify_within("levels from the reference", worst_error, LEVEL_TOLERANCE);
    Verdict written = verify_exact("pixels outside the video range", illegal);
    Verdict cleaned = verify_within("share of the noise left", worst_noise, MOST_NOISE_LEFT);

    return verify_both(verify_both(sampled, written), cleaned);
}
