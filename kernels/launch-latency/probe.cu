#include "probe.h"

#include <stdlib.h>
#include <string.h>

#include "../common/gpu.h"
#include "../common/host.h"
#include "../common/timing.h"

constexpr size_t WORD = sizeof(uint32_t), BLOCK_WORDS = BLOCK_BYTES / WORD;

struct Probe {
    cudaStream_t stream;
    cudaGraphExec_t graph;
    uint32_t *on_device, *pinned; /* MAX_ROUND words each */
    uint32_t *blocks[MAX_ROUND];
};

/* As near to empty as a kernel can be and still show that it ran. */
__global__ void count_launch(uint32_t *launches)
{
    atomicAdd(launches, 1);
}

static void queue_launches(const Probe *probe, int count)
{
    for (int i = 0; i < count; i++) {
        count_launch<<<1, 1, 0, probe->stream>>>(probe->on_device);
        CUDA_CHECK_LAUNCH();
    }
}

Probe *probe_new(void)
{
    Probe *probe = (Probe *)host_alloc(1, sizeof *probe);
    cudaGraph_t graph;

    probe->on_device = (uint32_t *)gpu_alloc(MAX_ROUND, WORD);
    probe->pinned = (uint32_t *)gpu_alloc_pinned(MAX_ROUND, WORD);
    CUDA_CHECK(cudaStreamCreateWithFlags(&probe->stream, cudaStreamNonBlocking));
    CUDA_CHECK(cudaStreamBeginCapture(probe->stream, cudaStreamCaptureModeGlobal));
    queue_launches(probe, GRAPH_LAUNCHES);
    CUDA_CHECK(cudaStreamEndCapture(probe->stream, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&probe->graph, graph, 0));
    CUDA_CHECK(cudaGraphDestroy(graph));
    return probe;
}

void probe_free(Probe *probe)
{
    CUDA_CHECK(cudaGraphExecDestroy(probe->graph));
    CUDA_CHECK(cudaStreamDestroy(probe->stream));
    gpu_free(probe->on_device);
    gpu_free_pinned(probe->pinned);
    free(probe);
}

void probe_prepare(Probe *probe, Operation operation, int calls)
{
    memset(probe->pinned, 0, MAX_ROUND * WORD);
    memset(probe->blocks, 0, sizeof probe->blocks);
    CUDA_CHECK(cudaMemset(probe->on_device, 0, MAX_ROUND * WORD));
    for (int call = 0; call < calls; call++) {
        if (operation == OPERATION_COPY_IN || operation == OPERATION_COPY_OUT)
            probe->pinned[call] = trace_of(call);
        if (operation == OPERATION_FREE)
            probe->blocks[call] = (uint32_t *)gpu_alloc(BLOCK_WORDS, WORD);
    }
    if (operation == OPERATION_COPY_OUT) {
        gpu_copy(probe->on_device, probe->pinned, calls * WORD);
        memset(probe->pinned, 0, calls * WORD);
    }
    CUDA_CHECK(cudaDeviceSynchronize());
}

void probe_call(Probe *probe, Operation operation, int call)
{
    switch (operation) {
    case OPERATION_QUEUED:
        queue_launches(probe, QUEUE_LAUNCHES);
        break;
    case OPERATION_SYNCHRONISED:
        queue_launches(probe, 1);
        break;
    case OPERATION_GRAPH:
        CUDA_CHECK(cudaGraphLaunch(probe->graph, probe->stream));
        break;
    case OPERATION_COPY_IN:
        CUDA_CHECK(cudaMemcpyAsync(probe->on_device + call, probe->pinned + call, WORD,
                                   cudaMemcpyHostToDevice, probe->stream));
        break;
    case OPERATION_COPY_OUT:
        CUDA_CHECK(cudaMemcpyAsync(probe->pinned + call, probe->on_device + call, WORD,
                                   cudaMemcpyDeviceToHost, probe->stream));
        break;
    case OPERATION_ALLOCATE:
        probe->blocks[call] = (uint32_t *)gpu_alloc(BLOCK_WORDS, WORD);
        return;
    default:
        gpu_free(probe->blocks[call]);
        return;
    }
    CUDA_CHECK(cudaStreamSynchronize(probe->stream));
}

static bool is_allocated(const void *block)
{
    cudaPointerAttributes attributes;

    if (!block)
        return false;
    CUDA_CHECK(cudaPointerGetAttributes(&attributes, block));
    return attributes.type == cudaMemoryTypeDevice;
}

/* Traces pass through the last word of each block, all written before any is read. */
static void collect_allocated(const Probe *probe, int calls, uint32_t *traces)
{
    for (int call = 0; call < calls && probe->blocks[call]; call++) {
        uint32_t trace = trace_of(call);

        gpu_copy(probe->blocks[call] + BLOCK_WORDS - 1, &trace, WORD);
    }
    for (int call = 0; call < calls && probe->blocks[call]; call++) {
        gpu_copy(&traces[call], probe->blocks[call] + BLOCK_WORDS - 1, WORD);
        gpu_free(probe->blocks[call]);
    }
}

static void collect_freed(const Probe *probe, int calls, uint32_t *traces)
{
    for (int call = 0; call < calls; call++) {
        if (is_allocated(probe->blocks[call]))
            gpu_free(probe->blocks[call]);
        else
            traces[call] = trace_of(call);
    }
}

void probe_collect(Probe *probe, Operation operation, int calls, uint32_t traces[MAX_ROUND])
{
    memset(traces, 0, MAX_ROUND * WORD);
    if (operation == OPERATION_ALLOCATE)
        collect_allocated(probe, calls, traces);
    else if (operation == OPERATION_FREE)
        collect_freed(probe, calls, traces);
    else if (operation == OPERATION_COPY_OUT)
        memcpy(traces, probe->pinned, calls * WORD);
    else
        gpu_copy(traces, probe->on_device, calls * WORD);
}

double context_renew(void)
{
    CUDA_CHECK(cudaDeviceReset());

    double start_s = timing_now_s();

    CUDA_CHECK(cudaSetDevice(0));
    CUDA_CHECK(cudaFree(NULL));
    return timing_now_s() - start_s;
}
