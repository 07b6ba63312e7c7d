#include "runner/util/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/util/interrupt.h"

struct Lock {
    int fd;
};

enum {
    RETRY_US = 50000
};

static int open_lock_file(const char *path)
{
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = open(path, flags | O_RDWR | O_CREAT | O_EXCL, 0644);

    if (fd >= 0) {
        fchmod(fd, 0644); /* whatever the umask, other users must be able to queue on it */
        return fd;
    }
    if (errno != EEXIST)
        return -1;
    /* NFS needs write access for an exclusive lock; another user's file allows only reading. */
    fd = open(path, flags | O_RDWR);
    return fd >= 0 ? fd : open(path, flags | O_RDONLY);
}

Lock *lock_try(const char *path, LockMode mode, GError **error)
{
    g_autoptr(Lock) lock = g_new(Lock, 1);

    lock->fd = open_lock_file(path);
    if (lock->fd >= 0 &&
        flock(lock->fd, LOCK_NB | (mode == LOCK_MODE_SHARED ? LOCK_SH : LOCK_EX)) == 0)
        return g_steal_pointer(&lock);
    if (errno == EWOULDBLOCK)
        error_set(error, RUNNER_ERROR_CONFLICT, "another runner holds %s", path);
    else
        error_set_errno(error, RUNNER_ERROR_FAILED, "cannot lock %s", path);
    return NULL;
}

Lock *lock_wait(const char *path, LockMode mode, const char *what, const Progress *progress,
                GError **error)
{
    for (bool told = false; interrupt_check(error); told = true) {
        g_autoptr(GError) cause = NULL;
        Lock *lock = lock_try(path, mode, &cause);
        if (lock)
            return lock;
        if (!error_is(cause, RUNNER_ERROR_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (!told)
            progress_note(progress, "waiting for another runner that is using %s", what);
        g_usleep(RETRY_US);
    }
    return NULL;
}

void lock_free(Lock *lock)
{
    if (lock && lock->fd >= 0)
        close(lock->fd);
    g_free(lock);
}
