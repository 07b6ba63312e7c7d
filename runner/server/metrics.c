#include "runner/server/metrics.h"

#include <math.h>
#include <string.h>

#include "runner/util/text.h"

#define REQUESTS "runner_http_requests_total"
#define DURATION "runner_http_request_duration_seconds"

static const double bounds_s[] = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 1, 5, 30, INFINITY};

enum {
    STATUS_END = 600,
    BOUND_COUNT = G_N_ELEMENTS(bounds_s),
};

typedef struct {
    size_t by_status[STATUS_END];
    size_t within[BOUND_COUNT];
    double total_s;
} Counts;

struct Metrics {
    GMutex lock;
    GTree *by_labels;
};

static int compare_labels(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new(Metrics, 1);

    g_mutex_init(&metrics->lock);
    metrics->by_labels = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_tree_unref(metrics->by_labels);
    g_mutex_clear(&metrics->lock);
    g_free(metrics);
}

void metrics_count(Metrics *metrics, const char *method, const char *route, unsigned status,
                   double seconds)
{
    g_autofree char *labels = g_strdup_printf("method=\"%s\",route=\"%s\"", method, route);

    g_mutex_lock(&metrics->lock);
    Counts *counts = g_tree_lookup(metrics->by_labels, labels);
    if (!counts)
        g_tree_insert(metrics->by_labels, g_steal_pointer(&labels), counts = g_new0(Counts, 1));
    counts->by_status[MIN(status, STATUS_END - 1)]++;
    counts->total_s += seconds;
    for (size_t i = 0; i < BOUND_COUNT; i++)
        counts->within[i] += seconds <= bounds_s[i];
    g_mutex_unlock(&metrics->lock);
}

static void append_header(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static gboolean append_requests(void *labels, void *data, void *out)
{
    const Counts *counts = data;

    for (unsigned status = 0; status < STATUS_END; status++)
        if (counts->by_status[status])
            g_string_append_printf(out, REQUESTS "{%s,status=\"%u\"} %zu\n", (char *)labels, status,
                                   counts->by_status[status]);
    return FALSE;
}

static gboolean append_durations(void *labels, void *data, void *out)
{
    const Counts *counts = data;

    for (size_t i = 0; i < BOUND_COUNT; i++)
        g_string_append_printf(out, DURATION "_bucket{%s,le=\"%s\"} %zu\n", (char *)labels,
                               isinf(bounds_s[i]) ? "+Inf" : text_exact(bounds_s[i]).text,
                               counts->within[i]);
    g_string_append_printf(out, DURATION "_sum{%s} %.6f\n" DURATION "_count{%s} %zu\n",
                           (char *)labels, counts->total_s, (char *)labels,
                           counts->within[BOUND_COUNT - 1]);
    return FALSE;
}

void metrics_append(Metrics *metrics, GString *out)
{
    g_mutex_lock(&metrics->lock);
    append_header(out, REQUESTS, "counter", "Requests that have ended.");
    g_tree_foreach(metrics->by_labels, append_requests, out);
    append_header(out, DURATION, "histogram", "From a request's first line to its reply's end.");
    g_tree_foreach(metrics->by_labels, append_durations, out);
    g_mutex_unlock(&metrics->lock);
}

void metrics_append_gauge(GString *out, const char *name, const char *help, double value)
{
    append_header(out, name, "gauge", help);
    g_string_append_printf(out, "%s %s\n", name, text_exact(value).text);
}
