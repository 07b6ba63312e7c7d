/* Keeps what follows from the whole history: regressions, charts and ranks. Reading a large history
 * takes seconds, so one is read at a time, and pages make do with the last while a thread of this
 * module's own makes the next. */
#pragma once

#include "resultdb/history.h"
#include "web-export/server.h"

typedef struct Surveyor Surveyor;

typedef enum {
    FRESH,           /* with every upload so far, whatever the wait */
    RECENT,          /* for a large history, the last one made */
    RECENT_IF_READY, /* the same, or none */
} Freshness;

/* All zero holds none. */
typedef struct {
    SurveyView view;
    GBytes *json; /* as `regress --json` */
    struct Edition *edition;
} SurveyHold;

Surveyor *surveyor_new(const char *home, GError **error);
void surveyor_free(Surveyor *surveyor);

/* With any filter it is FRESH. RUNNER_ERROR_LIMIT if too many are waiting already. */
bool surveyor_get(Surveyor *surveyor, const HistoryFilter *filter, Freshness freshness,
                  SurveyHold *hold, GError **error);

void survey_hold_clear(SurveyHold *hold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SurveyHold, survey_hold_clear)
