#include <stdint.h>

typedef double real;
typedef uint64_t real_bits;
#define MANTISSA_BITS 52
#define SOLVER cpu_double_solver

#include "cpu_solver.h"
