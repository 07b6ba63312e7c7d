/* A latency depends on the CPU that makes the call, on where the context's buffers happened to be
 * put, and on the moment. So that runs agree, each mixes them all: operations take turns, and the
 * rounds move over the CPUs and the contexts. */
#include "rounds.h"

#include <sched.h>
#include <stdlib.h>

#ifdef HAVE_CUDA

typedef struct {
    int calls;      /* in a round, which then lasts a few milliseconds */
    int launches;   /* in a call */
    int per_sample; /* a sample is the call's time divided by this */
} Round;

static const Round rounds[OPERATION_COUNT] = {
    [OPERATION_QUEUED] = {8, QUEUE_LAUNCHES, QUEUE_LAUNCHES},
    [OPERATION_SYNCHRONISED] = {MAX_ROUND, 1, 1},
    [OPERATION_GRAPH] = {MAX_ROUND / 2, GRAPH_LAUNCHES, 1},
    [OPERATION_COPY_IN] = {MAX_ROUND, 0, 1},
    [OPERATION_COPY_OUT] = {MAX_ROUND, 0, 1},
    [OPERATION_ALLOCATE] = {16, 0, 1},
    [OPERATION_FREE] = {16, 0, 1},
};

typedef struct {
    cpu_set_t allowed;
    int current;
} Tour;

/* Where a process may not choose its CPU, it stays as it is. */
static void move_to_next_cpu(Tour *tour)
{
    cpu_set_t one;

    if (CPU_COUNT(&tour->allowed) == 0)
        return;
    do
        tour->current = (tour->current + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(tour->current, &tour->allowed));
    CPU_ZERO(&one);
    CPU_SET(tour->current, &one);
    sched_setaffinity(0, sizeof one, &one);
}

static uint64_t count_wrong(Round round, const uint32_t *traces)
{
    uint64_t wrong = 0;

    if (round.launches)
        return (uint64_t)llabs((long long)round.calls * round.launches - traces[0]);
    for (int call = 0; call < round.calls; call++)
        wrong += traces[call] != trace_of(call);
    return wrong;
}

static void run_round(const Harness *harness, Probe *probe, Operation operation, Series *series)
{
    Round round = rounds[operation];
    double ends_s[MAX_ROUND + 1];
    uint32_t traces[MAX_ROUND];

    probe_prepare(probe, operation, round.calls);

    bool dropped = fault_drops_work(harness);
    Stopwatch stopwatch = stopwatch_start(harness);

    ends_s[0] = timing_now_s();
    for (int call = 0; call < round.calls; call++) {
        if (!dropped)
            probe_call(probe, operation, call);
        ends_s[call + 1] = timing_now_s();
    }
    stopwatch_stop(&stopwatch, &series->timing);

    for (int call = 0; call < round.calls; call++)
        samples_add(&series->microseconds,
                    1e6 * (ends_s[call + 1] - ends_s[call]) / round.per_sample);
    probe_collect(probe, operation, round.calls, traces);
    fault_corrupt(harness, &traces[0], sizeof traces[0]);
    series->wrong += count_wrong(round, traces);
}

/* Also returns what was wrong, which shows whether the context works. */
static uint64_t warm_up(const Harness *harness, Probe *probe)
{
    Series ignored = {0};

    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        run_round(harness, probe, operation, &ignored);
    free(ignored.microseconds.values);
    return ignored.wrong;
}

/* At least one round of each, and more until it has been timed for `until_s` in all. */
static void run_rounds(const Harness *harness, Probe *probe, Tour *tour, double until_s,
                       Latencies *latencies)
{
    for (bool first = true, more = true; more; first = false) {
        move_to_next_cpu(tour);
        more = false;
        for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
            Series *series = &latencies->operations[operation];

            if (first || series->timing.host_s < until_s)
                run_round(harness, probe, operation, series);
            more |= series->timing.host_s < until_s && series->wrong == 0;
        }
    }
    sched_setaffinity(0, sizeof tour->allowed, &tour->allowed);
}

Latencies measure_latencies(const Harness *harness, int contexts)
{
    Latencies latencies = {0};
    Tour tour = {.current = -1};

    sched_getaffinity(0, sizeof tour.allowed, &tour.allowed);
    for (int context = 1; context <= contexts; context++) {
        double start_s = context == 1 ? harness->device.context_start_s : context_renew();
        Probe *probe = probe_new();

        samples_add(&latencies.contexts.microseconds, 1e6 * start_s);
        latencies.contexts.timing.host_s += start_s;
        latencies.contexts.wrong += warm_up(harness, probe);
        run_rounds(harness, probe, &tour, harness->min_time_s * context / contexts, &latencies);
        probe_free(probe);
    }
    return latencies;
}

#endif
