/* The operations whose overlap is measured, with their buffers. MPI's default handler ends the job
 * when a call fails, so no file here looks at MPI's return codes. */
#ifndef KERNELS_MPI_OVERLAP_COLLECTIVE_H
#define KERNELS_MPI_OVERLAP_COLLECTIVE_H

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>

#include "../common/harness.h"

typedef enum {
    OPERATION_BCAST,
    OPERATION_ALLREDUCE,
    OPERATION_ALLTOALL,
    OPERATION_ALLGATHER,
    OPERATION_BARRIER,
    /* Two operations with known answers. Both wait a fixed time, then deliver a message to their
     * own rank: one in a thread, the other inside the call that starts it. */
    OPERATION_TEST_BACKGROUND,
    OPERATION_TEST_FOREGROUND
} Operation;

typedef struct {
    Operation operation;
    int count; /* the doubles in one rank's message to another */
    size_t received_count;
    double *sent, *received, *expected;
    bool is_source; /* of a broadcast */
    MPI_Request request;

    pthread_t courier;
    double due_s;
    atomic_bool delivered;
} Collective;

static inline bool operation_has_size(Operation operation)
{
    return operation < OPERATION_BARRIER;
}

/* Release it with collective_free(). */
Collective *collective_new(Operation operation, size_t message_bytes, uint64_t seed);
void collective_free(Collective *collective);

/* Call the first before each operation. The second then counts the wrong elements. */
void collective_poison(Collective *collective);
uint64_t collective_count_wrong(const Harness *harness, Collective *collective);

void collective_run_blocking(Collective *collective);
void collective_start(Collective *collective);
/* Lets it progress, and says whether it is complete. It must be waited for all the same. */
bool collective_test(Collective *collective);
void collective_wait(Collective *collective);

#endif
