#include "verify.h"

#include <math.h>

Verdict verify_within(const char *measure, double error, double tolerance)
{
    return (Verdict){
        .passed = error <= tolerance, .measure = measure, .error = error, .tolerance = tolerance};
}

Verdict verify_exact(const char *measure, uint64_t wrong)
{
    return verify_within(measure, (double)wrong, 0);
}

Verdict verify_both(Verdict first, Verdict second)
{
    return first.passed && !second.passed ? second : first;
}

double verify_worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}
