/* What every fuzz target defines. A broken promise aborts, through g_assert_true. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its next '|', as text; the input moves past it. Free it. */
static inline char *take_field(const uint8_t **data, size_t *size)
{
    size_t length = 0;

    while (length < *size && (*data)[length] != '|')
        length++;
    char *field = g_strndup((const char *)*data, length);
    length += length < *size;
    *data += length;
    *size -= length;
    return field;
}

static inline void assert_text(const char *text)
{
    g_assert_true(text && g_utf8_validate(text, -1, NULL));
}
