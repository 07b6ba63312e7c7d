/* A number of type T in device code. The model writes its constants as plain doubles, which would
 * drag single precision up to double; this type rounds each one, when compiling, to T. */
#ifndef KERNELS_MYOCYTE_GPU_NUMBER_CUH
#define KERNELS_MYOCYTE_GPU_NUMBER_CUH

#define INLINE __device__ __forceinline__

/* Single precision uses the special function units, each good to about one part in 2^22. */
#define SPECIAL_FUNCTION(name, instruction)                                                        \
    static INLINE float name(float x)                                                              \
    {                                                                                              \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x));                                      \
        return x;                                                                                  \
    }

SPECIAL_FUNCTION(reciprocal, "rcp")
SPECIAL_FUNCTION(power_of_2, "ex2")
SPECIAL_FUNCTION(logarithm_2, "lg2")

/* Newton's method from a 20-bit estimate. Division proper also handles denormal numbers, which
 * the model never divides by, with a branch that splits the code into a hundred pieces. */
static INLINE double reciprocal(double x)
{
    double estimate;

    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));

    const double error = fma(-x, estimate, 1.0);

    return fma(estimate, fma(error, error, error), estimate);
}

namespace in_double
{
typedef double real;
typedef unsigned long long real_bits;
#define MANTISSA_BITS 52
#include "series.h"
} // namespace in_double

static INLINE float exponential(float x)
{
    return power_of_2(x * 1.44269504f);
}

static INLINE double exponential(double x)
{
    return in_double::series_exp(x);
}

static INLINE float logarithm(float x)
{
    return logarithm_2(x) * 0.693147181f;
}

static INLINE double logarithm(double x)
{
    return in_double::series_log(x);
}

template <typename T> struct Number {
    T value;

    Number() = default;
    INLINE Number(double constant) : value(T(constant))
    {
    }

    static INLINE Number of(T value)
    {
        Number number;

        number.value = value;
        return number;
    }

    /* clang-format off */
    friend INLINE Number operator-(Number a) { return of(-a.value); }
    friend INLINE Number operator+(Number a, Number b) { return of(a.value + b.value); }
    friend INLINE Number operator-(Number a, Number b) { return of(a.value - b.value); }
    friend INLINE Number operator*(Number a, Number b) { return of(a.value * b.value); }
    friend INLINE Number operator/(Number a, Number b) { return of(a.value * reciprocal(b.value)); }
    friend INLINE Number operator/(Number a, double b) { return a * (1 / b); }
    friend INLINE bool operator<(Number a, Number b) { return a.value < b.value; }
    friend INLINE Number exp(Number a) { return of(exponential(a.value)); }
    friend INLINE Number log(Number a) { return of(logarithm(a.value)); }
    friend INLINE Number pow(Number a, double n) { return exp(n * log(a)); }
    /* clang-format on */
};

#endif
