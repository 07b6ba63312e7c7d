#include "runner/system/nvml.h"

#include <math.h>

enum {
    TEXT_BYTES = 96, /* the largest of nvml.h's buffer sizes */
    CLOCK_SM = 1,
    CLOCK_MEMORY = 2,
    SENSOR_GPU = 0,
};

typedef enum {
    SHAPE_NARROW,      /* (device, unsigned *) */
    SHAPE_WIDE,        /* (device, unsigned long long *) */
    SHAPE_SELECTED,    /* (device, which, unsigned *) */
    SHAPE_TEMPERATURE, /* (device, NvmlTemperature *) */
} Shape;

typedef struct {
    const char *symbol;
    Shape shape;
    int which;
} Call;

/* A second call is the deprecated one that older drivers have instead. */
static const Call calls[QUERY_COUNT][2] = {
    [QUERY_SM_CLOCK_MHZ] = {{"nvmlDeviceGetClockInfo", SHAPE_SELECTED, CLOCK_SM}},
    [QUERY_MEMORY_CLOCK_MHZ] = {{"nvmlDeviceGetClockInfo", SHAPE_SELECTED, CLOCK_MEMORY}},
    [QUERY_MAX_SM_CLOCK_MHZ] = {{"nvmlDeviceGetMaxClockInfo", SHAPE_SELECTED, CLOCK_SM}},
    [QUERY_MAX_MEMORY_CLOCK_MHZ] = {{"nvmlDeviceGetMaxClockInfo", SHAPE_SELECTED, CLOCK_MEMORY}},
    [QUERY_POWER_MW] = {{.symbol = "nvmlDeviceGetPowerUsage"}},
    [QUERY_POWER_LIMIT_MW] = {{.symbol = "nvmlDeviceGetEnforcedPowerLimit"}},
    [QUERY_DEFAULT_POWER_LIMIT_MW] = {{.symbol = "nvmlDeviceGetPowerManagementDefaultLimit"}},
    [QUERY_ENERGY_MJ] = {{"nvmlDeviceGetTotalEnergyConsumption", SHAPE_WIDE, 0}},
    [QUERY_TEMPERATURE_C] = {{"nvmlDeviceGetTemperatureV", SHAPE_TEMPERATURE, SENSOR_GPU},
                             {"nvmlDeviceGetTemperature", SHAPE_SELECTED, SENSOR_GPU}},
    [QUERY_THROTTLE_REASONS] = {{"nvmlDeviceGetCurrentClocksEventReasons", SHAPE_WIDE, 0},
                                {"nvmlDeviceGetCurrentClocksThrottleReasons", SHAPE_WIDE, 0}},
    [QUERY_LINK_GENERATION] = {{.symbol = "nvmlDeviceGetMaxPcieLinkGeneration"}},
    [QUERY_CARD_LINK_GENERATION] = {{.symbol = "nvmlDeviceGetGpuMaxPcieLinkGeneration"}},
    [QUERY_LINK_WIDTH] = {{.symbol = "nvmlDeviceGetCurrPcieLinkWidth"}},
    [QUERY_MAX_LINK_WIDTH] = {{.symbol = "nvmlDeviceGetMaxPcieLinkWidth"}},
    [QUERY_IS_SLICE] = {{.symbol = "nvmlDeviceIsMigDeviceHandle"}},
    [QUERY_PERSISTENCE] = {{.symbol = "nvmlDeviceGetPersistenceMode"}},
    [QUERY_VIRTUALIZATION] = {{.symbol = "nvmlDeviceGetVirtualizationMode"}},
};

int nvml_start(const Library *nvml)
{
    int (*start)(void) = library_find(nvml, "nvmlInit_v2");

    return start ? start() : NVML_NO_LIBRARY;
}

void nvml_stop(const Library *nvml)
{
    int (*stop)(void) = library_find(nvml, "nvmlShutdown");

    if (stop)
        stop();
}

double nvml_device_count(const Library *nvml)
{
    int (*get)(unsigned *) = library_find(nvml, "nvmlDeviceGetCount_v2");
    unsigned count;

    return get && get(&count) == NVML_OK ? (double)count : NAN;
}

NvmlDevice *nvml_device(const Library *nvml, const char *uuid)
{
    int (*get)(const char *, NvmlDevice **) = library_find(nvml, "nvmlDeviceGetHandleByUUID");
    NvmlDevice *device;

    return get && get(uuid, &device) == NVML_OK ? device : NULL;
}

NvmlDevice *nvml_parent(const Library *nvml, NvmlDevice *device)
{
    int (*get)(NvmlDevice *, NvmlDevice **) =
        library_find(nvml, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle");
    NvmlDevice *parent;

    if (!get || nvml_number(nvml, device, QUERY_IS_SLICE) != 1)
        return NULL;
    return get(device, &parent) == NVML_OK ? parent : NULL;
}

static int make_call(const Library *nvml, NvmlDevice *device, const Call *call, double *value)
{
    void *function = library_find(nvml, call->symbol);
    NvmlTemperature temperature = {.version = sizeof temperature | 1U << 24, .sensor = call->which};
    unsigned long long wide = 0;
    unsigned narrow = 0;
    int status = NVML_NO_FUNCTION;

    if (!function)
        return status;
    switch (call->shape) {
    case SHAPE_NARROW:
        status = ((int (*)(NvmlDevice *, unsigned *))function)(device, &narrow);
        *value = narrow;
        break;
    case SHAPE_WIDE:
        status = ((int (*)(NvmlDevice *, unsigned long long *))function)(device, &wide);
        *value = (double)wide;
        break;
    case SHAPE_SELECTED:
        status = ((int (*)(NvmlDevice *, int, unsigned *))function)(device, call->which, &narrow);
        *value = narrow;
        break;
    case SHAPE_TEMPERATURE:
        status = ((int (*)(NvmlDevice *, NvmlTemperature *))function)(device, &temperature);
        *value = temperature.celsius;
        break;
    }
    return status;
}

static int ask(const Library *nvml, NvmlDevice *device, NvmlQuery query, double *value)
{
    if (!device)
        return NVML_NOT_FOUND;
    int status = make_call(nvml, device, &calls[query][0], value);
    return status == NVML_NO_FUNCTION ? make_call(nvml, device, &calls[query][1], value) : status;
}

double nvml_number(const Library *nvml, NvmlDevice *device, NvmlQuery query)
{
    double value = NAN;

    return ask(nvml, device, query, &value) == NVML_OK ? value : NAN;
}

int nvml_status(const Library *nvml, NvmlDevice *device, NvmlQuery query)
{
    double value;

    return ask(nvml, device, query, &value);
}

static double field_number(const NvmlFieldValue *field)
{
    if (field->status != NVML_OK)
        return NAN;
    if (field->type == VALUE_UNSIGNED)
        return field->value.narrow;
    if (field->type == VALUE_UNSIGNED_LONG || field->type == VALUE_UNSIGNED_LONG_LONG)
        return (double)field->value.wide;
    return NAN;
}

void nvml_fields(const Library *nvml, NvmlDevice *device, const NvmlField *fields, int count,
                 double *values)
{
    int (*get)(NvmlDevice *, int, NvmlFieldValue *) =
        library_find(nvml, "nvmlDeviceGetFieldValues");
    g_autofree NvmlFieldValue *answers = g_new0(NvmlFieldValue, count);

    for (int i = 0; i < count; i++)
        answers[i].field = fields[i];
    bool answered = device && get && get(device, count, answers) == NVML_OK;
    for (int i = 0; i < count; i++)
        values[i] = answered ? field_number(&answers[i]) : NAN;
}

GArray *nvml_processes(const Library *nvml, NvmlDevice *device)
{
    int (*get)(NvmlDevice *, unsigned *, NvmlProcess *) =
        library_find(nvml, "nvmlDeviceGetComputeRunningProcesses_v3");
    g_autofree NvmlProcess *processes = NULL;
    unsigned count = 0;
    int status = NVML_INSUFFICIENT_SIZE;

    if (!device || !get)
        return NULL;
    for (int attempt = 0; attempt < 2 && status == NVML_INSUFFICIENT_SIZE; attempt++) {
        count += 32; /* more may have started since NVML said how many there are */
        g_free(processes);
        processes = g_new0(NvmlProcess, count);
        status = get(device, &count, processes);
    }
    if (status != NVML_OK)
        return NULL;
    GArray *ids = g_array_sized_new(FALSE, FALSE, sizeof(unsigned), count);
    for (unsigned i = 0; i < count; i++)
        g_array_append_val(ids, processes[i].pid);
    return ids;
}

char *nvml_driver_version(const Library *nvml)
{
    int (*get)(char *, unsigned) = library_find(nvml, "nvmlSystemGetDriverVersion");
    char text[TEXT_BYTES + 1] = "";

    return get && get(text, TEXT_BYTES) == NVML_OK && *text ? g_strdup(text) : NULL;
}

static char *device_text(const Library *nvml, NvmlDevice *device, const char *symbol)
{
    int (*get)(NvmlDevice *, char *, unsigned) = library_find(nvml, symbol);
    char text[TEXT_BYTES + 1] = "";

    return device && get && get(device, text, TEXT_BYTES) == NVML_OK ? g_strdup(text) : NULL;
}

char *nvml_serial(const Library *nvml, NvmlDevice *device)
{
    return device_text(nvml, device, "nvmlDeviceGetSerial");
}

char *nvml_vbios(const Library *nvml, NvmlDevice *device)
{
    return device_text(nvml, device, "nvmlDeviceGetVbiosVersion");
}
