#pragma once

#include "runner/core/compare.h"

/* What `compare --json` prints; docs/comparing.md describes it. */
json_t *comparison_to_json(const Comparison *comparison);
