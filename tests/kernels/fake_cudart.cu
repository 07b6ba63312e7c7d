/* Stands in for the CUDA runtime, through the linker's --wrap, to test how kernels meet its errors.
 * Device memory is host memory and launches do nothing, so only the copies are real.
 *
 * FAKE_START_ERROR, FAKE_LAUNCH_ERROR   what the first call, and every launch, returns
 * FAKE_PINNED_LIMIT                     the bytes that can be pinned at once
 * FAKE_PEER_ACCESS                      whether two visible GPUs reach each other
 * FAKE_GPU_NODE                         the GPU's NUMA node; a move to any node is only printed */
#include <cuda_runtime_api.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAKE(name) extern "C" cudaError_t __wrap_##name
#define SUCCEED(name, ...)                                                                         \
    FAKE(name)(__VA_ARGS__)                                                                        \
    {                                                                                              \
        return cudaSuccess;                                                                        \
    }

static size_t pinned_bytes;

static size_t setting(const char *name, size_t otherwise)
{
    return getenv(name) ? strtoull(getenv(name), NULL, 10) : otherwise;
}

extern "C" int __wrap_host_node_of_pci_device(const char *)
{
    return (int)setting("FAKE_GPU_NODE", ~(size_t)0);
}

extern "C" bool __wrap_host_move_to_node(int node)
{
    return printf("moved to node %d\n", node) > 0;
}

FAKE(cudaGetDeviceCount)(int *count)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");

    *count = visible && strchr(visible, ',') ? 2 : 1;
    return (cudaError_t)setting("FAKE_START_ERROR", cudaSuccess);
}

FAKE(cudaGetLastError)(void)
{
    return (cudaError_t)setting("FAKE_LAUNCH_ERROR", cudaSuccess);
}

FAKE(cudaGetDeviceProperties)(cudaDeviceProp *properties, int)
{
    *properties = {};
    strcpy(properties->name, "Fake GPU");
    for (int i = 0; i < 16; i++)
        properties->uuid.bytes[i] = (char)(0x11 * i);
    properties->l2CacheSize = 1 << 20;
    return cudaSuccess;
}

/* CUDA 12's name for it. */
FAKE(cudaGetDeviceProperties_v2)(cudaDeviceProp *properties, int device)
{
    return __wrap_cudaGetDeviceProperties(properties, device);
}

FAKE(cudaDeviceCanAccessPeer)(int *reachable, int, int)
{
    *reachable = (int)setting("FAKE_PEER_ACCESS", 1);
    return cudaSuccess;
}

FAKE(cudaMalloc)(void **memory, size_t bytes)
{
    *memory = calloc(bytes, 1);
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

FAKE(cudaFree)(void *memory)
{
    free(memory);
    return cudaSuccess;
}

FAKE(cudaHostAlloc)(void **memory, size_t bytes, unsigned)
{
    if (pinned_bytes + bytes > setting("FAKE_PINNED_LIMIT", ~(size_t)0))
        return cudaErrorMemoryAllocation;
    *memory = malloc(bytes);
    pinned_bytes += malloc_usable_size(*memory);
    return cudaSuccess;
}

FAKE(cudaFreeHost)(void *memory)
{
    pinned_bytes -= malloc_usable_size(memory);
    free(memory);
    return cudaSuccess;
}

FAKE(cudaMemset)(void *memory, int byte, size_t bytes)
{
    memset(memory, byte, bytes);
    return cudaSuccess;
}

FAKE(cudaMemcpy)(void *destination, const void *source, size_t bytes, cudaMemcpyKind)
{
    memcpy(destination, source, bytes);
    return cudaSuccess;
}

FAKE(cudaMemcpyAsync)(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t)
{
    return __wrap_cudaMemcpy(to, from, bytes, kind);
}

FAKE(cudaEventElapsedTime)(float *milliseconds, cudaEvent_t, cudaEvent_t)
{
    *milliseconds = 1;
    return cudaSuccess;
}

SUCCEED(cudaSetDevice, int)
SUCCEED(cudaDeviceEnablePeerAccess, int, unsigned)
SUCCEED(cudaDeviceSynchronize, void)
SUCCEED(cudaEventCreate, cudaEvent_t *)
SUCCEED(cudaEventRecord, cudaEvent_t, cudaStream_t)
SUCCEED(cudaEventDestroy, cudaEvent_t)
SUCCEED(cudaStreamCreate, cudaStream_t *)
SUCCEED(cudaStreamSynchronize, cudaStream_t)
SUCCEED(cudaStreamDestroy, cudaStream_t)
