#include "runner/formats/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <time.h>

#include "runner/core/keys.h"
#include "runner/formats/csv.h"
#include "runner/formats/findings.h"
#include "runner/formats/json.h"
#include "runner/util/gzip.h"
#include "runner/util/json.h"
#include "runner/util/limits.h"

enum {
    RUNS_A_SIDE = 5
};

struct Bundle {
    GPtrArray *findings; /* borrowed Findings */
    Result *result;
};

Bundle *bundle_new(const Regressions *regressions)
{
    Bundle *bundle = g_new(Bundle, 1);
    bool any_stands = regressions_standing(regressions, false) > 0;

    *bundle = (Bundle){g_ptr_array_new(), result_new(NULL, "Driver regression")};
    for (unsigned i = 0; i < regressions->findings->len; i++) {
        Finding *finding = g_ptr_array_index(regressions->findings, i);
        if (finding->cause == CAUSE_DRIVER && finding->verdict == FINDING_REGRESSION &&
            finding_stands(finding) == any_stands)
            g_ptr_array_add(bundle->findings, finding);
    }
    return bundle;
}

void bundle_free(Bundle *bundle)
{
    if (!bundle)
        return;
    g_ptr_array_unref(bundle->findings);
    result_free(bundle->result);
    g_free(bundle);
}

static void want(GPtrArray *uuids, const Measurement *measurement)
{
    if (!g_ptr_array_find(uuids, measurement->run->uuid, NULL))
        g_ptr_array_add(uuids, (char *)measurement->run->uuid);
}

/* The finding's own run, and others of its machine under that driver. */
static void want_side(GPtrArray *uuids, const Series *series, const Measurement *chosen)
{
    const Level *level =
        series_level_at(series, (unsigned)series_find_level(series, chosen->run->driver));
    unsigned count = 1;

    want(uuids, chosen);
    for (unsigned i = level->first; i < level->end && count < RUNS_A_SIDE; i++) {
        const Measurement *other = series_measurement_at(series, i);
        if (other != chosen && other->run->machine == chosen->run->machine &&
            !other->run->left_out) {
            want(uuids, other);
            count++;
        }
    }
}

GPtrArray *bundle_wanted_runs(const Bundle *bundle)
{
    GPtrArray *uuids = g_ptr_array_new();

    for (unsigned i = 0; i < bundle->findings->len; i++) {
        const Finding *finding = g_ptr_array_index(bundle->findings, i);
        want_side(uuids, finding->series, finding->before);
        want_side(uuids, finding->series, finding->after);
    }
    return uuids;
}

static bool has_regressed(const Case *c, void *data)
{
    const Bundle *bundle = data;
    g_autofree char *key = case_key_unscaled(c); /* its series may have converted its scale */

    for (unsigned i = 0; i < bundle->findings->len; i++) {
        const Finding *finding = g_ptr_array_index(bundle->findings, i);
        g_auto(GStrv) keys = case_failure_keys(finding->series->c);
        if (finding->failure ? g_strv_contains((const char **)keys, key) : g_str_equal(*keys, key))
            return true;
    }
    return false;
}

static bool has_profile(const Result *result, const char *profile)
{
    for (unsigned i = 0; i < result->cases->len; i++)
        if (g_strcmp0(result_case_at(result, i)->profile, profile) == 0)
            return true;
    return false;
}

void bundle_add_run(Bundle *bundle, Result *run)
{
    Run *only = result_run_at(run, 0);
    g_autofree char *driver =
        g_strndup(text_or(facts_get(&only->system, SYSTEM_DRIVER), "run"), 32);
    g_autofree char *label = NULL;

    /* The label is also the name of its folder. */
    g_strcanon(driver, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    for (unsigned number = 1; !label || result_find_run(bundle->result, label); number++) {
        g_free(label);
        label = g_strdup_printf("driver-%s-run-%u", driver, number);
    }
    result_relabel_run(run, only, label);
    result_keep_cases(run, has_regressed, bundle);
    for (unsigned i = 0; i < only->trials->len; i++)
        if (!has_profile(run, run_trial_at(only, i)->profile))
            g_clear_pointer(&run_trial_at(only, i)->log, g_bytes_unref);
    result_merge(bundle->result, run);
}

static void describe_finding(GString *text, const Bundle *bundle, const Finding *finding)
{
    g_autofree char *headline = finding_headline(finding);
    g_auto(GStrv) sentences = finding_sentences(finding);
    const Run *good = result_find_run(bundle->result, finding->before->run->uuid);
    const Run *bad = result_find_run(bundle->result, finding->after->run->uuid);
    const char *command = facts_get(&bad->system, SYSTEM_COMMAND);

    g_string_append_printf(text, "%s\n", headline);
    for (char **sentence = sentences; *sentence; sentence++)
        g_string_append_printf(text, "  %s\n", *sentence);
    g_string_append_printf(text, "  Profile: %s %s\n  Good: %s/\n  Bad: %s/\n",
                           finding->series->c->profile, finding->series->c->arguments, good->label,
                           bad->label);
    if (command)
        g_string_append_printf(text, "  Measured with: %s\n", command);
    g_string_append_c(text, '\n');
}

static GString *make_readme(const Bundle *bundle)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < bundle->findings->len; i++)
        describe_finding(text, bundle, g_ptr_array_index(bundle->findings, i));
    g_string_append(
        text,
        "To reproduce it, run the first command three times under each driver, then the second:\n"
        "  runner benchmark ./result.json --name reproduction\n"
        "  runner regress\n\n"
        "Files:\n"
        "  findings.json          the above, as 'runner regress --json' prints it\n"
        "  result.json            the runs, with the cases that regressed, their builds and GPU "
        "readings\n"
        "  samples.csv            every trial's score\n"
        "  driver-*/system.json   each run's system snapshot\n"
        "  driver-*/trial-*.log   each trial's output, if the run kept it\n");
    g_autofree char *printable = text_printable(text->str);
    return g_string_assign(text, printable);
}

static bool add_file(struct archive *archive, const char *name, const void *data, size_t size)
{
    struct archive_entry *entry = archive_entry_new();
    g_autofree char *path = g_strconcat("regression/", name, NULL);

    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time(NULL), 0);
    bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
                 archive_write_data(archive, data, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return added;
}

/* These two take what they are given. */
static bool add_text(struct archive *archive, const char *name, GString *given)
{
    g_autoptr(GString) text = given;

    return add_file(archive, name, text->str, text->len);
}

static bool add_json(struct archive *archive, const char *name, json_t *given)
{
    g_autoptr(json_t) document = given;

    return add_text(archive, name, json_to_text(document, true));
}

static bool add_run_folder(struct archive *archive, const Run *run)
{
    g_autofree char *snapshot = g_strconcat(run->label, "/system.json", NULL);
    bool added = add_json(archive, snapshot, facts_to_json(&run->system));

    for (unsigned i = 0; i < run->trials->len && added; i++) {
        const Trial *trial = run_trial_at(run, i);
        if (!trial->log)
            continue;
        size_t size;
        const void *data = g_bytes_get_data(trial->log, &size);
        g_autoptr(GBytes) log = gzip_expand(data, size, LIMIT_LOG_BYTES, NULL);
        g_autofree char *name =
            g_strdup_printf("%s/trial-%u.log%s", run->label, trial->sequence, log ? "" : ".gz");
        data = g_bytes_get_data(log ? log : trial->log, &size); /* a damaged one goes as it is */
        added = add_file(archive, name, data, size);
    }
    return added;
}

static bool add_contents(struct archive *archive, const Bundle *bundle)
{
    json_t *findings = json_array();

    for (unsigned i = 0; i < bundle->findings->len; i++)
        json_array_append_new(findings, finding_to_json(g_ptr_array_index(bundle->findings, i)));
    bool added =
        add_json(archive, "findings.json",
                 json_pack("{si so}", "format", JSON_FORMAT_VERSION, "findings", findings)) &&
        add_text(archive, "README.txt", make_readme(bundle)) &&
        add_json(archive, "result.json", result_to_json(bundle->result)) &&
        add_text(archive, "samples.csv", result_to_raw_csv(bundle->result));
    for (unsigned i = 0; i < bundle->result->runs->len && added; i++)
        added = add_run_folder(archive, result_run_at(bundle->result, i));
    return added;
}

static la_ssize_t collect(struct archive *archive G_GNUC_UNUSED, void *packed, const void *data,
                          size_t size)
{
    g_string_append_len(packed, data, (gssize)size);
    return (la_ssize_t)size;
}

GString *bundle_pack(const Bundle *bundle, const char *file_name, GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autofree char *lower = g_ascii_strdown(file_name, -1);
    struct archive *archive = archive_write_new();
    bool done =
        archive_write_set_format_filter_by_ext_def(archive, lower, ".tar.gz") == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
        archive_write_open(archive, packed, NULL, collect, NULL) == ARCHIVE_OK &&
        add_contents(archive, bundle) && archive_write_close(archive) == ARCHIVE_OK;

    if (!done)
        error_set(error, RUNNER_ERROR_FAILED, "cannot pack %s: %s", file_name,
                  text_or(archive_error_string(archive), "unknown cause"));
    archive_write_free(archive);
    return done ? g_steal_pointer(&packed) : NULL;
}
