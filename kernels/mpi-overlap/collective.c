#include "collective.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../common/host.h"
#include "../common/random.h"
#include "../common/timing.h"

#define TEST_DELAY_S 0.005

enum {
    ROOT = 0
};

/* A whole number, so that sums are exact in any order, and not 0. */
static double element(uint64_t seed, int sender, size_t index)
{
    return (double)(1 + (random_bits(random_bits(seed, sender), index) >> 44));
}

static double expected_element(const Collective *collective, uint64_t seed, int rank, int ranks,
                               size_t index)
{
    size_t count = collective->count;
    double sum = 0;

    switch (collective->operation) {
    case OPERATION_BCAST:
        return element(seed, ROOT, index);
    case OPERATION_ALLREDUCE:
        for (int sender = 0; sender < ranks; sender++)
            sum += element(seed, sender, index);
        return sum;
    case OPERATION_ALLTOALL:
        return element(seed, (int)(index / count), rank * count + index % count);
    case OPERATION_ALLGATHER:
        return element(seed, (int)(index / count), index % count);
    default:
        return element(seed, rank, index);
    }
}

Collective *collective_new(Operation operation, size_t message_bytes, uint64_t seed)
{
    Collective *collective = host_alloc(1, sizeof *collective);
    size_t count = operation_has_size(operation) ? message_bytes / sizeof(double) : 1;
    int rank, ranks;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    bool from_each = operation == OPERATION_ALLTOALL || operation == OPERATION_ALLGATHER;
    size_t sent_count = operation == OPERATION_ALLTOALL ? count * ranks : count;
    size_t received_count = from_each ? count * ranks : count;

    *collective = (Collective){.operation = operation,
                               .count = (int)count,
                               .received_count = received_count,
                               .sent = host_alloc(sent_count, sizeof(double)),
                               .received = host_alloc(received_count, sizeof(double)),
                               .expected = host_alloc(received_count, sizeof(double)),
                               .is_source = operation == OPERATION_BCAST && rank == ROOT,
                               .request = MPI_REQUEST_NULL};
    for (size_t i = 0; i < sent_count; i++)
        collective->sent[i] = element(seed, rank, i);
    for (size_t i = 0; i < received_count; i++)
        collective->expected[i] = expected_element(collective, seed, rank, ranks, i);
    return collective;
}

void collective_free(Collective *collective)
{
    free(collective->sent);
    free(collective->received);
    free(collective->expected);
    free(collective);
}

void collective_poison(Collective *collective)
{
    size_t bytes = collective->received_count * sizeof(double);

    if (collective->is_source)
        memcpy(collective->received, collective->sent, bytes);
    else
        host_poison(collective->received, bytes);
}

uint64_t collective_count_wrong(const Harness *harness, Collective *collective)
{
    uint64_t wrong = 0;

    if (collective->operation == OPERATION_BARRIER)
        return 0;
    fault_corrupt(harness, &collective->received[collective->received_count - 1], sizeof(double));
    for (size_t i = 0; i < collective->received_count; i++)
        wrong += collective->received[i] != collective->expected[i];
    return wrong;
}

static void *deliver_when_due(void *context)
{
    Collective *collective = context;
    time_t whole_s = (time_t)collective->due_s;
    struct timespec due = {whole_s, (long)(1e9 * (collective->due_s - (double)whole_s))};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
        continue;
    collective->received[0] = collective->sent[0];
    collective->delivered = true;
    return NULL;
}

static void start_test(Collective *collective, bool in_background)
{
    int error = 0;

    collective->due_s = timing_now_s() + TEST_DELAY_S;
    collective->delivered = false;
    if (in_background)
        error = pthread_create(&collective->courier, NULL, deliver_when_due, collective);
    else
        deliver_when_due(collective);
    if (error)
        harness_fail("cannot start a thread: %s", strerror(error));
}

void collective_run_blocking(Collective *collective)
{
    double *sent = collective->sent, *received = collective->received;
    int count = collective->count;

    switch (collective->operation) {
    case OPERATION_BCAST:
        MPI_Bcast(received, count, MPI_DOUBLE, ROOT, MPI_COMM_WORLD);
        break;
    case OPERATION_ALLREDUCE:
        MPI_Allreduce(sent, received, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        break;
    case OPERATION_ALLTOALL:
        MPI_Alltoall(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, MPI_COMM_WORLD);
        break;
    case OPERATION_ALLGATHER:
        MPI_Allgather(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, MPI_COMM_WORLD);
        break;
    case OPERATION_BARRIER:
        MPI_Barrier(MPI_COMM_WORLD);
        break;
    default:
        start_test(collective, false);
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot pair calls across functions. */
void collective_start(Collective *collective)
{
    double *sent = collective->sent, *received = collective->received;
    int count = collective->count;
    MPI_Request *request = &collective->request;

    switch (collective->operation) {
    case OPERATION_BCAST:
        MPI_Ibcast(received, count, MPI_DOUBLE, ROOT, MPI_COMM_WORLD, request);
        break;
    case OPERATION_ALLREDUCE:
        MPI_Iallreduce(sent, received, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, request);
        break;
    case OPERATION_ALLTOALL:
        MPI_Ialltoall(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, MPI_COMM_WORLD,
                      request);
        break;
    case OPERATION_ALLGATHER:
        MPI_Iallgather(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, MPI_COMM_WORLD,
                       request);
        break;
    case OPERATION_BARRIER:
        MPI_Ibarrier(MPI_COMM_WORLD, request);
        break;
    default:
        start_test(collective, collective->operation == OPERATION_TEST_BACKGROUND);
    }
}

bool collective_test(Collective *collective)
{
    int complete;

    if (collective->operation > OPERATION_BARRIER)
        return collective->delivered;
    MPI_Test(&collective->request, &complete, MPI_STATUS_IGNORE);
    return complete;
}

void collective_wait(Collective *collective)
{
    if (collective->operation == OPERATION_TEST_BACKGROUND)
        pthread_join(collective->courier, NULL);
    else if (collective->operation != OPERATION_TEST_FOREGROUND)
        MPI_Wait(&collective->request, MPI_STATUS_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
