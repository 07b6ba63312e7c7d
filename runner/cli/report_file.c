#include "runner/cli/report_file.h"

#include "runner/cli/output.h"
#include "runner/core/significance.h"
#include "runner/formats/composite.h"
#include "runner/formats/csv.h"
#include "runner/formats/json.h"
#include "runner/util/json.h"
#include "runner/util/text.h"
#include "web-export/report.h"

static GBytes *json_bytes(const Result *result)
{
    g_autoptr(json_t) document = result_to_json(result);

    return g_string_free_to_bytes(json_to_text(document, false));
}

GString *report_with_downloads(const Result *result, const View *view, double min_effect_percent,
                               GError **error)
{
    g_autoptr(GBytes) json = json_bytes(result);
    g_autoptr(GBytes) xml = g_string_free_to_bytes(result_to_composite(result));
    g_autoptr(GBytes) csv = g_string_free_to_bytes(result_to_csv(result));
    g_autofree char *csv_name = g_strconcat(text_or(result->id, "result"), ".csv", NULL);
    g_autofree char *json_name = g_strconcat(text_or(result->id, "result"), ".json", NULL);
    const Download downloads[] = {
        {"CSV", csv_name, "text/csv", csv, NULL},
        {"JSON", json_name, "application/json", json, NULL},
        {"XML", "composite.xml", "application/xml", xml, NULL},
        {0},
    };

    return report_html(result, &(ReportOptions){*view, min_effect_percent, downloads, NULL}, error);
}

bool report_write(const Result *result, const char *path, GError **error)
{
    g_autoptr(GString) page =
        report_with_downloads(result, &(View){0}, DEFAULT_MIN_EFFECT_PERCENT, error);

    return page && output_document(path, page->str, page->len, error);
}
