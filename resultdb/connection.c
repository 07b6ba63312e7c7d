/* Opening, closing and transactions. */
#include <errno.h>
#include <unistd.h>

#include "resultdb/schema.h"
#include "resultdb/sql.h"
#include "runner/util/file.h"

enum {
    BUSY_TIMEOUT_MS = 15000,
    BUSY_RETRY_MS = 10,
};

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

/* A reader of a WAL database must write beside it. Where it cannot, and no log is pending, the
 * file is complete as it stands: SQLite reads it as "immutable". */
static char *location_for(const char *home, const char *path, ResultDbMode mode)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    bool reading = mode == RESULTDB_READ;

    if (reading && access(path, F_OK) != 0 && errno == ENOENT)
        return g_strdup(":memory:");
    bool frozen = reading && access(home, W_OK) != 0 && access(log, F_OK) != 0;
    return g_strconcat("file:", escaped, frozen ? "?immutable=1" : NULL, NULL);
}

/* Changing the journal mode does not wait on the busy handler, so two first runs need a retry. */
static void use_write_ahead_log(ResultDb *db)
{
    int code = SQLITE_BUSY;

    for (int waited_ms = 0; code == SQLITE_BUSY && waited_ms < BUSY_TIMEOUT_MS;
         waited_ms += BUSY_RETRY_MS) {
        if (waited_ms)
            sqlite3_sleep(BUSY_RETRY_MS);
        code = sqlite3_exec(db->sqlite, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    }
    if (code != SQLITE_OK)
        sql_fail(db);
}

ResultDb *resultdb_open(const char *home, ResultDbMode mode, GError **error)
{
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    g_autoptr(ResultDb) db = g_new0(ResultDb, 1);

    db->path = g_build_filename(home, "results.db", NULL);
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    if (mode == RESULTDB_WRITE && !file_make_folder(home, error)) {
        g_prefix_error(error, "set RUNNER_HOME to a folder that you can write to: ");
        return NULL;
    }
    g_autofree char *location = location_for(home, db->path, mode);
    if (sqlite3_open_v2(location, &db->sqlite, flags, NULL) != SQLITE_OK)
        sql_fail(db);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    sql_script(db, "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL");
    if (!schema_migrate(db, error))
        return NULL;
    if (mode == RESULTDB_WRITE)
        use_write_ahead_log(db);
    if (db->failure) {
        g_propagate_error(error, g_steal_pointer(&db->failure));
        return NULL;
    }
    return g_steal_pointer(&db);
}

void resultdb_close(ResultDb *db)
{
    if (!db)
        return;
    g_hash_table_unref(db->statements);
    sqlite3_close(db->sqlite);
    g_clear_error(&db->failure);
    g_free(db->path);
    g_free(db);
}

void resultdb_begin(ResultDb *db, ResultDbMode mode)
{
    if (db->depth++ > 0)
        sql_run(db, "SAVEPOINT inner", "");
    else
        sql_run(db, mode == RESULTDB_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", "");
}

bool resultdb_end(ResultDb *db, bool keep, GError **error)
{
    bool nested = --db->depth > 0;

    if (keep)
        sql_run(db, nested ? "RELEASE inner" : "COMMIT", "");
    if (keep && !db->failure)
        return true;
    /* After a full disk SQLite may have rolled everything back itself. The failure then stays, so
     * that the enclosing calls do not carry on outside a transaction. */
    bool undone = sqlite3_exec(db->sqlite, nested ? "ROLLBACK TO inner; RELEASE inner" : "ROLLBACK",
                               NULL, NULL, NULL) == SQLITE_OK;
    if (db->failure && error && !*error)
        *error = g_error_copy(db->failure);
    if (undone || !nested)
        g_clear_error(&db->failure);
    return false;
}
