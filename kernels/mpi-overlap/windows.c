#include "windows.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#include "../common/samples.h"
#include "../common/timing.h"

#define LEAST_NOTICE_S 20e-6

enum {
    EXCHANGES = 32,
    NOTICE_MULTIPLE = 4
};

static void tell_time(int rank)
{
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

        double now_s = timing_now_s();

        MPI_Send(&now_s, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD);
    }
}

/* The answer was read within its round trip, so the quickest trip gives the best offset. */
static void ask_time(Windows *windows)
{
    windows->uncertainty_s = INFINITY;
    for (int i = 0; i < EXCHANGES; i++) {
        double asked_s = timing_now_s(), answer_s;

        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&answer_s, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

        double trip_s = timing_now_s() - asked_s;

        if (trip_s < windows->uncertainty_s) {
            windows->uncertainty_s = trip_s;
            windows->offset_s = answer_s - (asked_s + trip_s / 2);
        }
    }
}

static double largest_of_ranks(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

static double time_to_agree_s(void)
{
    Samples times = {0};

    for (int i = 0; i < EXCHANGES; i++) {
        double start_s = timing_now_s();

        largest_of_ranks(0);
        samples_add(&times, timing_now_s() - start_s);
    }

    double median_s = samples_percentile(&times, 50);

    free(times.values);
    return largest_of_ranks(median_s);
}

Windows windows_open(void)
{
    Windows windows = {0};
    int rank, ranks;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int other = 1; rank == 0 && other < ranks; other++)
        tell_time(other);
    if (rank > 0)
        ask_time(&windows);
    windows.uncertainty_s = largest_of_ranks(windows.uncertainty_s);
    windows.notice_s = fmax(LEAST_NOTICE_S, NOTICE_MULTIPLE * time_to_agree_s());
    return windows;
}

double windows_await(const Windows *windows)
{
    double start_s = largest_of_ranks(windows_now_s(windows)) + windows->notice_s;

    while (windows_now_s(windows) < start_s)
        continue;
    return start_s;
}

double windows_now_s(const Windows *windows)
{
    return timing_now_s() + windows->offset_s;
}
