#include "runner/cli/output.h"
#include "runner/cli/print_comparison.h"
#include "runner/cli/resolve.h"
#include "runner/cli/view_flags.h"
#include "runner/core/group.h"
#include "runner/core/keys.h"
#include "runner/formats/comparison_json.h"

static Result *load_together(Cli *cli, Endpoint *server, char **names, GError **error)
{
    g_autoptr(Result) all = resolve_result_with(cli, server, *names, LOAD_SAMPLES, error);

    if (!all)
        return NULL;
    for (names++; *names; names++) {
        g_autoptr(Result) next = resolve_result_with(cli, server, *names, LOAD_SAMPLES, error);
        if (!next)
            return NULL;
        result_merge(all, next);
    }
    return g_steal_pointer(&all);
}

/* The outlier rule is spent on the trials, before each run becomes one sample. */
static bool group_runs(Result **result, const char *group_by, View *view, GError **error)
{
    static const char *const names[] = {"driver", "host", "gpu", "toolkit", "kernel", NULL};
    static const char *const keys[] = {SYSTEM_DRIVER, SYSTEM_HOST_KIND, SYSTEM_GPU, SYSTEM_TOOLKIT,
                                       SYSTEM_KERNEL};
    int choice = cli_choice("grouping", group_by, names, error);
    Result *grouped =
        choice < 0 ? NULL : result_group_runs(*result, keys[choice], view->outliers, error);

    if (!grouped)
        return false;
    result_free(*result);
    *result = grouped;
    view->outliers = OUTLIERS_KEEP;
    return true;
}

/* Grouping leaves partial runs out, which must not turn one into a pass. */
static bool check_whole(const Result *result, GError **error)
{
    for (unsigned i = 0; i < result->runs->len; i++)
        if (result_run_at(result, i)->partial)
            return error_set(error, RUNNER_ERROR_INPUT,
                             "'%s' is partial, so it cannot pass; finish it with 'runner resume'",
                             result_run_at(result, i)->label);
    return true;
}

static bool run_compare(Cli *cli, GError **error)
{
    g_auto(ViewFlags) flags = {0};
    g_auto(Endpoint) server = {0};
    g_autofree char *group_by = NULL;
    gboolean json = FALSE, gate = FALSE;
    const GOptionEntry options[] = {
        {"fail-on-regression", 0, 0, G_OPTION_ARG_NONE, &gate,
         "Exit with 3 if a score is worse, or failed", NULL},
        {"group-by", 0, 0, G_OPTION_ARG_STRING, &group_by,
         "Make each run one sample of its driver, host, gpu, toolkit or kernel", "FACT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the comparison as JSON", NULL},
        ENDPOINT_OPTIONS(&server),
        {0},
    };
    g_auto(GStrv) names = cli_parse(
        cli, (const GOptionEntry *[]){options, view_flags_table(&flags), NULL}, 1, -1, error);

    if (!names || !view_flags_read(&flags, error))
        return false;
    g_autoptr(Result) result = load_together(cli, &server, names, error);
    if (!result || (group_by && gate && !check_whole(result, error)) ||
        (group_by && !group_runs(&result, group_by, &flags.view, error)) ||
        !view_select(&flags.view, result, error))
        return false;
    g_autoptr(Comparison) comparison =
        comparison_new(result, &flags.view, flags.min_effect_percent, error);
    if (!comparison || !comparison_check_common(comparison, error))
        return false;
    if (json) {
        g_autoptr(json_t) document = comparison_to_json(comparison);
        print_json(document);
    } else {
        print_comparison(comparison, flags.view.normalize);
    }
    return !gate || comparison_gate(comparison, NULL, error);
}

const Command command_compare = {
    .name = "compare",
    .topic = TOPIC_RESULTS,
    .operands = "RESULT...",
    .summary = "Set runs side by side, and say which differences are real",
    .examples = "  runner compare before after --fail-on-regression\n"
                "  runner compare platform --baseline bare-metal\n"
                "  runner compare nightly --group-by driver\n",
    .run = run_compare,
};
