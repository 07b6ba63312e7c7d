/* `aos` and `soa`, which keep denormals, and the host's side of all five classic variants. */
#include "../common/gpu.h"
#include "classic.cuh"

struct Record {
    float3 position, velocity;
};

__global__ void kick_aos(float *values, int count, int first, int end)
{
    Record *records = (Record *)values;
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    float3 force = {0, 0, 0};

    if (i >= count)
        return;
    for (int j = first; j < end; j++)
        add_pull(force, records[i].position, records[j].position);
    accelerate(records[i].velocity, force);
}

__global__ void kick_soa(float *values, int count, int first, int end)
{
    kick_from_arrays(values, count, first, end);
}

struct Classic {
    ClassicKernel kernel;
    float *values;
    int count;
    int sources_per_launch;
};

static void launch(const Classic *classic, int first, int end)
{
    int blocks = (classic->count + BLOCK_THREADS - 1) / BLOCK_THREADS;

    classic->kernel<<<blocks, BLOCK_THREADS>>>(classic->values, classic->count, first, end);
    CUDA_CHECK_LAUNCH();
}

static void probe(void *context, uint64_t sources)
{
    launch((const Classic *)context, 0, (int)sources);
}

static void kick(void *context, Bodies *bodies)
{
    const Classic *classic = (const Classic *)context;

    CUDA_CHECK(cudaMemcpy(classic->values, bodies->values, bodies->bytes, cudaMemcpyHostToDevice));
    for (int first = 0; first < classic->count; first += classic->sources_per_launch) {
        launch(classic, first, min(first + classic->sources_per_launch, classic->count));
        /* Windows counts a batch of queued launches as one against its watchdog. */
        CUDA_CHECK(cudaStreamSynchronize(0));
    }
    CUDA_CHECK(cudaMemcpy(bodies->values, classic->values, bodies->bytes, cudaMemcpyDeviceToHost));
}

Measurement measure_classic_on_gpu(Simulation *simulation)
{
    const Bodies *before = &simulation->before;
    Classic classic = {};
    Measurement measured = {};

    classic.kernel = simulation->variant == VARIANT_AOS   ? kick_aos
                     : simulation->variant == VARIANT_SOA ? kick_soa
                                                          : flushed_kernel(simulation->variant);
    classic.count = before->count;
    classic.values = (float *)gpu_alloc(before->bytes, 1);
    gpu_copy(classic.values, before->values, before->bytes);
    classic.sources_per_launch = (int)timing_units_per_launch(simulation->harness, classic.count,
                                                              BLOCK_THREADS, probe, &classic);

    measured.timing = time_host_steps(simulation, kick, &classic);
    measured.operations_per_step = OPERATIONS_ONE_WAY * classic.count * classic.count;
    gpu_free(classic.values);
    return measured;
}
