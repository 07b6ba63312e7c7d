/* The stored runs as a History. It reads the entries' statistics, never their samples. */
#pragma once

#include "resultdb/resultdb.h"
#include "runner/core/history.h"

/* All zero takes everything. */
typedef struct {
    const char *gpu;             /* part of its name, in any letter case */
    const char *host;            /* a host kind */
    const char *only, *skip;     /* as in View; RUNNER_ERROR_NOT_FOUND if they leave no case */
    const char *oldest, *newest; /* driver versions, both included */
} HistoryFilter;

History *resultdb_history(ResultDb *db, const HistoryFilter *filter, GError **error);
