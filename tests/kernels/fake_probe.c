/* Stands in for launch-latency's CUDA code and, through the linker's --wrap, for the clock.
 *
 * Call number i of a round takes i + 1 microseconds. The first context takes 0.5 s, and the others
 * 0.1 s. FAKE_LOSSY names an operation, by its number, whose second call has no effect. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../kernels/common/gpu.h"
#include "../../kernels/launch-latency/probe.h"

struct Probe {
    uint32_t traces[MAX_ROUND];
};

static long now_us;

int __wrap_clock_gettime(clockid_t clock, struct timespec *now); /* NOLINT: the linker's name */
int __wrap_clock_gettime(clockid_t clock, struct timespec *now)  /* NOLINT */
{
    (void)clock;
    *now = (struct timespec){now_us / 1000000, now_us % 1000000 * 1000};
    return 0;
}

void gpu_open(Device *device)
{
    *device = (Device){.name = "Fake GPU", .context_start_s = 0.5};
}

void *gpu_timer_start(bool after_pause)
{
    (void)after_pause;
    return NULL;
}

double gpu_timer_stop(void *timer)
{
    (void)timer;
    return 1e-3;
}

void gpu_launch_badly(void)
{
}

double context_renew(void)
{
    return 0.1;
}

Probe *probe_new(void)
{
    return malloc(sizeof(Probe));
}

void probe_free(Probe *probe)
{
    free(probe);
}

void probe_prepare(Probe *probe, Operation operation, int calls)
{
    (void)operation, (void)calls;
    *probe = (Probe){0};
}

void probe_call(Probe *probe, Operation operation, int call)
{
    static const uint32_t launches[] = {QUEUE_LAUNCHES, 1, GRAPH_LAUNCHES};
    const char *lossy = getenv("FAKE_LOSSY");

    now_us += call + 1;
    if (lossy && strtol(lossy, NULL, 10) == operation && call == 1)
        return;
    if (operation <= OPERATION_GRAPH)
        probe->traces[0] += launches[operation];
    else
        probe->traces[call] = trace_of(call);
}

void probe_collect(Probe *probe, Operation operation, int calls, uint32_t traces[MAX_ROUND])
{
    (void)operation, (void)calls;
    memcpy(traces, probe->traces, sizeof probe->traces);
}
