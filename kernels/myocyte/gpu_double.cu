typedef double Scalar;
#define SOLVER gpu_double_solver

#include "gpu_solver.cuh"
