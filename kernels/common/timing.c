#include "timing.h"

#include <math.h>
#include <time.h>

#include "gpu.h"

#define LAUNCH_LIMIT_S 0.4
#define LAUNCH_PROBE_S 0.005
/* The warm-up's last batch lasts this share of the timed one, so that it predicts it well. */
#define WARM_UP_SHARE 0.1
#define TIME_MARGIN 1.1
/* What a host can submit during one pause, at 10 microseconds each. */
#define QUEUED_AHEAD 128

double timing_now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static Stopwatch start_timers(const Harness *harness, bool after_pause)
{
    Stopwatch stopwatch = {.backend = harness->backend};

    stopwatch.gpu_timer =
        BACKEND_PICK(harness, gpu_timer_start(after_pause), ((void)after_pause, NULL));
    stopwatch.host_start_s = timing_now_s();
    return stopwatch;
}

Stopwatch stopwatch_start(const Harness *harness)
{
    return start_timers(harness, false);
}

void stopwatch_stop(Stopwatch *stopwatch, Timing *total)
{
    total->device_s += BACKEND_PICK(stopwatch, gpu_timer_stop(stopwatch->gpu_timer), 0);
    total->host_s += timing_now_s() - stopwatch->host_start_s;
    total->seconds = stopwatch->backend == BACKEND_CUDA ? total->device_s : total->host_s;
    total->repetitions++;
    stopwatch->gpu_timer = NULL;
}

static bool queues_ahead(const Harness *harness, const Work *work)
{
    return work->queue_ahead && harness->backend == BACKEND_CUDA;
}

/* `seconds` is what counts towards the batch's length. */
static Timing time_batch(const Harness *harness, const Work *work, uint64_t repetitions)
{
    bool ahead = queues_ahead(harness, work);
    uint64_t burst = ahead ? QUEUED_AHEAD : repetitions;
    Timing timing = {0};

    for (uint64_t first = 0; first < repetitions; first += burst) {
        Stopwatch stopwatch = start_timers(harness, ahead);

        for (uint64_t i = first; i < first + burst && i < repetitions; i++)
            work->run(work->context, i);
        stopwatch_stop(&stopwatch, &timing);
    }
    timing.repetitions = repetitions;
    if (ahead)
        timing.seconds = timing.host_s;
    return timing;
}

static uint64_t repetitions_to_fill(double time_s, const Timing *sample, uint64_t multiple)
{
    double each_s = fmax(sample->seconds / (double)sample->repetitions, 1e-9);
    double groups = ceil(time_s * TIME_MARGIN / each_s / (double)multiple);

    return (uint64_t)fmax(groups, 1) * multiple;
}

Timing timing_measure(const Harness *harness, const Work *work)
{
    double min_time_s = work->min_time_s > 0 ? work->min_time_s : harness->min_time_s;
    uint64_t multiple = work->multiple ? work->multiple : 1;
    /* The first call loads code and touches pages, so it predicts nothing unless it is long. */
    Timing timing = time_batch(harness, work, 1);

    if (timing.seconds < min_time_s) {
        timing = time_batch(harness, work, 1);
        while (timing.seconds < min_time_s * WARM_UP_SHARE)
            timing = time_batch(harness, work, timing.repetitions * 2);
    }

    /* A warm-up slower than the steady state makes the batch too short; then it is timed again. */
    do {
        uint64_t repetitions = repetitions_to_fill(min_time_s, &timing, multiple);

        if (work->reset)
            work->reset(work->context);
        if (fault_drops_work(harness))
            break;
        timing = time_batch(harness, work, repetitions);
    } while (timing.seconds < min_time_s);

    if (queues_ahead(harness, work)) {
        timing.seconds = timing.device_s;
        timing.host_s = 0;
    }
    return timing;
}

static double time_launch(const Harness *harness, void (*launch)(void *, uint64_t), void *context,
                          uint64_t units)
{
    Timing timing = {0};
    Stopwatch stopwatch = stopwatch_start(harness);

    launch(context, units);
    stopwatch_stop(&stopwatch, &timing);
    return timing.seconds;
}

uint64_t timing_units_per_launch(const Harness *harness, uint64_t total, uint64_t granule,
                                 void (*launch)(void *context, uint64_t units), void *context)
{
    if (total <= granule)
        return total;

    time_launch(harness, launch, context, granule); /* loads the code */
    for (uint64_t units = granule; units < total; units *= 2) {
        double seconds = time_launch(harness, launch, context, units);

        if (seconds < LAUNCH_PROBE_S)
            continue;

        /* Equal pieces, since a short last one would leave most of the GPU idle. */
        double pieces = ceil(seconds * (double)total / (double)units / LAUNCH_LIMIT_S);
        uint64_t piece = (uint64_t)ceil((double)total / pieces / (double)granule) * granule;

        return piece < total ? piece : total;
    }
    return total;
}
