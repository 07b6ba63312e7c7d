/* A token bucket for each client: a minute's requests may come at once. Safe between threads. */
#pragma once

#include <glib.h>

typedef struct RateLimit RateLimit;

RateLimit *rate_limit_new(unsigned per_minute);
void rate_limit_free(RateLimit *limit);

/* 0 if the request may go ahead; else the seconds until one may. */
unsigned rate_limit_take(RateLimit *limit, const char *client, gint64 now_us);
