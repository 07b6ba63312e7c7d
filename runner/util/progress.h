/* How code below the command line tells the user what it is doing, without printing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    /* A line that stays. */
    void (*note)(void *data, const char *text);
    /* A line that the next one replaces. `fraction` and `left_s` may be NAN. NULL text clears it.
     */
    void (*status)(void *data, const char *text, double fraction, double left_s);
    /* A yes-or-no question: yes under --yes, no without a terminal. */
    bool (*consent)(void *data, const char *question);
    void *data;
} Progress;

/* With a NULL `progress` these say nothing, and consent is refused. */
void progress_note(const Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
void progress_status(const Progress *progress, const char *text, double fraction, double left_s);
bool progress_consent(const Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
