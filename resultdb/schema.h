#pragma once

#include "resultdb/resultdb.h"

/* Brings the database to the newest schema, in one transaction. */
bool schema_migrate(ResultDb *db, GError **error);
