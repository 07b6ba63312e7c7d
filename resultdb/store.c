/* Adding results, and the steps of a run that is going on. */
#include <math.h>

#include "resultdb/rows.h"

/* A run of the result being stored, against what the database has of it. */
typedef struct {
    gint64 number;
    bool known;
    bool was_partial;
} RunRow;

typedef enum {
    ENTRY_SAME,
    ENTRY_EARLIER, /* its samples are the first of the stored ones */
    ENTRY_LATER,
    ENTRY_OTHER,
} EntryRelation;

static gint64 next_case_position(ResultDb *db, gint64 result)
{
    return 1 +
           sql_integer(db, "SELECT max(position) FROM result_cases WHERE result = ?", "l", result);
}

static void link_case(ResultDb *db, gint64 result, gint64 number, const Case *c, gint64 position)
{
    sql_run(db,
            "INSERT INTO result_cases (result, case_number, position, annotation, parent)"
            " SELECT ?1, ?2, ?3, ?4, ?5 WHERE NOT EXISTS (SELECT 1 FROM cases CROSS JOIN"
            " result_cases ON result = ?1 AND case_number = number WHERE key = ?6)",
            "lllttt", result, number, position, c->annotation, c->parent, c->key);
}

static void link_run(ResultDb *db, gint64 result, gint64 number, const Run *run, gint64 position)
{
    g_autofree char *label = g_strdup(run->label);

    if (sql_integer(db, "SELECT 1 FROM result_runs WHERE result = ? AND run = ?", "ll", result,
                    number))
        return;
    for (unsigned repeat = 2; sql_integer(
             db, "SELECT 1 FROM result_runs WHERE result = ? AND label = ?", "lt", result, label);
         repeat++) {
        g_free(label);
        label = g_strdup_printf("%s (%u)", run->label, repeat);
    }
    sql_run(db, "INSERT INTO result_runs (result, run, position, label) VALUES (?, ?, ?, ?)",
            "lllt", result, number, position, label);
}

static RunRow store_run(ResultDb *db, const Run *run)
{
    RunRow row = {.number =
                      sql_integer(db, "SELECT number FROM runs WHERE uuid = ?", "t", run->uuid)};
    gint64 stored_trials = 0;

    row.known = row.number != 0;
    if (row.known) {
        row.was_partial =
            sql_integer(db, "SELECT partial FROM runs WHERE number = ?", "l", row.number);
        stored_trials =
            sql_integer(db, "SELECT count(*) FROM trials WHERE run = ?", "l", row.number);
    } else {
        row.number = put_run(db, run);
    }
    if (row.was_partial && !run->partial)
        sql_run(db, "UPDATE runs SET partial = 0, duration_s = ? WHERE number = ?", "dl",
                run->duration_s, row.number);
    for (unsigned i = (unsigned)stored_trials; i < run->trials->len; i++)
        put_trial(db, row.number, run_trial_at(run, i));
    return row;
}

static EntryRelation relate(ResultDb *db, gint64 stored, const Entry *entry)
{
    g_auto(Rows) rows =
        sql_query(db, "SELECT value FROM samples WHERE entry = ? ORDER BY position", "l", stored);
    unsigned count = 0;

    for (; rows_next(&rows); count++) {
        if (count == entry->samples->len)
            return ENTRY_EARLIER;
        if (row_number(&rows) != g_array_index(entry->samples, double, count))
            return ENTRY_OTHER;
    }
    if (count < entry->samples->len)
        return ENTRY_LATER;
    /* With samples the score follows from them, and a file may have rounded it. */
    bool same = sql_integer(db,
                            "SELECT status = ? AND text IS ? AND (? OR value IS ?) FROM entries"
                            " WHERE number = ?",
                            "ttidl", status_name(entry->status), entry->text, count > 0,
                            entry_value(entry), stored);
    return same ? ENTRY_SAME : entry->status == STATUS_OK && count ? ENTRY_EARLIER : ENTRY_LATER;
}

static void store_entry(ResultDb *db, const RunRow *run, gint64 case_number, const Case *c,
                        const Entry *entry)
{
    gint64 stored = run->known ? find_entry(db, run->number, c) : 0;
    EntryRelation relation = stored ? relate(db, stored, entry) : ENTRY_OTHER;

    if (!stored || (relation == ENTRY_LATER && run->was_partial)) {
        put_entry(db, run->number, case_number, entry, stored);
    } else if (relation != ENTRY_SAME && !(relation == ENTRY_EARLIER && entry->run->partial)) {
        g_autofree char *name = case_name(c);
        error_set(sql_failure(db), RUNNER_ERROR_CONFLICT,
                  "the run '%s' (%s) is stored already, with other measurements of '%s'; if it is "
                  "another run, it needs a UUID of its own",
                  entry->run->label, entry->run->uuid, name);
    }
}

static void store_members(ResultDb *db, gint64 number, const Result *result)
{
    g_autoptr(GHashTable) row_by_run = g_hash_table_new(NULL, NULL);
    g_autofree RunRow *rows = g_new(RunRow, result->runs->len);
    gint64 position =
        1 + sql_integer(db, "SELECT max(position) FROM result_runs WHERE result = ?", "l", number);

    for (unsigned i = 0; i < result->runs->len; i++) {
        Run *run = result_run_at(result, i);
        rows[i] = store_run(db, run);
        link_run(db, number, rows[i].number, run, position + i);
        g_hash_table_insert(row_by_run, run, &rows[i]);
    }
    position = next_case_position(db, number);
    for (unsigned i = 0; i < result->cases->len && !db->failure; i++) {
        const Case *c = result_case_at(result, i);
        gint64 case_number = put_case(db, c);
        link_case(db, number, case_number, c, position + i);
        for (unsigned e = 0; e < c->entries->len; e++) {
            const Entry *entry = case_entry_at(c, e);
            store_entry(db, g_hash_table_lookup(row_by_run, entry->run), case_number, c, entry);
        }
    }
}

bool resultdb_store(ResultDb *db, const Result *result, Stored *stored, GError **error)
{
    g_return_val_if_fail(result->id, false);

    resultdb_begin(db, RESULTDB_WRITE);
    gint64 changes_before = sqlite3_total_changes64(db->sqlite);
    gint64 number = sql_integer(db, "SELECT number FROM results WHERE id = ?", "t", result->id);
    bool is_new = number == 0;
    if (is_new)
        number = sql_integer(db,
                             "INSERT INTO results (id, name, description, notes, parent, imported)"
                             " VALUES (?, ?, ?, ?, ?, ?) RETURNING number",
                             "tttttf", result->id, result->name, result->description, result->notes,
                             result->parent, &result->imported);
    store_members(db, number, result);
    bool changed = sqlite3_total_changes64(db->sqlite) != changes_before;
    if (stored)
        *stored = is_new ? STORED_NEW : changed ? STORED_EXTENDED : STORED_ALREADY;
    return resultdb_end(db, true, error);
}

bool resultdb_record(ResultDb *db, const Result *result, const Run *run, const Trial *trial,
                     const GPtrArray *cases, const char *plan, GError **error)
{
    resultdb_begin(db, RESULTDB_WRITE);
    gint64 number = sql_integer(db, "SELECT number FROM results WHERE id = ?", "t", result->id);
    gint64 run_number = sql_integer(
        db, "UPDATE runs SET duration_s = ?, partial = ? WHERE uuid = ? RETURNING number", "dit",
        run->duration_s, run->partial, run->uuid);
    gint64 position = next_case_position(db, number);

    if (!number || !run_number)
        error_set(sql_failure(db), RUNNER_ERROR_FAILED, "the result %s was removed while it ran",
                  result->id);
    if (trial)
        put_trial(db, run_number, trial);
    for (unsigned i = 0; cases && i < cases->len; i++) {
        const Case *c = g_ptr_array_index(cases, i);
        gint64 case_number = put_case(db, c);
        link_case(db, number, case_number, c, position + i);
        put_entry(db, run_number, case_number, case_find_entry(c, run),
                  find_entry(db, run_number, c));
    }
    if (plan)
        sql_run(db, "REPLACE INTO plans (run, plan) VALUES (?, ?)", "lt", run_number, plan);
    return resultdb_end(db, true, error);
}
