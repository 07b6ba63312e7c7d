/* Every frame is uploaded, filtered and downloaded, while its neighbours are at the other stages.
 */
#include <initializer_list>

#include "../common/host.h"
#include "filters.cuh"

/* With two, a frame's first tiles fill the multiprocessors that the last frame's leave idle. */
constexpr int FILTER_STREAMS = 2;
constexpr int EXPAND_THREADS = 128;

struct Slot {
    uint8_t *noisy, *filtered;
    cudaEvent_t arrived, expanded, done, sent;
};

struct Pipeline {
    Clip *clip;
    Variant variant;
    Shape shape;
    float *planes[CLIP_FRAMES];
    Slot slots[CLIP_FRAMES];
    cudaStream_t upload, expand, filters[FILTER_STREAMS], download;
    double operations_per_frame;
};

__global__ void expand(const uint8_t *__restrict__ frame, Shape shape, float *__restrict__ plane)
{
    int column = 4 * (blockIdx.x * EXPAND_THREADS + threadIdx.x), row = blockIdx.y;

    if (column < shape.pitch)
        *(float4 *)&plane[(size_t)row * shape.pitch + column] = make_float4(
            plane_value(frame, shape, column, row), plane_value(frame, shape, column + 1, row),
            plane_value(frame, shape, column + 2, row), plane_value(frame, shape, column + 3, row));
}

static void queue_upload(const Pipeline *pipeline, int frame)
{
    const Slot *slot = &pipeline->slots[frame];
    size_t bytes = pipeline->clip->frame_bytes;
    dim3 blocks(pieces_of(pipeline->shape.pitch / 4, EXPAND_THREADS), pipeline->shape.rows);

    /* The last lap's filters of this frame and its neighbours read the plane. They all precede the
     * download of the frame after it. */
    CUDA_CHECK(cudaStreamWaitEvent(pipeline->upload, pipeline->slots[frame_after(frame, 1)].sent));
    CUDA_CHECK(cudaMemcpyAsync(slot->noisy, pipeline->clip->noisy + frame * bytes, bytes,
                               cudaMemcpyHostToDevice, pipeline->upload));
    CUDA_CHECK(cudaEventRecord(slot->arrived, pipeline->upload));
    CUDA_CHECK(cudaStreamWaitEvent(pipeline->expand, slot->arrived));
    expand<<<blocks, EXPAND_THREADS, 0, pipeline->expand>>>(slot->noisy, pipeline->shape,
                                                            pipeline->planes[frame]);
    CUDA_CHECK_LAUNCH();
    CUDA_CHECK(cudaEventRecord(slot->expanded, pipeline->expand));
}

static void queue_frame(void *context, uint64_t repetition)
{
    Pipeline *pipeline = (Pipeline *)context;
    int frame = repetition % CLIP_FRAMES;
    const Slot *slot = &pipeline->slots[frame];
    size_t bytes = pipeline->clip->frame_bytes;
    cudaStream_t stream = pipeline->filters[frame % FILTER_STREAMS];
    auto queue_filter =
        pipeline->variant == VARIANT_PLAIN ? queue_plain_filter : queue_tuned_filter;

    for (int step = repetition == 0 ? -1 : 1; step <= 1; step++)
        queue_upload(pipeline, frame_after(frame, step));

    CUDA_CHECK(cudaStreamWaitEvent(stream, pipeline->slots[frame_after(frame, 1)].expanded));
    pipeline->operations_per_frame = queue_filter(window_around(pipeline->planes, frame),
                                                  pipeline->shape, slot->filtered, stream);
    CUDA_CHECK(cudaEventRecord(slot->done, stream));

    CUDA_CHECK(cudaStreamWaitEvent(pipeline->download, slot->done));
    CUDA_CHECK(cudaMemcpyAsync(pipeline->clip->filtered + frame * bytes, slot->filtered, bytes,
                               cudaMemcpyDeviceToHost, pipeline->download));
    CUDA_CHECK(cudaEventRecord(slot->sent, pipeline->download));
}

static size_t plane_bytes(Shape shape)
{
    return (size_t)shape.pitch * shape.rows * sizeof(float);
}

static void poison(void *context)
{
    const Pipeline *pipeline = (const Pipeline *)context;
    size_t bytes = pipeline->clip->frame_bytes;

    host_poison(pipeline->clip->filtered, CLIP_FRAMES * bytes);
    for (int frame = 0; frame < CLIP_FRAMES; frame++) {
        gpu_poison(pipeline->slots[frame].noisy, bytes);
        gpu_poison(pipeline->planes[frame], plane_bytes(pipeline->shape));
        gpu_poison(pipeline->slots[frame].filtered, bytes);
    }
}

static void pipeline_open(Pipeline *pipeline)
{
    int least, greatest;

    CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    CUDA_CHECK(cudaStreamCreateWithPriority(&pipeline->expand, cudaStreamDefault, greatest));
    CUDA_CHECK(cudaStreamCreate(&pipeline->upload));
    CUDA_CHECK(cudaStreamCreate(&pipeline->download));
    for (cudaStream_t &stream : pipeline->filters)
        CUDA_CHECK(cudaStreamCreate(&stream));
    for (float *&plane : pipeline->planes)
        plane = (float *)gpu_alloc(plane_bytes(pipeline->shape), 1);
    for (Slot &slot : pipeline->slots) {
        slot.noisy = (uint8_t *)gpu_alloc(pipeline->clip->frame_bytes, 1);
        slot.filtered = (uint8_t *)gpu_alloc(pipeline->clip->frame_bytes, 1);
        for (cudaEvent_t *event : {&slot.arrived, &slot.expanded, &slot.done, &slot.sent})
            CUDA_CHECK(cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    }
}

static void pipeline_close(Pipeline *pipeline)
{
    for (cudaStream_t stream : {pipeline->upload, pipeline->expand, pipeline->download})
        CUDA_CHECK(cudaStreamDestroy(stream));
    for (cudaStream_t stream : pipeline->filters)
        CUDA_CHECK(cudaStreamDestroy(stream));
    for (float *plane : pipeline->planes)
        gpu_free(plane);
    for (Slot &slot : pipeline->slots) {
        gpu_free(slot.noisy);
        gpu_free(slot.filtered);
        for (cudaEvent_t event : {slot.arrived, slot.expanded, slot.done, slot.sent})
            CUDA_CHECK(cudaEventDestroy(event));
    }
}

Measurement measure_on_gpu(const Harness *harness, Clip *clip, Variant variant)
{
    Pipeline pipeline = {};
    Work work = {};
    Measurement measured = {};

    pipeline.clip = clip;
    pipeline.variant = variant;
    pipeline.shape = shape_of(clip);
    pipeline_open(&pipeline);
    work.run = queue_frame;
    work.reset = poison;
    work.context = &pipeline;
    work.multiple = CLIP_FRAMES;
    measured.timing = timing_measure(harness, &work);
    measured.operations_per_frame = pipeline.operations_per_frame;
    pipeline_close(&pipeline);
    return measured;
}
