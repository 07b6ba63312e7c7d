/* The kernel's and the distribution's files. `root` is "" or the tree of RUNNER_SYSROOT. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The file's trimmed text; NULL if it cannot be read. Free it. */
char *sysroot_read(const char *root, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* NAN unless the file holds one number. */
double sysroot_number(const char *root, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool sysroot_has(const char *root, const char *path);
/* The folder's names, sorted. Free with g_strfreev. */
char **sysroot_list(const char *root, const char *path);

/* The first group of the first match in `text`, where ^ and $ match at each line; NULL if there is
 * none. Accepts NULL. Free it. */
char *first_match(const char *text, const char *pattern);
/* The same in a file. */
char *sysroot_match(const char *root, const char *path, const char *pattern);

typedef struct {
    char *device_number; /* "259:2" */
    char *options;
    char *type;
    char *source; /* "/dev/nvme0n1p2" */
} Mount;

/* The mount that holds an absolute path; NULL if unknown. */
Mount *sysroot_mount(const char *root, const char *path);
void mount_free(Mount *mount);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mount, mount_free)
