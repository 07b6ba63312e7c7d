#pragma once

#include "runner/util/error.h"

/* 256 bits from the kernel's generator, as 64 hex digits. Free it. */
char *secret_new(GError **error);
