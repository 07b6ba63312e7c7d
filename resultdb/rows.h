/* Writes single objects of the model; for this folder only. Numbers are the rows' keys. */
#pragma once

#include "resultdb/sql.h"

/* Finds or adds the row; results and runs share it. */
gint64 put_case(ResultDb *db, const Case *c);

gint64 put_run(ResultDb *db, const Run *run);

/* The run's entry for a case with this key, or 0. */
gint64 find_entry(ResultDb *db, gint64 run, const Case *c);

/* With its samples and their statistics. It replaces the row `replaced`, unless that is 0. */
void put_entry(ResultDb *db, gint64 run, gint64 case_number, const Entry *entry, gint64 replaced);

void put_trial(ResultDb *db, gint64 run, const Trial *trial);
