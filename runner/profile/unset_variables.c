/* PTS's variables that describe things of which runner knows nothing. */
#include "runner/profile/profile_private.h"
#include "runner/profile/validate.h"
#include "runner/util/file.h"
#include "runner/util/limits.h"

static void check_file(const char *path, GRegex *use, GHashTable *told, Faults *faults)
{
    g_autoptr(GBytes) bytes = path ? file_read(path, LIMIT_DEFINITION_BYTES, NULL) : NULL;
    g_auto(GStrv) lines = g_strsplit(bytes ? bytes_text(bytes) : "", "\n", -1);

    for (long i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(use, lines[i], 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            if (!g_getenv(name) && g_hash_table_add(told, g_strdup(name)))
                faults_add(faults, SEVERITY_UNSUPPORTED, path, i + 1,
                           "runner does not set $%s; export it if the test needs it", name);
        }
    }
}

void validate_variables(const Profile *profile, Faults *faults)
{
    static const char *const scripts[] = {"install", "pre", "interim", "post", "support-check"};
    g_autoptr(GRegex) use = g_regex_new("\\$\\{?(CPU_FAMILY|GPU_DEVICE_ID|PTS_DIR|SYSTEM_TYPE|"
                                        "VIDEO_(WIDTH|HEIGHT|MONITOR_\\w+))\\b",
                                        G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *definition = g_build_filename(profile->folder, PROFILE_FILE, NULL);

    if (profile_find_option(profile, OPTION_RESOLUTION))
        return; /* it is named for its display modes */
    check_file(definition, use, told, faults);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autofree char *path = profile_script(profile, scripts[i]);
        check_file(path, use, told, faults);
    }
}
