/* Pageable memory, and the CPU back end, where the "device" is a second buffer in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "bandwidth.h"
#include "pattern.h"

enum {
    CHUNK_BYTES = 1 << 18,
    STAGING_BYTES = 1 << 16
};

static void explain_shortage(size_t bytes, char reason[REASON_SIZE])
{
    snprintf(reason, REASON_SIZE, NO_HOST_MEMORY, (double)bytes / 1e6);
}

static void fill(void *memory, size_t bytes, uint64_t seed)
{
#pragma omp parallel for if (bytes > CHUNK_BYTES)
    for (size_t i = 0; i < pattern_words(bytes); i++)
        pattern_write(memory, bytes, seed, i);
}

static uint64_t count_wrong(const void *memory, size_t bytes, uint64_t seed)
{
    uint64_t wrong = 0;

#pragma omp parallel for reduction(+ : wrong) if (bytes > CHUNK_BYTES)
    for (size_t i = 0; i < pattern_words(bytes); i++)
        wrong += !pattern_matches(memory, bytes, seed, i);
    return wrong;
}

Memory pageable_memory(void)
{
    return (Memory){.on_host = true,
                    .try_alloc = host_try_alloc,
                    .explain_shortage = explain_shortage,
                    .release = free,
                    .fill = fill,
                    .poison = host_poison,
                    .corrupt = fault_corrupt,
                    .count_wrong = count_wrong};
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Not restrict, or the compiler would turn the loop into memcpy(). */
CPU_CLONES static void copy_by_loop(char *destination, const char *source, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        destination[i] = source[i];
}

static void copy_on_all_threads(char *destination, const char *source, size_t bytes, bool by_loop)
{
#pragma omp parallel for if (bytes > CHUNK_BYTES)
    for (size_t start = 0; start < bytes; start += CHUNK_BYTES) {
        size_t chunk = smaller(CHUNK_BYTES, bytes - start);

        if (by_loop)
            copy_by_loop(destination + start, source + start, chunk);
        else
            memcpy(destination + start, source + start, chunk);
    }
}

/* As a driver copies pageable memory: by way of a small buffer of its own. */
static void copy_staged(char *destination, const char *source, size_t bytes)
{
    char staging[STAGING_BYTES];

    for (size_t start = 0; start < bytes; start += STAGING_BYTES) {
        size_t chunk = smaller(STAGING_BYTES, bytes - start);

        memcpy(staging, source + start, chunk);
        __asm__ volatile("" : : "r"(staging) : "memory"); /* keeps the two copies apart */
        memcpy(destination + start, staging, chunk);
    }
}

void cpu_copy(void *context, uint64_t repetition)
{
    const Transfer *transfer = context;
    const Route *route = transfer->route;
    const Lane *lanes = transfer->lanes;
    size_t offset = transfer_offset(transfer, repetition), bytes = transfer->bytes;

    if (route->duplex) {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 2; i++)
            memcpy(lanes[i].destination + offset, lanes[i].source + offset, bytes);
    } else if (route_stays_on_device(route)) {
        copy_on_all_threads(lanes->destination + offset, lanes->source + offset, bytes,
                            route->by_kernel);
    } else if (route_is_pageable(route)) {
        copy_staged(lanes->destination + offset, lanes->source + offset, bytes);
    } else {
        memcpy(lanes->destination + offset, lanes->source + offset, bytes);
    }
}
