/* Times the detection of obstacles in LiDAR frames, from host points to host boxes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "../common/report.h"
#include "frames.h"
#include "verify.h"

#define BUILT_IN "streets"

enum {
    MOST_STREET_FRAMES = 8,
    STREET_POINTS_IN_ALL = 250000,
    /* Up to here a frame takes a GPU about as long as its chain of launches does. */
    LAUNCH_BOUND_POINTS = 50000
};

typedef struct {
    const Detector *detector;
    void *context;
    Recording recording;
    uint32_t largest;      /* frame */
    Detection *detections; /* for each frame; their arrays hold only the latest frame's */
    uint64_t changed;      /* frames whose counts differed from the pass before */
    Timing timing;
} Job;

static bool same_counts(Detection a, Detection b)
{
    return a.cluster_count == b.cluster_count && a.cloud_count == b.cloud_count;
}

/* Timed by the host's clock alone, since the host waits for each frame. */
static void detect_frame(Job *job, uint32_t frame)
{
    const Detection before = job->detections[frame];
    const double start_s = timing_now_s();

    job->detections[frame] = job->detector->detect(job->context, job->recording.frames[frame]);
    job->timing.host_s += timing_now_s() - start_s;
    job->timing.seconds = job->timing.host_s;
    job->timing.repetitions++;
    job->changed += before.cloud && !same_counts(before, job->detections[frame]);
}

/* Restarts the timing, and makes at least one pass over the frames. */
static void detect_for(Job *job, double seconds)
{
    job->timing = (Timing){0};
    do {
        for (uint32_t frame = 0; frame < job->recording.count; frame++)
            detect_frame(job, frame);
    } while (job->timing.seconds < seconds);
}

/* The last timed pass. Each frame overwrites the one before, so it stops the clock to check each.
 * The other passes are held to the same counts of clusters and points. */
static Verdict detect_and_verify(const Harness *harness, Job *job, FILE *output)
{
    Verdict worst = {0};

    for (uint32_t frame = 0; frame < job->recording.count; frame++) {
        Detection *detection = &job->detections[frame];
        const uint32_t points = job->recording.frames[frame].count;

        host_poison(detection->cloud, points * sizeof(Point));
        host_poison(detection->clusters, most_clusters(points) * sizeof(Cluster));
        if (!fault_drops_work(harness))
            detect_frame(job, frame);
        fault_corrupt(harness, &detection->cloud[detection->cloud_count / 2].x, sizeof(float));

        const Verdict verdict = verify_detection(job->recording.frames[frame], detection);

        if (!verdict.passed)
            return verdict;
        if (verdict.error >= worst.error)
            worst = verdict;
        if (output)
            detection_write(detection, output);
    }
    return verify_both(worst, verify_exact("frames that changed between passes", job->changed));
}

static Recording open_input(const Harness *harness, const char *path, uint32_t street_points)
{
    char error[REASON_SIZE / 2];
    Recording recording;

    if (strcmp(path, BUILT_IN) == 0) {
        uint32_t frames = (STREET_POINTS_IN_ALL - 1) / street_points + 1;

        frames = frames < MOST_STREET_FRAMES ? frames : MOST_STREET_FRAMES;
        return recording_of_streets(harness->seed, frames, street_points);
    }
    if (!recording_load(path, &recording, error, sizeof error))
        harness_reject("%s: %s", path, error);
    return recording;
}

static void measure(Harness *harness, Job *job, FILE *output)
{
    size_t bytes;

    for (uint32_t frame = 0; frame < job->recording.count; frame++) {
        job->detections[frame] = (Detection){0};
        if (job->recording.frames[frame].count > job->largest)
            job->largest = job->recording.frames[frame].count;
    }
    job->context = job->detector->open(job->largest, &bytes);
    detect_for(job, harness->min_time_s / 2); /* the warm-up */
    detect_for(job, harness->min_time_s);

    const Verdict verdict = detect_and_verify(harness, job, output);
    const Timing timing = job->timing;
    const char *gpu_bound = job->largest <= LAUNCH_BOUND_POINTS ? "launch" : "transfer";
    char note[64];

    snprintf(note, sizeof note, "%.4g ms a frame",
             1000 * timing.seconds / (double)timing.repetitions);
    report_case(harness, &(Case){
                             .value = 60 * (double)timing.repetitions / timing.seconds,
                             .scale = "Frames Per Minute",
                             .verdict = verdict,
                             .timing = timing,
                             .bound = harness->backend == BACKEND_CUDA ? gpu_bound : "memory",
                             .working_set_bytes = (double)bytes,
                             .note = note,
                         });
    job->detector->close(job->context);
}

int main(int argc, char **argv)
{
    uint64_t size = 10000;
    const char *input_path = BUILT_IN, *output_path = NULL;
    const Option options[] = {
        {"size", "The points in each frame of the built-in street scene. Default: 10000.",
         .count = &size, .min = 1000, .max = MAX_FRAME_POINTS},
        {"input", "A file of frames in DAPHNE's format. Default: " BUILT_IN ", the built-in scene.",
         .text = &input_path},
        {"output", "Write the clusters, boxes and centroids to this file, in DAPHNE's format.",
         .text = &output_path},
        {0},
    };
    const Program program = {
        .name = "euclidean-cluster",
        .summary = "Finds the obstacles in LiDAR frames, and fits a box to each.",
        .options = options,
    };
    Harness harness = harness_start(&program, argc, argv);
    Job job = {
        .detector = BACKEND_PICK(&harness, &gpu_detector, &cpu_detector),
        .recording = open_input(&harness, input_path, size),
    };
    FILE *output = output_path ? fopen(output_path, "wb") : NULL;

    if (output_path && !output)
        harness_fail("cannot write %s: %s", output_path, strerror(errno));
    job.detections = host_alloc(job.recording.count, sizeof(Detection));
    measure(&harness, &job, output);
    if (output && (ferror(output) | fclose(output)))
        harness_fail("cannot write %s: %s", output_path, strerror(errno));
    free(job.detections);
    recording_free(&job.recording);
    return harness_finish(&harness);
}
