/* Progress on stderr: notes, the progress bar and questions. */
#pragma once

#include "runner/util/progress.h"

typedef struct {
    const bool *assume_yes;
    bool bar_shown;
} Terminal;

/* Borrows `terminal`. */
Progress terminal_progress(Terminal *terminal);
