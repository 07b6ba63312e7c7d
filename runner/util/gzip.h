#pragma once

#include "runner/util/error.h"

bool gzip_has_magic(const void *data, size_t size);

GBytes *gzip_compress(const void *data, size_t size);

/* The result is followed by a NUL. RUNNER_ERROR_LIMIT as soon as it passes `limit_bytes`. */
GBytes *gzip_expand(const void *data, size_t size, size_t limit_bytes, GError **error);
