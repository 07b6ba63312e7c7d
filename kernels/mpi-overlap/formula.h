#ifndef KERNELS_MPI_OVERLAP_FORMULA_H
#define KERNELS_MPI_OVERLAP_FORMULA_H

#include <math.h>

/* The formula of the Intel MPI Benchmarks (IMB-NBC). The OSU micro-benchmarks' differs when the
 * computation is the shorter of the two. */
static inline double overlap_percent(double communication_s, double computation_s, double both_s)
{
    double hidden_s = communication_s + computation_s - both_s;

    return 100 * fmin(1, fmax(0, hidden_s / fmin(communication_s, computation_s)));
}

#endif
