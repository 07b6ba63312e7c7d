/* The result that `benchmark` adds its runs to. */
#pragma once

#include "runner/cli/cli.h"

/* The stored result called `name`, if there is one; else a new one, by default named after
 * `targets` and the time. It gains the runs and cases of `source` (or NULL). It stores nothing. */
Result *destination_open(ResultDb *db, const char *name, char **targets, const Result *source,
                         GError **error);
