#include "runner/cli/resolve.h"

Result *resolve_result(Cli *cli, const char *name, LoadDepth depth, GError **error)
{
    ResultDb *db = cli_db(cli, RESULTDB_READ, error);

    return db ? resultdb_load(db, name, depth, error) : NULL;
}
