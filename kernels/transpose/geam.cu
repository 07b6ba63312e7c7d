/* The baseline: cublasSgeam(), as C = 1 * transpose(A) + 0 * C. */
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/host.h"
#include "transpose.h"

/* From cublas_api.h, so that a toolkit without cuBLAS still builds the other variants. */
enum Operation {
    AS_IT_IS = 0,
    TRANSPOSED = 1
};

struct Cublas {
    void *handle;
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*geam)(void *handle, Operation on_a, Operation on_b, int m, int n, const float *alpha,
                const float *a, int lda, const float *beta, const float *b, int ldb, float *c,
                int ldc);
};

template <typename Function> static void find(void *library, const char *name, Function *function)
{
    *function = (Function)dlsym(library, name);
    if (!*function)
        harness_fail("cuBLAS lacks %s", name);
}

static void check(int status, const char *call)
{
    if (status != 0)
        harness_fail("cuBLAS error %d from %s", status, call);
}

void *geam_open(void)
{
    char name[32];

    snprintf(name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);

    void *library = dlopen(name, RTLD_LAZY);

    if (!library)
        harness_skip("cannot load cuBLAS (%s); install it, or add its folder to LD_LIBRARY_PATH",
                     dlerror());

    Cublas *cublas = (Cublas *)host_alloc(1, sizeof *cublas);

    find(library, "cublasCreate_v2", &cublas->create);
    find(library, "cublasDestroy_v2", &cublas->destroy);
    find(library, "cublasSgeam", &cublas->geam);
    check(cublas->create(&cublas->handle), "cublasCreate");
    return cublas;
}

void geam_launch(const Job *job)
{
    const Cublas *cublas = (const Cublas *)job->cublas;
    const float one = 1, zero = 0;

    /* cuBLAS stores by columns, so it sees the destination as rows x columns. */
    check(cublas->geam(cublas->handle, TRANSPOSED, AS_IT_IS, job->rows, job->columns, &one,
                       job->source, job->columns, &zero, job->destination, job->rows,
                       job->destination, job->rows),
          "cublasSgeam");
}

void geam_close(void *opened)
{
    Cublas *cublas = (Cublas *)opened;

    check(cublas->destroy(cublas->handle), "cublasDestroy");
    free(cublas);
}
