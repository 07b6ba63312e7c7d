#include "runner/util/settings.h"

#include <string.h>

#include "runner/util/file.h"
#include "runner/util/text.h"

/* `make` links build/data to the checkout's folders; `make install` fills PREFIX/share/runner. */
static char *find_data_dir(const char *program)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *beside = g_build_filename(folder, "data", NULL);
    g_autofree char *kernels = g_build_filename(beside, "kernels", NULL);

    if (g_file_test(kernels, G_FILE_TEST_IS_SYMLINK))
        return g_steal_pointer(&beside);
    return g_canonicalize_filename("../share/runner", folder);
}

/* Other INI dialects drop quotes and trailing comments. Here they would join the value. */
static bool check_values(const Settings *settings, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(settings->config, NULL);

    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(settings->config, *group, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_autofree char *value = settings_get(settings, NULL, NULL, *group, *key);
            if (value && (strchr("\"'", *value) || strstr(value, " # ") || strstr(value, " ; ")))
                return error_set(error, RUNNER_ERROR_INPUT,
                                 "%s: write [%s] %s without quotes, and any comment on a line of "
                                 "its own",
                                 settings->config_path, *group, *key);
        }
    }
    return true;
}

Settings *settings_load(GError **error)
{
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    const char *home = g_getenv("RUNNER_HOME");

    settings->home = text_is_empty(home) ? g_build_filename(g_get_user_data_dir(), "runner", NULL)
                                         : g_canonicalize_filename(home, NULL);
    settings->config_path = g_build_filename(g_get_user_config_dir(), "runner", "config.ini", NULL);
    settings->program = g_file_read_link("/proc/self/exe", error);
    if (!settings->program)
        return NULL;
    settings->data_dir = find_data_dir(settings->program);
    settings->config = file_read_ini(settings->config_path, error);
    return settings->config && check_values(settings, error) ? g_steal_pointer(&settings) : NULL;
}

void settings_free(Settings *settings)
{
    if (!settings)
        return;
    g_free(settings->home);
    g_free(settings->data_dir);
    g_free(settings->program);
    g_free(settings->config_path);
    if (settings->config)
        g_key_file_unref(settings->config);
    g_free(settings);
}

char *settings_get(const Settings *settings, const char *flag, const char *variable,
                   const char *group, const char *key)
{
    const char *given = text_or(flag, variable ? g_getenv(variable) : NULL);

    if (!text_is_empty(given))
        return g_strdup(given);
    /* The raw value: a backslash in a path or token is not an escape. */
    g_autofree char *value = g_key_file_get_value(settings->config, group, key, NULL);
    return value && *g_strstrip(value) ? g_steal_pointer(&value) : NULL;
}
