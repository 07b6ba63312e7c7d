#include <stdio.h>

#include "../common/each.cuh"
#include "bandwidth.h"
#include "pattern.h"

constexpr int OWN_DEVICE = 0, PEER_DEVICE = 1;
constexpr unsigned COPY_THREADS = 256;

struct WritePattern {
    void *memory;
    size_t bytes;
    uint64_t seed;

    __device__ void operator()(uint64_t i) const
    {
        pattern_write(memory, bytes, seed, i);
    }
};

struct MatchesPattern {
    const void *memory;
    size_t bytes;
    uint64_t seed;

    __device__ bool operator()(uint64_t i) const
    {
        return pattern_matches(memory, bytes, seed, i);
    }
};

static void fill(void *memory, size_t bytes, uint64_t seed)
{
    gpu_for_each(pattern_words(bytes), WritePattern{memory, bytes, seed});
}

static uint64_t count_wrong(const void *memory, size_t bytes, uint64_t seed)
{
    return gpu_count_wrong(pattern_words(bytes), MatchesPattern{memory, bytes, seed});
}

static void explain_device_shortage(size_t bytes, char reason[REASON_SIZE])
{
    snprintf(reason, REASON_SIZE, NO_DEVICE_MEMORY, bytes / 1e6);
}

static void explain_pinned_shortage(size_t bytes, char reason[REASON_SIZE])
{
    snprintf(reason, REASON_SIZE, NO_PINNED_MEMORY, bytes / 1e6);
}

static void *try_alloc_on_peer(size_t bytes)
{
    CUDA_CHECK(cudaSetDevice(PEER_DEVICE));

    void *memory = gpu_try_alloc(bytes);

    CUDA_CHECK(cudaSetDevice(OWN_DEVICE));
    return memory;
}

static void poison_on_peer(void *memory, size_t bytes)
{
    CUDA_CHECK(cudaSetDevice(PEER_DEVICE));
    gpu_poison(memory, bytes);
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaSetDevice(OWN_DEVICE));
}

static Memory memory_at(Place place)
{
    Memory memory = pageable_memory();

    if (place == PLACE_PINNED) {
        memory.try_alloc = gpu_try_alloc_pinned;
        memory.explain_shortage = explain_pinned_shortage;
        memory.release = gpu_free_pinned;
    } else if (place != PLACE_PAGEABLE) {
        memory.on_host = false;
        memory.try_alloc = place == PLACE_PEER ? try_alloc_on_peer : gpu_try_alloc;
        memory.explain_shortage = explain_device_shortage;
        memory.release = gpu_free;
        memory.fill = fill;
        memory.poison = place == PLACE_PEER ? poison_on_peer : gpu_poison;
        memory.corrupt = gpu_corrupt;
        memory.count_wrong = count_wrong;
    }
    return memory;
}

static void connect_peer(void)
{
    int devices, reachable;

    CUDA_CHECK(cudaGetDeviceCount(&devices));
    if (devices < 2)
        harness_skip("peer-to-peer needs two GPUs, and only one is available");
    CUDA_CHECK(cudaDeviceCanAccessPeer(&reachable, OWN_DEVICE, PEER_DEVICE));
    if (!reachable)
        harness_skip("the two GPUs cannot reach each other's memory directly");
    CUDA_CHECK(cudaDeviceEnablePeerAccess(PEER_DEVICE, 0));
}

void cuda_open(Transfer *transfer)
{
    const Route *route = transfer->route;

    if (route->to == PLACE_PEER)
        connect_peer();
    for (int i = 0; i < transfer_lanes(transfer); i++) {
        Lane *lane = &transfer->lanes[i];
        cudaStream_t stream;

        CUDA_CHECK(cudaStreamCreate(&stream));
        lane->stream = stream;
        lane->from = memory_at(i == 0 ? route->from : route->to);
        lane->to = memory_at(i == 0 ? route->to : route->from);
    }
}

void cuda_close(Transfer *transfer)
{
    for (int i = 0; i < transfer_lanes(transfer); i++)
        CUDA_CHECK(cudaStreamDestroy((cudaStream_t)transfer->lanes[i].stream));
}

/* Sixteen bytes a thread. The one after the last whole piece copies what is left. */
__global__ void copy_pieces(char *__restrict__ destination, const char *__restrict__ source,
                            size_t bytes)
{
    size_t i = (size_t)blockIdx.x * COPY_THREADS + threadIdx.x, pieces = bytes / sizeof(uint4);

    if (i < pieces)
        ((uint4 *)destination)[i] = ((const uint4 *)source)[i];
    else if (i == pieces)
        for (size_t at = pieces * sizeof(uint4); at < bytes; at++)
            destination[at] = source[at];
}

void cuda_copy(void *context, uint64_t repetition)
{
    const Transfer *transfer = (const Transfer *)context;
    size_t offset = transfer_offset(transfer, repetition), bytes = transfer->bytes;

    for (int i = 0; i < transfer_lanes(transfer); i++) {
        const Lane *lane = &transfer->lanes[i];
        char *destination = lane->destination + offset, *source = lane->source + offset;
        cudaStream_t stream = (cudaStream_t)lane->stream;

        if (transfer->route->by_kernel) {
            unsigned blocks = bytes / sizeof(uint4) / COPY_THREADS + 1;

            copy_pieces<<<blocks, COPY_THREADS, 0, stream>>>(destination, source, bytes);
            CUDA_CHECK_LAUNCH();
        } else {
            CUDA_CHECK(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream));
        }
    }
}
