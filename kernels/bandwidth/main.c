#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "bandwidth.h"

#define MAX_BYTES (1ULL << 40)

static const Route routes[] = {
    {.name = "host-to-device", .from = PLACE_PINNED, .to = PLACE_DEVICE},
    {.name = "device-to-host", .from = PLACE_DEVICE, .to = PLACE_PINNED},
    {.name = "duplex", .from = PLACE_PINNED, .to = PLACE_DEVICE, .duplex = true},
    {.name = "host-to-device-pageable", .from = PLACE_PAGEABLE, .to = PLACE_DEVICE},
    {.name = "device-to-host-pageable", .from = PLACE_DEVICE, .to = PLACE_PAGEABLE},
    {.name = "device-to-device", .from = PLACE_DEVICE, .to = PLACE_DEVICE},
    {.name = "device-to-device-kernel",
     .from = PLACE_DEVICE,
     .to = PLACE_DEVICE,
     .by_kernel = true},
    {.name = "peer-to-peer", .from = PLACE_DEVICE, .to = PLACE_PEER},
};

/* The runner shows a test one GPU, and names a second that it may also use. */
static void reveal_peer(void)
{
    const char *own = getenv("CUDA_VISIBLE_DEVICES"), *peer = getenv("RUNNER_PEER_DEVICE");
    char both[256];

    if (own && peer && *peer) {
        snprintf(both, sizeof both, "%s,%s", own, peer);
        setenv("CUDA_VISIBLE_DEVICES", both, 1);
    }
}

static void measure_one_size(Transfer *transfer, size_t size)
{
    char reason[REASON_SIZE], note[64];
    Case result;

    if (!transfer_measure(transfer, size, 0, false, &result, reason)) {
        report_no_score(NULL, OUTCOME_SKIPPED, reason);
        return;
    }
    if (route_stays_on_device(transfer->route)) {
        snprintf(note, sizeof note, "that is %.6g GB/s copied", result.value / 2);
        result.note = note;
    }
    report_case(transfer->harness, &result);
}

int main(int argc, char **argv)
{
    const char *variant_names[COUNT_OF(routes) + 1] = {0}, *size_text = "256MiB";
    int variant = 0;
    uint64_t size = 0, sweep_end = 0;

    for (size_t i = 0; i < COUNT_OF(routes); i++)
        variant_names[i] = routes[i].name;

    const Option options[] = {
        {"variant", "Where from and where to. Host memory is pinned unless it says pageable.",
         .choice = &variant, .choices = variant_names},
        {"size", "The bytes of one copy, such as 4096 or 16MiB, or 'sweep'. Default: 256MiB.",
         .text = &size_text},
        {"sweep-end", "The sweep's largest size. Default: 1GiB on CUDA, 256MiB on the CPU.",
         .bytes = &sweep_end, .min = 1024, .max = MAX_BYTES},
        {0},
    };
    const Program program = {.name = "bandwidth",
                             .summary = "Measures copies to, from and within a GPU, in 10^9 bytes "
                                        "a second.",
                             .options = options};
    Harness harness = harness_parse(&program, argc, argv);
    const Route *route = &routes[variant];
    bool sweep = strcasecmp(size_text, "sweep") == 0;

    if (!sweep)
        option_set(&(Option){"size", .bytes = &size, .min = 1 + route->duplex, .max = MAX_BYTES},
                   size_text);
    if (route->to == PLACE_PEER)
        reveal_peer();
    harness_open(&harness);
    report_heading(&harness);

    Transfer transfer = transfer_open(&harness, route);

    if (sweep)
        sweep_sizes(&transfer, sweep_end ? sweep_end : BACKEND_PICK(&harness, 1 << 30, 1 << 28));
    else
        measure_one_size(&transfer, size);
    transfer_close(&transfer);
    return harness_finish(&harness);
}
