/* exp() and log() with no call and no branch, so that a CPU compiler can vectorise them and a GPU
 * compiler can interleave them. Each is good to a few units in the last place, for arguments and
 * results that are normal numbers. The includer defines real, an unsigned integer `real_bits` of
 * its size, and MANTISSA_BITS. */

#ifdef __CUDACC__
#define INLINED static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define QUOTIENT(a, b) ((a)*reciprocal(b))
#else
#include <string.h>
/* Inlined into the model, it takes a sanitizer minutes to compile. verify.c's model is checked. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))
#define INLINED static inline __attribute__((always_inline)) UNSANITIZED
#define UNROLLED _Pragma("GCC unroll 16")
#define QUOTIENT(a, b) ((a) / (b))
#endif

enum {
    EXP_DEGREE = sizeof(real) == sizeof(float) ? 7 : 13,
    LOG_TERMS = sizeof(real) == sizeof(float) ? 5 : 11
};

INLINED real_bits bits_of(real x)
{
    real_bits bits;

    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINED real real_of(real_bits bits)
{
    real x;

    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Adding this rounds to a whole number, which then stands in the low bits. */
#define ROUNDER ((real)((real_bits)3 << (MANTISSA_BITS - 1)))
/* ln 2 in two parts, of which the first has so few bits that its multiples are exact. */
#define LN2_HIGH ((real)0.693359375)
#define LN2_LOW ((real)-2.1219444005469058e-4)

/* 2^n exp(r), with Taylor's series for |r| <= ln(2) / 2. */
INLINED real series_exp(real x)
{
    const real factorial[] = {1,    1,     2,      6,       24,         120,         720,
                              5040, 40320, 362880, 3628800, 39916800.0, 479001600.0, 6227020800.0};
    const real rounded = x * (real)1.4426950408889634 + ROUNDER, n = rounded - ROUNDER;
    const real r = x - n * LN2_HIGH - n * LN2_LOW;
    real series = 0;

    UNROLLED
    for (int k = EXP_DEGREE; k >= 0; k--)
        series = series * r + 1 / factorial[k];
    return series * real_of(bits_of(1) + (bits_of(rounded) << MANTISSA_BITS));
}

/* n ln(2) + 2 atanh((m - 1) / (m + 1)), for x = 2^n m with m within a factor sqrt(2) of 1. */
INLINED real series_log(real x)
{
    const real_bits bias = bits_of(1) >> MANTISSA_BITS;
    const real_bits exponent =
        (bits_of(x) + bits_of(1) - bits_of((real)0.7071067811865476)) >> MANTISSA_BITS;
    const real n = real_of(bits_of(ROUNDER) + exponent - bias) - ROUNDER;
    const real m = real_of(bits_of(x) - ((exponent - bias) << MANTISSA_BITS));
    const real z = QUOTIENT(m - 1, m + 1);
    real series = 0;

    UNROLLED
    for (int k = LOG_TERMS - 1; k >= 0; k--)
        series = series * (z * z) + 2 / (real)(2 * k + 1);
    return n * LN2_HIGH + (n * LN2_LOW + z * series);
}
