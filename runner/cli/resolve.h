/* What the user means by a RESULT. */
#pragma once

#include "runner/cli/cli.h"

/* An id or name in this home, a file, a folder holding one, a URL, an id on the user's server, or
 * an OpenBenchmarking id. It stores nothing. RUNNER_ERROR_NOT_FOUND if it is none of these. */
Result *resolve_result(Cli *cli, const char *name, LoadDepth depth, GError **error);
