/* Input: a result file of any form. What is read must survive being written and read again, and
 * every way of comparing and showing it. */
#include "runner/cli/print_comparison.h"
#include "runner/cli/print_result.h"
#include "runner/core/group.h"
#include "runner/core/keys.h"
#include "runner/formats/comparison_json.h"
#include "runner/formats/composite.h"
#include "runner/formats/csv.h"
#include "runner/formats/json.h"
#include "runner/formats/result_file.h"
#include "runner/util/json.h"
#include "runner/util/limits.h"
#include "runner/util/xml.h"
#include "tests/fuzz/fuzz.h"
#include "web-export/report.h"

static GString *json_text(const Result *result)
{
    g_autoptr(json_t) document = result_to_json(result);

    return json_to_text(document, false);
}

static void read_back(const Result *result, GString *(*write)(const Result *))
{
    g_autoptr(GString) text = write(result);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) again = result_parse(text->str, text->len, "written", &error);

    g_assert_no_error(error);
    g_assert_cmpuint(again->runs->len, ==, result->runs->len);
}

static void compare(const Result *result, const View *view)
{
    g_autoptr(Comparison) comparison =
        comparison_new(result, view, DEFAULT_MIN_EFFECT_PERCENT, NULL);

    if (!comparison)
        return;
    g_autoptr(json_t) document = comparison_to_json(comparison);
    g_assert_nonnull(document);
    print_comparison(comparison, view->normalize);
    comparison_gate(comparison, NULL, NULL);
}

static void render(const Result *result, const View *view)
{
    const ReportOptions options = {.view = *view, .min_effect_percent = DEFAULT_MIN_EFFECT_PERCENT};
    g_autoptr(GString) csv = result_to_csv(result), raw = result_to_raw_csv(result);
    g_autoptr(GString) html = report_html(result, &options, NULL);
    g_autoptr(GString) markdown = report_markdown(result, &options, NULL);
    g_autoptr(GString) junit = report_junit(result, &options, NULL);
    const GString *texts[] = {csv, raw, html, markdown, junit};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_text(texts[i] ? texts[i]->str : "");
    g_autoptr(xmlDoc) parsed = junit ? xml_parse(junit->str, junit->len, "junit", NULL) : NULL;
    g_assert_true(!parsed == !junit);
    print_result(result, view);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const View view = {.outliers = size % OUTLIERS_RULE_COUNT, .normalize = size % 2};
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = result_parse_within(data, size, "input", MIB, &error);

    g_assert_true(!result != !error);
    if (!result)
        return 0;
    read_back(result, json_text);
    read_back(result, result_to_composite);
    compare(result, &view);
    render(result, &view);
    g_autoptr(Result) grouped = result_group_runs(result, SYSTEM_HOST_KIND, view.outliers, NULL);
    if (grouped)
        compare(grouped, &(View){0});
    if (view_apply(&view, result, NULL))
        read_back(result, result_to_composite);
    return 0;
}
