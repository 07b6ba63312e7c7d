/* build.conf has the compiler read this file's constants in single precision too. */
#include <stdint.h>

typedef float real;
typedef uint32_t real_bits;
#define MANTISSA_BITS 23
#define SOLVER cpu_single_solver

/* NOLINTBEGIN(bugprone-narrowing-conversions): clang reads the constants as doubles */
#include "cpu_solver.h"
/* NOLINTEND(bugprone-narrowing-conversions) */
