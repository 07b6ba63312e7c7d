/* An imported run's UUID follows from its entries, so it changes when PTS adds a test to that run
 * or drops one. The part before the fourth group follows from its system alone, and stays. */
#pragma once

#include "resultdb/resultdb.h"

/* The UUID of the stored run that is `run` with more or fewer entries; NULL if there is none, or if
 * `run` itself is stored. Call it between resultdb_begin and resultdb_end. Free it. */
char *resultdb_find_grown_run(ResultDb *db, const Result *result, const Run *run);
