/* Plans the cases of someone's result. The result is data: its arguments run only if the local
 * profile's own options can produce them, or the user consents. */
#pragma once

#include "resultdb/resultdb.h"
#include "runner/exec/plan.h"
#include "runner/util/progress.h"

typedef struct {
    Catalog *catalog;
    const Progress *progress;
    bool backend_chosen; /* by the user, so that CPU cases move to CUDA too */
    ResultDb *db;        /* knows the folders that its own runs' profiles were in; may be NULL */
} ResultPlanning;

/* A case that cannot run gets a job with the reason. */
bool plan_add_result(Plan *plan, const Result *result, const ResultPlanning *planning,
                     GError **error);

/* Adds our counterpart of each of `result`'s cases whose job has been given up. Such a job is then
 * skipped, not failed. */
void plan_add_counterparts(Plan *plan, const Result *result, Catalog *catalog);
