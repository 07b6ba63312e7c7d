#include "runner/cli/storing.h"

#include "resultdb/grown.h"
#include "runner/cli/output.h"
#include "runner/exec/counterpart.h"
#include "runner/formats/json.h"
#include "runner/util/text.h"

/* The model lets no UUID change, so the copy is made by way of JSON. */
static bool adopt_stored_runs(ResultDb *db, Result **result, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) document = NULL;

    for (unsigned i = 0; i < (*result)->runs->len; i++) {
        g_autofree char *uuid = resultdb_find_grown_run(db, *result, result_run_at(*result, i));
        if (!uuid || !g_hash_table_add(taken, g_strdup(uuid)))
            continue;
        if (!document)
            document = result_to_json(*result);
        json_object_set_new(json_array_get(json_object_get(document, "runs"), i), "uuid",
                            json_string(uuid));
    }
    if (!document)
        return true;
    Result *copy = result_from_json(document, (*result)->id, error);
    if (!copy)
        return false;
    result_free(*result);
    *result = copy;
    return true;
}

bool store_foreign(Cli *cli, Result **result, Stored *stored, GError **error)
{
    ResultDb *db = cli_db(cli, RESULTDB_WRITE, error);

    if (!db)
        return false;
    counterpart_mark_implausible(cli->settings, *result);
    resultdb_begin(db, RESULTDB_WRITE);
    bool done = adopt_stored_runs(db, result, error) && resultdb_store(db, *result, stored, error);
    return resultdb_end(db, done, error);
}

static void print_line(const Result *result, Stored stored)
{
    static const char *const verbs[] = {
        [STORED_NEW] = "Stored", [STORED_EXTENDED] = "Extended", [STORED_ALREADY] = "Already have"};
    unsigned runs = result->runs->len, cases = result->cases->len;

    print_text("%s %s '%s': %u run%s, %u case%s\n", verbs[stored], result->id,
               text_or(result->name, ""), runs, runs == 1 ? "" : "s", cases, cases == 1 ? "" : "s");
}

json_t *stored_to_json(const Result *result, Stored stored)
{
    static const char *const words[] = {
        [STORED_NEW] = "new", [STORED_EXTENDED] = "extended", [STORED_ALREADY] = "already"};

    return json_pack("{ss ss? ss si si}", "id", result->id, "name", result->name, "stored",
                     words[stored], "run_count", result->runs->len, "case_count",
                     result->cases->len);
}

void report_stored(const Result *result, Stored stored, bool as_json)
{
    g_autoptr(json_t) summary = stored_to_json(result, stored);

    if (as_json)
        print_json(summary);
    else
        print_line(result, stored);
}
