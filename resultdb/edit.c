/* Changing and removing stored results. */
#include "resultdb/sql.h"

static gint64 find_result(ResultDb *db, const char *id)
{
    gint64 number = sql_integer(db, "SELECT number FROM results WHERE id = ?", "t", id);

    if (!number)
        error_set(sql_failure(db), RUNNER_ERROR_NOT_FOUND, "there is no stored result '%s'", id);
    return number;
}

/* Returns the numbers of the runs that it held. */
static GArray *unlink_runs(ResultDb *db, gint64 result)
{
    g_auto(Rows) rows =
        sql_query(db, "DELETE FROM result_runs WHERE result = ? RETURNING run", "l", result);
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(gint64));

    while (rows_next(&rows)) {
        gint64 run = row_integer(&rows);
        g_array_append_val(runs, run);
    }
    return runs;
}

static void delete_unheld_runs(ResultDb *db, const GArray *runs)
{
    for (unsigned i = 0; i < runs->len; i++)
        sql_run(db,
                "DELETE FROM runs WHERE number = ?1"
                " AND NOT EXISTS (SELECT 1 FROM result_runs WHERE run = ?1)",
                "l", g_array_index(runs, gint64, i));
}

static void update_runs(ResultDb *db, gint64 number, const Result *result)
{
    g_autoptr(GArray) before = unlink_runs(db, number);

    for (unsigned i = 0; i < result->runs->len; i++) {
        const Run *run = result_run_at(result, i);
        gint64 run_number = sql_integer(
            db,
            "UPDATE runs SET excluded = ?, notes = ?, price = ? WHERE uuid = ? RETURNING number",
            "ttdt", run->excluded, run->notes, run->price, run->uuid);
        sql_run(db, "INSERT INTO result_runs (result, run, position, label) VALUES (?, ?, ?, ?)",
                "llit", number, run_number, i + 1, run->label);
    }
    delete_unheld_runs(db, before);
}

static void update_cases(ResultDb *db, gint64 number, const Result *result)
{
    sql_run(db, "UPDATE result_cases SET position = 0 WHERE result = ?", "l", number);
    for (unsigned i = 0; i < result->cases->len; i++) {
        const Case *c = result_case_at(result, i);
        sql_run(db,
                "UPDATE result_cases SET position = ?, annotation = ? WHERE result = ?"
                " AND case_number IN (SELECT number FROM cases WHERE key = ?)",
                "itlt", i + 1, c->annotation, number, c->key);
    }
    sql_run(db, "DELETE FROM result_cases WHERE result = ? AND position = 0", "l", number);
}

bool resultdb_update(ResultDb *db, const Result *result, GError **error)
{
    resultdb_begin(db, RESULTDB_WRITE);
    gint64 number = find_result(db, result->id);
    sql_run(db, "UPDATE results SET name = ?, description = ?, notes = ? WHERE number = ?", "tttl",
            result->name, result->description, result->notes, number);
    update_runs(db, number, result);
    update_cases(db, number, result);
    return resultdb_end(db, true, error);
}

bool resultdb_remove(ResultDb *db, const char *id, GError **error)
{
    resultdb_begin(db, RESULTDB_WRITE);
    gint64 number = find_result(db, id);
    g_autoptr(GArray) runs = unlink_runs(db, number);
    sql_run(db, "DELETE FROM results WHERE number = ?", "l", number);
    delete_unheld_runs(db, runs);
    return resultdb_end(db, true, error);
}
