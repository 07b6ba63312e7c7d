#include "runner/formats/result_limits.h"

ResultLimits result_limits_for(size_t bytes)
{
    bytes = MIN(bytes, LIMIT_RESULT_BYTES);
    return (ResultLimits){
        .bytes = bytes,
        .runs = LIMIT_RESULT_RUNS * bytes / LIMIT_RESULT_BYTES,
        .cases = LIMIT_RESULT_CASES * bytes / LIMIT_RESULT_BYTES,
        .entries = LIMIT_RESULT_ENTRIES * bytes / LIMIT_RESULT_BYTES,
        .samples = LIMIT_RESULT_SAMPLES * bytes / LIMIT_RESULT_BYTES,
        .json_memory_bytes = MIN(16 * bytes, LIMIT_JSON_MEMORY_BYTES),
    };
}

bool limit_check_count(size_t count, size_t limit, const char *what, const char *source,
                       GError **error)
{
    return count <= limit ||
           error_set(error, RUNNER_ERROR_LIMIT, "%s holds more than the limit of %zu %s", source,
                     limit, what);
}

/* jansson has no limit of its own. These are its allocations for what each mark introduces. */
static size_t parsed_bytes(const char *text, size_t size)
{
    static const unsigned char cost[256] = {
        ['{'] = 224, ['['] = 176, [':'] = 80, [','] = 48, ['"'] = 48,
    };
    bool in_string = false;
    size_t total = 0;

    for (size_t i = 0; i < size; i++) {
        if (!in_string)
            total += cost[(unsigned char)text[i]];
        if (text[i] == '"')
            in_string = !in_string;
        else if (text[i] == '\\')
            i++;
    }
    return total + size;
}

json_t *limit_parse_json(const char *text, size_t size, size_t memory_bytes, const char *source,
                         GError **error)
{
    if (parsed_bytes(text, size) <= memory_bytes)
        return json_parse(text, size, source, error);
    error_set(error, RUNNER_ERROR_LIMIT,
              "%s holds more JSON values than fit the limit of %zu MiB of memory", source,
              memory_bytes / MIB);
    return NULL;
}
