/* A bucket is one number, the time at which it is full again (the generic cell rate algorithm). */
#include "runner/server/rate.h"

enum {
    MOST_CLIENTS = 50000
};

struct RateLimit {
    GMutex lock;
    gint64 cost_us, capacity_us;
    GHashTable *full_at_us;
};

RateLimit *rate_limit_new(unsigned per_minute)
{
    RateLimit *limit = g_new(RateLimit, 1);

    g_mutex_init(&limit->lock);
    limit->cost_us = G_TIME_SPAN_MINUTE / per_minute;
    limit->capacity_us = limit->cost_us * per_minute;
    limit->full_at_us = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return limit;
}

void rate_limit_free(RateLimit *limit)
{
    g_hash_table_unref(limit->full_at_us);
    g_mutex_clear(&limit->lock);
    g_free(limit);
}

static gboolean is_full(void *client G_GNUC_UNUSED, void *full_at_us, void *now_us)
{
    return *(gint64 *)full_at_us <= *(gint64 *)now_us;
}

static gint64 *add_client(RateLimit *limit, const char *client, gint64 now_us)
{
    gint64 *full_at_us = g_memdup2(&now_us, sizeof now_us);

    if (g_hash_table_size(limit->full_at_us) >= MOST_CLIENTS &&
        g_hash_table_foreach_remove(limit->full_at_us, is_full, &now_us) < MOST_CLIENTS / 2)
        g_hash_table_remove_all(limit->full_at_us);
    g_hash_table_insert(limit->full_at_us, g_strdup(client), full_at_us);
    return full_at_us;
}

unsigned rate_limit_take(RateLimit *limit, const char *client, gint64 now_us)
{
    g_mutex_lock(&limit->lock);
    gint64 *full_at_us = g_hash_table_lookup(limit->full_at_us, client);
    if (!full_at_us)
        full_at_us = add_client(limit, client, now_us);
    gint64 after_us = MAX(*full_at_us, now_us) + limit->cost_us;
    gint64 wait_us = after_us - now_us - limit->capacity_us;
    if (wait_us <= 0)
        *full_at_us = after_us;
    g_mutex_unlock(&limit->lock);
    return wait_us <= 0 ? 0 : (unsigned)((wait_us - 1) / G_USEC_PER_SEC + 1);
}
