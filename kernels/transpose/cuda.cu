#include <stdlib.h>

#include "../common/each.cuh"
#include "../common/host.h"
#include "reference.h"

/* Larger destinations are checked where they are, since fetching them would take most of a trial.
 */
constexpr size_t MAX_FETCHED_ELEMENTS = 1 << 22;
constexpr double RESIDENT_BYTES_PER_MULTIPROCESSOR = 256 << 10;

struct WriteSource {
    Job job;

    __device__ void operator()(uint64_t i) const
    {
        job.source[i] = source_element(job.seed, i);
    }
};

struct MatchesReference {
    Job job;

    __device__ bool operator()(uint64_t i) const
    {
        return element_is_right(&job, job.destination, i);
    }
};

static void open_job(Job *job)
{
    job->source = (float *)gpu_alloc(job_elements(job), sizeof(float));
    job->destination = (float *)gpu_alloc(job_elements(job), sizeof(float));
    gpu_for_each(job_elements(job), WriteSource{*job});
    if (job->variant == VARIANT_CUBLAS)
        job->cublas = geam_open();
}

static void run(void *context, uint64_t)
{
    const Job *job = (const Job *)context;

    if (job->variant == VARIANT_CUBLAS)
        geam_launch(job);
    else if (job->variant == VARIANT_TUNED)
        launch_tuned(job);
    else
        launch_classic(job);
    CUDA_CHECK_LAUNCH();
}

static void poison(void *context)
{
    const Job *job = (const Job *)context;

    gpu_poison(job->destination, job_elements(job) * sizeof(float));
}

static uint64_t count_wrong(const Harness *harness, const Job *job)
{
    size_t elements = job_elements(job);

    if (elements > MAX_FETCHED_ELEMENTS) {
        gpu_corrupt(harness, &job->destination[elements - 1], sizeof(float));
        return gpu_count_wrong(elements, MatchesReference{*job});
    }

    float *fetched = (float *)host_alloc(elements, sizeof(float));

    gpu_copy(fetched, job->destination, elements * sizeof(float));

    uint64_t wrong = count_wrong_on_host(harness, job, fetched);

    free(fetched);
    return wrong;
}

static void close_job(Job *job)
{
    if (job->cublas)
        geam_close(job->cublas);
    gpu_free(job->source);
    gpu_free(job->destination);
}

Mover cuda_mover(void)
{
    return Mover{open_job, run, poison, count_wrong, close_job, RESIDENT_BYTES_PER_MULTIPROCESSOR};
}
