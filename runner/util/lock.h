/* Advisory locks on files. The kernel releases one when its holder dies, so none goes stale. */
#pragma once

#include "runner/util/error.h"
#include "runner/util/progress.h"

typedef struct Lock Lock;

typedef enum {
    LOCK_MODE_EXCLUSIVE,
    LOCK_MODE_SHARED,
} LockMode;

/* Creates the file if need be. RUNNER_ERROR_CONFLICT if another process holds it. */
Lock *lock_try(const char *path, LockMode mode, GError **error);

/* Waits for it, after saying "waiting for another runner that is using WHAT". Ctrl-C ends the wait.
 */
Lock *lock_wait(const char *path, LockMode mode, const char *what, const Progress *progress,
                GError **error);

void lock_free(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_free)
