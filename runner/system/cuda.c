#include "runner/system/cuda.h"

#include <glib.h>
#include <math.h>

int cuda_start(const Library *cuda, int *count)
{
    int (*start)(unsigned) = library_find(cuda, "cuInit");
    int (*get_count)(int *) = library_find(cuda, "cuDeviceGetCount");

    if (!start || !get_count)
        return CUDA_STUB_LIBRARY;
    int status = start(0);
    if (status == CUDA_OK)
        status = get_count(count);
    return status == CUDA_OK && *count == 0 ? CUDA_NO_DEVICE : status;
}

int cuda_device(const Library *cuda, int index, int *device)
{
    int (*get)(int *, int) = library_find(cuda, "cuDeviceGet");

    return get ? get(device, index) : CUDA_STUB_LIBRARY;
}

double cuda_attribute(const Library *cuda, int device, CudaAttribute attribute)
{
    int (*get)(int *, CudaAttribute, int) = library_find(cuda, "cuDeviceGetAttribute");
    int value;

    return get && get(&value, attribute, device) == CUDA_OK ? (double)value : NAN;
}

double cuda_memory_bytes(const Library *cuda, int device)
{
    int (*get)(size_t *, int) = library_find(cuda, "cuDeviceTotalMem_v2");
    size_t bytes;

    return get && get(&bytes, device) == CUDA_OK ? (double)bytes : NAN;
}

static char *device_text(const Library *cuda, int device, const char *symbol)
{
    int (*get)(char *, int, int) = library_find(cuda, symbol);
    char text[256] = "";

    return get && get(text, sizeof text - 1, device) == CUDA_OK ? g_utf8_make_valid(text, -1)
                                                                : NULL;
}

char *cuda_name(const Library *cuda, int device)
{
    return device_text(cuda, device, "cuDeviceGetName");
}

char *cuda_uuid(const Library *cuda, int device)
{
    /* Only _v2 tells a MIG slice from its card. */
    int (*get)(unsigned char *, int) = library_find(cuda, "cuDeviceGetUuid_v2");
    unsigned char bytes[16];

    if (!get)
        get = library_find(cuda, "cuDeviceGetUuid");
    if (!get || get(bytes, device) != CUDA_OK)
        return NULL;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                               bytes[i]);
    return g_string_free(text, FALSE);
}

char *cuda_pci_address(const Library *cuda, int device)
{
    g_autofree char *address = device_text(cuda, device, "cuDeviceGetPCIBusId");

    return address ? g_ascii_strdown(address, -1) : NULL;
}

char *cuda_level(const Library *cuda)
{
    int (*get)(int *) = library_find(cuda, "cuDriverGetVersion");
    int level;

    if (!get || get(&level) != CUDA_OK)
        return NULL;
    return g_strdup_printf("%d.%d", level / 1000, level % 1000 / 10);
}

char *cuda_describe_status(const Library *cuda, int status)
{
    int (*get)(int, const char **) = library_find(cuda, "cuGetErrorName");
    const char *name = NULL;

    if (get && get(status, &name) == CUDA_OK && name)
        return g_strdup_printf("error %d (%s)", status, name);
    return g_strdup_printf("error %d", status);
}
