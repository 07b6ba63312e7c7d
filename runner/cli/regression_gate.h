/* `benchmark --fail-on-regression`: the verdict of `regress` on what was just measured. */
#pragma once

#include "runner/cli/cli.h"

/* Judges the series that these stored runs (Run) of one driver belong to, up to that driver, and
 * prints the findings: as notes on stderr if `stdout_is_taken`. RUNNER_ERROR_REGRESSION if one
 * stands. With no earlier run to compare with, it says so and passes. */
bool regression_gate(Cli *cli, const GPtrArray *runs, bool stdout_is_taken, GError **error);
