/* Steps write to a ring of frames, since a frame's positions must last until it is sorted.
 *
 * `plain` has one stream, a texture of floats, a kernel for each job, and sorts float depths.
 * `tuned` has a texture of bytes, makes 24-bit keys as it advects, and gives each frame a stream
 * and a graph: a sort of a million keys cannot fill a large GPU, but several at once can. */
#include <cub/device/device_radix_sort.cuh>
#include <vector>

#include "../common/each.cuh"
#include "smoke.h"

constexpr int PLAIN_FRAMES = 2, TUNED_FRAMES = 4;
constexpr int THREADS = 256;
/* The texture unit places a point to 1/256 of a cell on each axis, and winds differ by up to 2. */
constexpr double WIND_TOLERANCE = 3 * 2.0 / 256;

struct Frame {
    State state;
    uint32_t *keys, *sorted_keys, *order; /* for `plain`, the keys are floats */
    void *scratch;
    cudaStream_t stream;
    cudaEvent_t advected;
    cudaGraphExec_t sort;
};

struct Gpu {
    Smoke *smoke;
    bool tuned;
    cudaArray_t field;
    cudaTextureObject_t texture;
    uint32_t *indices;
    size_t scratch_bytes;
    std::vector<Frame> frames;
};

template <bool WITH_KEYS>
__global__ void advect(State from, State to, uint32_t *keys, uint32_t count, Emitter emitter,
                       cudaTextureObject_t field)
{
    uint32_t i = blockIdx.x * THREADS + threadIdx.x;

    if (i >= count)
        return;

    Vector position = from.positions[i], velocity = from.velocities[i];
    float4 wind = tex3D<float4>(field, position.x, position.y, position.z);

    advance(emitter, i, Vector{wind.x, wind.y, wind.z, 0}, &position, &velocity);
    to.positions[i] = position;
    to.velocities[i] = velocity;
    if (WITH_KEYS)
        keys[i] = fixed_key(position);
}

__global__ void find_depths(const Vector *positions, float *depths, uint32_t count)
{
    uint32_t i = blockIdx.x * THREADS + threadIdx.x;

    if (i < count)
        depths[i] = depth_of(positions[i]);
}

/* With no scratch memory yet, this only finds how much is needed. */
static void queue_sort(Gpu *gpu, const Frame &frame)
{
    int count = gpu->smoke->count;

    if (gpu->tuned)
        CUDA_CHECK(cub::DeviceRadixSort::SortPairs(frame.scratch, gpu->scratch_bytes, frame.keys,
                                                   frame.sorted_keys, gpu->indices, frame.order,
                                                   count, 0, FIXED_KEY_BITS, frame.stream));
    else
        CUDA_CHECK(cub::DeviceRadixSort::SortPairsDescending(
            frame.scratch, gpu->scratch_bytes, (float *)frame.keys, (float *)frame.sorted_keys,
            gpu->indices, frame.order, count));
}

static const Frame &frame_at(const Gpu *gpu, uint64_t step)
{
    return gpu->frames[step % gpu->frames.size()];
}

static void step(void *context, uint64_t repetition)
{
    Gpu *gpu = (Gpu *)context;
    const Frame &from = frame_at(gpu, repetition), &to = frame_at(gpu, repetition + 1);
    uint32_t count = gpu->smoke->count, blocks = (count + THREADS - 1) / THREADS;
    Emitter emitter = gpu->smoke->emitter;

    if (gpu->tuned) {
        CUDA_CHECK(cudaStreamWaitEvent(to.stream, from.advected));
        advect<true><<<blocks, THREADS, 0, to.stream>>>(from.state, to.state, to.keys, count,
                                                        emitter, gpu->texture);
        CUDA_CHECK_LAUNCH();
        CUDA_CHECK(cudaEventRecord(to.advected, to.stream));
        CUDA_CHECK(cudaGraphLaunch(to.sort, to.stream));
    } else {
        advect<false>
            <<<blocks, THREADS>>>(from.state, to.state, NULL, count, emitter, gpu->texture);
        CUDA_CHECK_LAUNCH();
        find_depths<<<blocks, THREADS>>>(to.state.positions, (float *)to.keys, count);
        CUDA_CHECK_LAUNCH();
        queue_sort(gpu, to);
    }
}

static void copy_state(State to, State from, uint32_t count)
{
    gpu_copy(to.positions, from.positions, count * sizeof(Vector));
    gpu_copy(to.velocities, from.velocities, count * sizeof(Vector));
}

static void restart(void *context)
{
    const Gpu *gpu = (const Gpu *)context;
    uint32_t count = gpu->smoke->count;

    for (const Frame &frame : gpu->frames) {
        gpu_poison(frame.state.positions, count * sizeof(Vector));
        gpu_poison(frame.state.velocities, count * sizeof(Vector));
        gpu_poison(frame.order, count * sizeof(uint32_t));
    }
    copy_state(gpu->frames[0].state, gpu->smoke->first, count);
}

template <typename Texel>
static void texture_open(Gpu *gpu, const void *texels, cudaTextureReadMode read_mode)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaMemcpy3DParms copy = {};
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};

    copy.extent = make_cudaExtent(FIELD_SIDE, FIELD_SIDE, FIELD_SIDE);
    CUDA_CHECK(cudaMalloc3DArray(&gpu->field, &format, copy.extent));
    copy.srcPtr =
        make_cudaPitchedPtr((void *)texels, FIELD_SIDE * sizeof(Texel), FIELD_SIDE, FIELD_SIDE);
    copy.dstArray = gpu->field;
    copy.kind = cudaMemcpyHostToDevice;
    CUDA_CHECK(cudaMemcpy3D(&copy));

    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = gpu->field;
    for (cudaTextureAddressMode &mode : sampling.addressMode)
        mode = cudaAddressModeWrap;
    sampling.filterMode = cudaFilterModeLinear;
    sampling.readMode = read_mode;
    sampling.normalizedCoords = true;
    CUDA_CHECK(cudaCreateTextureObject(&gpu->texture, &resource, &sampling, NULL));
}

static void field_open(Gpu *gpu)
{
    if (gpu->tuned) {
        texture_open<char4>(gpu, gpu->smoke->field, cudaReadModeNormalizedFloat);
        return;
    }

    std::vector<Vector> winds(FIELD_CELLS);

    for (size_t i = 0; i < winds.size(); i++)
        winds[i] = wind_vector(gpu->smoke->field[i]);
    texture_open<float4>(gpu, winds.data(), cudaReadModeElementType);
}

static void frame_open(Gpu *gpu, Frame &frame)
{
    size_t count = gpu->smoke->count;
    cudaGraph_t graph;

    frame.state.positions = (Vector *)gpu_alloc(count, sizeof(Vector));
    frame.state.velocities = (Vector *)gpu_alloc(count, sizeof(Vector));
    for (uint32_t **column : {&frame.keys, &frame.sorted_keys, &frame.order})
        *column = (uint32_t *)gpu_alloc(count, sizeof(uint32_t));
    queue_sort(gpu, frame);
    frame.scratch = gpu_alloc(gpu->scratch_bytes, 1);
    if (!gpu->tuned)
        return;

    CUDA_CHECK(cudaStreamCreate(&frame.stream));
    CUDA_CHECK(cudaEventCreateWithFlags(&frame.advected, cudaEventDisableTiming));
    CUDA_CHECK(cudaStreamBeginCapture(frame.stream, cudaStreamCaptureModeGlobal));
    queue_sort(gpu, frame);
    CUDA_CHECK(cudaStreamEndCapture(frame.stream, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&frame.sort, graph, 0));
    CUDA_CHECK(cudaGraphDestroy(graph));
}

static void frame_close(const Gpu *gpu, const Frame &frame)
{
    gpu_free(frame.state.positions);
    gpu_free(frame.state.velocities);
    for (uint32_t *column : {frame.keys, frame.sorted_keys, frame.order})
        gpu_free(column);
    gpu_free(frame.scratch);
    if (gpu->tuned) {
        CUDA_CHECK(cudaGraphExecDestroy(frame.sort));
        CUDA_CHECK(cudaEventDestroy(frame.advected));
        CUDA_CHECK(cudaStreamDestroy(frame.stream));
    }
}

struct Numbering {
    uint32_t *indices;

    __device__ void operator()(uint64_t i) const
    {
        indices[i] = i;
    }
};

/* Read plus written. The field is left out: it stays in the cache. CUB reads the keys once to count
 * them, then moves keys and indices in a pass for each 8 bits. */
static double bytes_per_particle(bool tuned)
{
    double key = sizeof(uint32_t), passes = (tuned ? FIXED_KEY_BITS : FLOAT_KEY_BITS) / 8;
    double advection = 4 * sizeof(Vector), keying = tuned ? key : sizeof(Vector) + key;

    return advection + keying + key + passes * 4 * key;
}

Measurement measure_on_gpu(Smoke *smoke)
{
    Gpu gpu = {};
    Work work = {};
    Measurement measured = {};

    gpu.smoke = smoke;
    gpu.tuned = smoke->variant == VARIANT_TUNED;
    gpu.indices = (uint32_t *)gpu_alloc(smoke->count, sizeof(uint32_t));
    gpu_for_each(smoke->count, Numbering{gpu.indices});
    field_open(&gpu);
    gpu.frames.resize(gpu.tuned ? TUNED_FRAMES : PLAIN_FRAMES);
    for (Frame &frame : gpu.frames)
        frame_open(&gpu, frame);
    restart(&gpu);

    work.run = step;
    work.reset = restart;
    work.context = &gpu;
    work.multiple = gpu.frames.size();
    measured.timing = timing_measure(smoke->harness, &work);
    measured.bytes_per_particle = bytes_per_particle(gpu.tuned);
    /* One step's, not the ring's: each pass of a sort reuses what the last one wrote. */
    measured.working_set_bytes =
        smoke->count * (4 * sizeof(Vector) + 4 * sizeof(uint32_t)) + gpu.scratch_bytes;
    measured.wind_tolerance = WIND_TOLERANCE;

    uint64_t steps = measured.timing.repetitions;

    copy_state(smoke->before, frame_at(&gpu, steps - 1).state, smoke->count);
    copy_state(smoke->last, frame_at(&gpu, steps).state, smoke->count);
    gpu_copy(smoke->order, frame_at(&gpu, steps).order, smoke->count * sizeof(uint32_t));

    for (const Frame &frame : gpu.frames)
        frame_close(&gpu, frame);
    CUDA_CHECK(cudaDestroyTextureObject(gpu.texture));
    CUDA_CHECK(cudaFreeArray(gpu.field));
    gpu_free(gpu.indices);
    return measured;
}
