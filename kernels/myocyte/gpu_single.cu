typedef float Scalar;
#define SOLVER gpu_single_solver

#include "gpu_solver.cuh"
