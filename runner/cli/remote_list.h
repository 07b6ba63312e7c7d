/* `list results --server`. */
#pragma once

#include "runner/cli/cli.h"
#include "runner/remote/endpoint.h"

typedef struct {
    Endpoint server;
    gboolean remote;
    char *words, *gpu, *driver, *host, *profile, *limit;
    GOptionEntry table[10]; /* private */
} RemoteListFlags;

const GOptionEntry *remote_list_table(RemoteListFlags *flags);
void remote_list_clear(RemoteListFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RemoteListFlags, remote_list_clear)

/* Whether any of these flags was given. */
bool remote_list_wanted(const RemoteListFlags *flags);

/* A new array with the keys of the local rows, and more. */
json_t *remote_list_rows(Cli *cli, RemoteListFlags *flags, GError **error);
