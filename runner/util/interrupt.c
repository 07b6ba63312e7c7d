#include "runner/util/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

/* A signal handler can reach nothing but a global. */
static atomic_bool requested;

static void note_signal(int number G_GNUC_UNUSED)
{
    requested = true;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal}, hangup;

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool interrupt_requested(void)
{
    return requested;
}

void interrupt_reset(void)
{
    requested = false;
}

bool interrupt_check(GError **error)
{
    return !requested || error_set(error, RUNNER_ERROR_INTERRUPTED, "interrupted");
}
