#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "../common/gpu.h"
#include "../common/host.h"
#include "../common/report.h"
#include "denoise.h"

enum {
    MIN_SIDE = 32,
    MAX_SIDE = 8192
};

static const char *const variant_names[] = {"plain", "tuned", NULL};

static int parse_side(const char *text, char **end)
{
    long side = strtol(text, end, 10);

    return side >= MIN_SIDE && side <= MAX_SIDE ? (int)side : 0;
}

static Clip clip_of_size(const char *size)
{
    static const struct {
        const char *name;
        int width, height;
    } named[] = {
        {"360p", 640, 360}, {"720p", 1280, 720}, {"1080p", 1920, 1080}, {"4k", 3840, 2160}};

    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcasecmp(size, named[i].name) == 0)
            return (Clip){.width = named[i].width, .height = named[i].height};

    char *end;
    Clip clip = {.width = parse_side(size, &end)};

    if (*end == 'x' || *end == 'X')
        clip.height = parse_side(end + 1, &end);
    if (!clip.width || !clip.height || *end)
        harness_reject("--size is '%s'; use 360p, 720p, 1080p, 4k, or WIDTHxHEIGHT with each from "
                       "%d to %d",
                       size, MIN_SIDE, MAX_SIDE);
    return clip;
}

static void measure(Harness *harness, Clip *clip, Variant variant)
{
    Measurement measured =
        BACKEND_PICK(harness, measure_on_gpu, measure_on_cpu)(harness, clip, variant);
    double frames = (double)measured.timing.repetitions, gain_db;
    size_t centre = (size_t)(clip->height / 2) * clip->width + clip->width / 2;
    char note[48];

    fault_corrupt(harness, &clip->filtered[centre], 1);

    Verdict verdict = verify_clip(clip, &gain_db);

    snprintf(note, sizeof note, "PSNR rose by %.1f dB", gain_db);
    report_case(harness, &(Case){.value = frames / measured.timing.seconds,
                                 .scale = "Frames/s",
                                 .verdict = verdict,
                                 .timing = measured.timing,
                                 .bound = "arithmetic",
                                 .ceiling = "fp32",
                                 .operations = measured.operations_per_frame * frames,
                                 .host_buffer = clip->noisy,
                                 .note = note});
}

int main(int argc, char **argv)
{
    int variant = VARIANT_TUNED;
    const char *size = NULL;
    const Option options[] = {
        {"variant", "The technique to measure.", .choice = &variant, .choices = variant_names},
        {"size", "360p, 720p, 1080p, 4k or WIDTHxHEIGHT. Default: 1080p on CUDA, 360p on the CPU.",
         .text = &size},
        {0},
    };
    const Program program = {
        .name = "denoise",
        .summary = "Measures a spatial and temporal non-local-means filter, in frames a second.",
        .options = options};
    Harness harness = harness_start(&program, argc, argv);
    Clip clip = clip_of_size(size ? size : BACKEND_PICK(&harness, "1080p", "360p"));

    clip.seed = harness.seed;
    clip.frame_bytes = (size_t)clip.width * clip.height;
    clip.noisy = BACKEND_PICK(&harness, gpu_alloc_pinned, host_alloc)(2 * (size_t)CLIP_FRAMES,
                                                                      clip.frame_bytes);
    clip.filtered = clip.noisy + CLIP_FRAMES * clip.frame_bytes;
    scene_film(&clip);
    measure(&harness, &clip, (Variant)variant);
    BACKEND_PICK(&harness, gpu_free_pinned, free)(clip.noisy);
    return harness_finish(&harness);
}
