#include "runner/util/settings.h"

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
    return settings->config ? g_steal_pointer(&settings) : NULL;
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
