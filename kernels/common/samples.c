#include "samples.h"

#include <math.h>
#include <stdlib.h>

#include "harness.h"

void samples_add(Samples *samples, double value)
{
    if (samples->count == samples->capacity) {
        size_t capacity = 2 * samples->capacity + 64;
        double *values = realloc(samples->values, capacity * sizeof(double));

        if (!values)
            harness_fail("there is no memory for %zu timings; lower --min-time", capacity);
        samples->values = values;
        samples->capacity = capacity;
    }
    samples->values[samples->count++] = value;
}

static int compare_values(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;

    return (first > second) - (first < second);
}

double samples_percentile(Samples *samples, double percent)
{
    if (samples->count == 0)
        return NAN;
    qsort(samples->values, samples->count, sizeof(double), compare_values);

    double rank = percent / 100 * (double)(samples->count - 1);
    double below = samples->values[(size_t)floor(rank)];
    double above = samples->values[(size_t)ceil(rank)];

    return below + (above - below) * (rank - floor(rank));
}
