#include "runner/util/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/util/file.h"
#include "runner/util/interrupt.h"
#include "runner/util/limits.h"
#include "runner/util/text.h"

/* Between SIGTERM and SIGKILL: time for mpirun and the like to end ranks outside the group. */
static const double grace_s = 1.0;
static const double query_timeout_s = 20.0;

typedef struct {
    const ChildSpec *spec;
    ChildResult *result;
    GPid group;
    int output_fd;
    gint64 started_us;
    double stopped_at_s; /* when it was told to end, or 0 */
    bool exited;
} Watch;

/* Starts a program in `group` (0: a new one), with default signal handling and only the three
 * standard descriptors. A negative descriptor stands for /dev/null. Returns 0 and sets errno. */
static GPid spawn(const ChildSpec *spec, GPid group, int input_fd, int output_fd)
{
    const int standard_fds[] = {input_fd, output_fd, output_fd};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    GPid pid = 0;

    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++) {
        if (standard_fds[fd] < 0)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, standard_fds[fd], fd);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    if (spec->folder)
        posix_spawn_file_actions_addchdir_np(&actions, spec->folder);
    int failure = posix_spawnp(&pid, spec->argv[0], &actions, &attributes, (char **)spec->argv,
                               spec->environment ? (char **)spec->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return failure ? 0 : pid;
}

/* The group's leader waits on a pipe that only we hold. If we are killed the pipe closes, and it
 * kills the group. While it is unreaped, the group's number cannot be reused either. */
static GPid spawn_guardian(int *lifeline_fd)
{
    const ChildSpec spec = {
        .argv = (const char *[]){"/bin/sh", "-c", "trap '' TERM INT HUP; read x; kill -9 0", NULL},
        .environment = (const char *[]){NULL},
    };
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return 0;
    GPid pid = spawn(&spec, 0, ends[0], -1);
    close(ends[0]);
    if (pid)
        *lifeline_fd = ends[1];
    else
        close(ends[1]);
    return pid;
}

static double elapsed_s(const Watch *watch)
{
    return (double)(g_get_monotonic_time() - watch->started_us) / G_USEC_PER_SEC;
}

static void stop_group(Watch *watch, ChildEnd reason)
{
    if (watch->stopped_at_s > 0)
        return;
    watch->stopped_at_s = elapsed_s(watch);
    watch->result->end = reason;
    kill(-watch->group, reason == CHILD_FLOODED ? SIGKILL : SIGTERM);
}

/* Returns what read(2) did. */
static ssize_t collect_output(Watch *watch)
{
    GString *output = watch->result->output;
    char block[1 << 16];
    ssize_t count = read(watch->output_fd, block, sizeof block);

    if (count > 0 && output->len + (size_t)count > LIMIT_LOG_BYTES) {
        stop_group(watch, CHILD_FLOODED);
        return 0;
    }
    g_string_append_len(output, block, MAX(count, 0));
    return count;
}

static gboolean on_output(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *watch)
{
    return collect_output(watch) != 0;
}

static void check_watched_files(Watch *watch)
{
    const char *const paths[] = {watch->spec->watched_path, watch->spec->other_watched_path};
    struct stat status;

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (paths[i] && stat(paths[i], &status) == 0 && (size_t)status.st_size > LIMIT_LOG_BYTES)
            stop_group(watch, CHILD_FLOODED);
}

/* A wrapper script dies of SIGTERM at once, while the program that it started is still tidying up.
 */
static bool in_grace(const Watch *watch)
{
    return watch->stopped_at_s > 0 && watch->result->end != CHILD_FLOODED &&
           elapsed_s(watch) <= watch->stopped_at_s + grace_s;
}

static gboolean on_tick(void *data)
{
    Watch *watch = data;
    const ChildSpec *spec = watch->spec;

    check_watched_files(watch);
    if (interrupt_requested())
        stop_group(watch, CHILD_SIGNALLED);
    if (spec->timeout_s > 0 && elapsed_s(watch) > spec->timeout_s)
        stop_group(watch, CHILD_TIMED_OUT);
    if (watch->stopped_at_s > 0 && !in_grace(watch))
        kill(-watch->group, SIGKILL);
    if (spec->on_tick)
        spec->on_tick(watch->group, spec->data);
    return G_SOURCE_CONTINUE;
}

static void on_child_exit(GPid pid G_GNUC_UNUSED, int status, void *data)
{
    Watch *watch = data;

    watch->exited = true;
    watch->result->wall_s = elapsed_s(watch);
    watch->result->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (watch->stopped_at_s == 0)
        watch->result->end = WIFEXITED(status) ? CHILD_EXITED : CHILD_SIGNALLED;
}

static void attach(GMainContext *context, GSource *source, GSourceFunc callback, Watch *watch)
{
    g_source_set_callback(source, callback, watch, NULL);
    g_source_attach(source, context);
    g_source_unref(source);
}

static void wait_for_exit(Watch *watch, GPid pid)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    bool piped = !watch->spec->may_leave_daemons;

    attach(context, g_child_watch_source_new(pid), G_SOURCE_FUNC(on_child_exit), watch);
    attach(context, g_timeout_source_new(CHILD_TICK_MS), on_tick, watch);
    if (piped)
        attach(context, g_unix_fd_source_new(watch->output_fd, G_IO_IN | G_IO_HUP),
               G_SOURCE_FUNC(on_output), watch);
    while (!watch->exited || in_grace(watch))
        g_main_context_iteration(context, TRUE);
    check_watched_files(watch);
    if (piped || watch->stopped_at_s > 0)
        kill(-watch->group, SIGKILL);
    while (collect_output(watch) > 0)
        continue;
}

/* ends[0] is ours to read, ends[1] the child's to write. */
static bool open_output(const ChildSpec *spec, int ends[2])
{
    if (!spec->may_leave_daemons)
        return pipe2(ends, O_CLOEXEC) == 0 && g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);
    ends[1] = open(spec->watched_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    ends[0] = ends[1] < 0 ? -1 : open(spec->watched_path, O_RDONLY | O_CLOEXEC);
    return ends[0] >= 0;
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

bool child_run(const ChildSpec *spec, ChildResult *result, GError **error)
{
    Watch watch = {.spec = spec, .result = result};
    int lifeline_fd = -1, ends[2] = {-1, -1};
    GPid pid = 0;

    *result = (ChildResult){.output = g_string_new(NULL)};
    if (!interrupt_check(error))
        return false;
    if (open_output(spec, ends))
        watch.group = spawn_guardian(&lifeline_fd);
    if (watch.group) {
        watch.output_fd = ends[0];
        watch.started_us = g_get_monotonic_time();
        pid = spawn(spec, watch.group, -1, ends[1]);
    }
    if (!pid)
        error_set_errno(error, RUNNER_ERROR_FAILED, "cannot start %s", spec->argv[0]);
    close_if_open(ends[1]);
    if (pid)
        wait_for_exit(&watch, pid);
    if (watch.group) {
        kill(watch.group, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(watch.group, NULL, 0));
    }
    close_if_open(lifeline_fd);
    close_if_open(ends[0]);
    return pid && interrupt_check(error);
}

void child_result_clear(ChildResult *result)
{
    if (result->output)
        g_string_free(result->output, TRUE);
    result->output = NULL;
}

char *child_describe_failure(const ChildResult *result)
{
    switch (result->end) {
    case CHILD_EXITED:
        return result->status ? g_strdup_printf("exited with status %d", result->status) : NULL;
    case CHILD_SIGNALLED:
        return g_strdup_printf("was ended by signal %d (%s)", result->status,
                               g_strsignal(result->status));
    case CHILD_TIMED_OUT:
        return g_strdup_printf("was stopped at its time limit, after %s",
                               text_duration(result->wall_s).text);
    case CHILD_FLOODED:
        break;
    }
    return g_strdup_printf("was stopped: it wrote more than the limit of %zu MiB of output",
                           LIMIT_LOG_BYTES / MIB);
}

char *child_query(const char *const *argv)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    const ChildSpec spec = {.argv = argv,
                            .environment = (const char *const *)environment,
                            .timeout_s = query_timeout_s};
    g_auto(ChildResult) result = {0};

    if (!child_run(&spec, &result, NULL) || result.end != CHILD_EXITED || result.status != 0)
        return NULL;
    return g_strstrip(g_utf8_make_valid(result.output->str, -1));
}
