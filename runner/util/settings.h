/* Where things live, and the user's settings. A flag beats a variable, which beats the file. */
#pragma once

#include "runner/util/error.h"

typedef struct {
    char *home;        /* RUNNER_HOME, absolute; it may not exist yet */
    char *data_dir;    /* holds the shipped profiles/ and kernels/ */
    char *program;     /* this executable */
    char *config_path; /* config.ini */
    GKeyFile *config;
} Settings;

Settings *settings_load(GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The first of these that is not empty, or NULL. `flag` and `variable` may be NULL. Free it. */
char *settings_get(const Settings *settings, const char *flag, const char *variable,
                   const char *group, const char *key);
