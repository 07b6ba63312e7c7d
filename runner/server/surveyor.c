#include "runner/server/surveyor.h"

#include <malloc.h>

#include "resultdb/serving.h"
#include "runner/formats/findings.h"
#include "runner/util/json.h"

enum {
    SMALL_HISTORY_ENTRIES = 5000, /* read within a page's time */
    MOST_WAITING = 32,
    MOST_FILTERED = 8,
    REST_FACTOR = 9, /* the thread works a tenth of the time at most */
};

typedef struct Edition {
    guint64 generation;
    Survey survey;
    GBytes *json;
} Edition;

struct Surveyor {
    GMutex reading; /* guards `db`; taken before `lock` */
    ResultDb *db;
    GMutex lock; /* guards the rest */
    ResultDb *watch;
    DbState state;
    guint64 generation; /* counts the changes seen */
    Edition *whole;
    GHashTable *filtered;
    unsigned waiting;
    bool is_stopping;
    GCond stopping;
    GThread *thread;
};

static void edition_clear(void *data)
{
    Edition *edition = data;

    survey_clear(&edition->survey);
    g_bytes_unref(edition->json);
}

static void edition_release(Edition *edition)
{
    g_atomic_rc_box_release_full(edition, edition_clear);
}

void survey_hold_clear(SurveyHold *hold)
{
    g_clear_pointer(&hold->edition, edition_release);
}

static Edition *make_edition(ResultDb *db, const HistoryFilter *filter, GError **error)
{
    ShortText time = text_utc_now();
    g_autoptr(History) history = resultdb_history(db, filter, error);

    if (!history)
        return NULL;
    g_autoptr(Regressions) regressions = regress(history, &REGRESS_DEFAULTS);
    g_autoptr(json_t) document = regressions_to_json(regressions);
    Edition *edition = g_atomic_rc_box_new0(Edition);
    survey_fill(&edition->survey, regressions);
    edition->survey.time = time;
    edition->json = g_string_free_to_bytes(json_to_text(document, true));
    return edition;
}

/* NULL for no filter. */
static char *key_of(const HistoryFilter *filter)
{
    if (!filter->gpu && !filter->host && !filter->only && !filter->skip)
        return NULL;
    g_autoptr(json_t) parts =
        json_pack("[oooo]", json_text_or_null(filter->gpu), json_text_or_null(filter->host),
                  json_text_or_null(filter->only), json_text_or_null(filter->skip));
    return g_string_free(json_to_text(parts, false), FALSE);
}

/* This and the next three need `lock`. */
static bool notice_changes(Surveyor *surveyor, GError **error)
{
    DbState state;

    if (!resultdb_state(surveyor->watch, &state, error))
        return false;
    surveyor->generation += state.version != surveyor->state.version;
    surveyor->state = state;
    return true;
}

static Edition *kept(const Surveyor *surveyor, const char *key)
{
    return key ? g_hash_table_lookup(surveyor->filtered, key) : surveyor->whole;
}

static void keep(Surveyor *surveyor, const char *key, Edition *edition)
{
    if (!key) {
        g_clear_pointer(&surveyor->whole, edition_release);
        surveyor->whole = edition;
        return;
    }
    if (g_hash_table_size(surveyor->filtered) >= MOST_FILTERED)
        g_hash_table_remove_all(surveyor->filtered);
    g_hash_table_insert(surveyor->filtered, g_strdup(key), edition);
}

/* Gives up `lock` while it waits and reads. Those who wait for one change share one reading. */
static bool bring_up_to_date(Surveyor *surveyor, const HistoryFilter *filter, const char *key,
                             GError **error)
{
    guint64 wanted = surveyor->generation;

    surveyor->waiting++;
    g_mutex_unlock(&surveyor->lock);
    g_mutex_lock(&surveyor->reading);
    g_mutex_lock(&surveyor->lock);
    bool is_current = kept(surveyor, key) && kept(surveyor, key)->generation >= wanted;
    if (!is_current) {
        guint64 generation = surveyor->generation;
        g_mutex_unlock(&surveyor->lock);
        Edition *edition = make_edition(surveyor->db, filter, error);
        malloc_trim(0);
        g_mutex_lock(&surveyor->lock);
        if ((is_current = edition)) {
            edition->generation = generation;
            keep(surveyor, key, edition);
        }
    }
    g_mutex_unlock(&surveyor->reading);
    surveyor->waiting--;
    return is_current;
}

static void *keep_current(void *data)
{
    Surveyor *surveyor = data;

    g_mutex_lock(&surveyor->lock);
    while (!surveyor->is_stopping) {
        gint64 start_us = g_get_monotonic_time();
        /* A failure shows in the next request that needs a fresh survey. */
        if (notice_changes(surveyor, NULL) && surveyor->state.entries > SMALL_HISTORY_ENTRIES)
            bring_up_to_date(surveyor, &(HistoryFilter){0}, NULL, NULL);
        gint64 end_us = g_get_monotonic_time();
        gint64 next_us = end_us + MAX(G_USEC_PER_SEC, REST_FACTOR * (end_us - start_us));
        while (!surveyor->is_stopping &&
               g_cond_wait_until(&surveyor->stopping, &surveyor->lock, next_us))
            continue;
    }
    g_mutex_unlock(&surveyor->lock);
    return NULL;
}

static bool make_ready(Surveyor *surveyor, const HistoryFilter *filter, const char *key,
                       Freshness freshness, GError **error)
{
    const Edition *edition = kept(surveyor, key);
    bool may_lag = !key && surveyor->state.entries > SMALL_HISTORY_ENTRIES &&
                   (freshness == RECENT_IF_READY || (freshness == RECENT && edition));

    if (may_lag || (edition && edition->generation == surveyor->generation))
        return true;
    if (surveyor->waiting >= MOST_WAITING)
        return freshness == RECENT_IF_READY ||
               error_set(error, RUNNER_ERROR_LIMIT, "too many are waiting for the history");
    return bring_up_to_date(surveyor, filter, key, error);
}

bool surveyor_get(Surveyor *surveyor, const HistoryFilter *filter, Freshness freshness,
                  SurveyHold *hold, GError **error)
{
    g_autofree char *key = key_of(filter);

    g_mutex_lock(&surveyor->lock);
    bool ready = notice_changes(surveyor, error);
    guint64 wanted = surveyor->generation;
    ready = ready && make_ready(surveyor, filter, key, freshness, error);
    Edition *edition = ready ? kept(surveyor, key) : NULL;
    if (edition)
        *hold = (SurveyHold){.view = {&edition->survey, edition->generation < wanted},
                             .json = edition->json,
                             .edition = g_atomic_rc_box_acquire(edition)};
    g_mutex_unlock(&surveyor->lock);
    return ready;
}

Surveyor *surveyor_new(const char *home, GError **error)
{
    g_autoptr(ResultDb) db = resultdb_open(home, RESULTDB_READ, error);
    ResultDb *watch = db ? resultdb_open(home, RESULTDB_READ, error) : NULL;

    if (!watch)
        return NULL;
    Surveyor *surveyor = g_new0(Surveyor, 1);
    g_mutex_init(&surveyor->reading);
    g_mutex_init(&surveyor->lock);
    g_cond_init(&surveyor->stopping);
    surveyor->db = g_steal_pointer(&db);
    surveyor->watch = watch;
    surveyor->filtered =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)edition_release);
    surveyor->thread = g_thread_new("surveyor", keep_current, surveyor);
    return surveyor;
}

void surveyor_free(Surveyor *surveyor)
{
    if (!surveyor)
        return;
    g_mutex_lock(&surveyor->lock);
    surveyor->is_stopping = true;
    g_cond_signal(&surveyor->stopping);
    g_mutex_unlock(&surveyor->lock);
    resultdb_interrupt(surveyor->db);
    g_thread_join(surveyor->thread);
    resultdb_close(surveyor->db);
    resultdb_close(surveyor->watch);
    g_clear_pointer(&surveyor->whole, edition_release);
    g_hash_table_unref(surveyor->filtered);
    g_cond_clear(&surveyor->stopping);
    g_mutex_clear(&surveyor->lock);
    g_mutex_clear(&surveyor->reading);
    g_free(surveyor);
}
