/* Counts of requests, in Prometheus's text format. Safe between threads. */
#pragma once

#include <glib.h>

typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

/* `method` and `route` come from the table of routes, never from a client. */
void metrics_count(Metrics *metrics, const char *method, const char *route, unsigned status,
                   double seconds);

void metrics_append(Metrics *metrics, GString *out);
void metrics_append_gauge(GString *out, const char *name, const char *help, double value);
