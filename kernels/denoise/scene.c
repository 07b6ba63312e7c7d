/* The synthetic video: shaded blocks, which a camera circles, and sensor noise. */
#include <stdlib.h>

#include "denoise.h"

#define NOISE_DEVIATION 12.0f
/* Of the sum of four random bytes, which is close to normal. */
#define BYTE_SUM_MEAN 510.0f
#define BYTE_SUM_DEVIATION 147.8f

enum {
    BLOCK = 24,
    DARKEST = 48,
    BLOCK_LEVELS = 128,
    SHADE_LEVELS = 32
};

int scene_level(uint64_t seed, int frame, int x, int y)
{
    /* A closed path, so that the loop has no cut. */
    static const int pan[CLIP_FRAMES] = {0, 1, 3, 5, 6, 5, 3, 1};
    int u = x + pan[frame], v = y + pan[frame_after(frame, CLIP_FRAMES / 4)];
    uint64_t block = (uint64_t)(v / BLOCK) << 32 | (uint64_t)(u / BLOCK);
    int shade = abs((u + 2 * v) / 4 % (2 * SHADE_LEVELS) - SHADE_LEVELS);

    return DARKEST + (int)(random_bits(seed, block) % BLOCK_LEVELS) + shade;
}

static uint8_t add_noise(int level, uint64_t bits)
{
    uint64_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255);
    float noise = ((float)sum - BYTE_SUM_MEAN) * (NOISE_DEVIATION / BYTE_SUM_DEVIATION);
    int noisy = (int)((float)level + noise + 0.5f);

    return (uint8_t)(BLACK + clamp_below(noisy - BLACK, WHITE - BLACK + 1));
}

void scene_film(Clip *clip)
{
    uint64_t noise_seed = random_bits(~clip->seed, 0);

#pragma omp parallel for collapse(2)
    for (int frame = 0; frame < CLIP_FRAMES; frame++) {
        for (int y = 0; y < clip->height; y++) {
            size_t row = frame * clip->frame_bytes + (size_t)y * clip->width;

            for (int x = 0; x < clip->width; x++)
                clip->noisy[row + x] = add_noise(scene_level(clip->seed, frame, x, y),
                                                 random_bits(noise_seed, row + x));
        }
    }
}
