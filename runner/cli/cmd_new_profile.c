#include <string.h>

#include "runner/cli/cli.h"
#include "runner/cli/output.h"
#include "runner/profile/scaffold.h"
#include "runner/util/text.h"

static bool run_new_profile(Cli *cli, GError **error)
{
    static const char *const proportions[] = {"HIB", "LIB", NULL};
    g_autofree char *template = NULL, *scale = NULL, *proportion = NULL, *title = NULL;
    const GOptionEntry options[] = {
        {"template", 0, 0, G_OPTION_ARG_STRING, &template,
         "A line of its output, with #_RESULT_# for the number; without one, it is timed", "LINE"},
        {"scale", 0, 0, G_OPTION_ARG_STRING, &scale, "That number's unit", "TEXT"},
        {"proportion", 0, 0, G_OPTION_ARG_STRING, &proportion,
         "Whether higher (the default) or lower is better", "HIB|LIB"},
        {"title", 0, 0, G_OPTION_ARG_STRING, &title, "Default: the name", "TEXT"},
        {0},
    };
    g_auto(GStrv) words = cli_parse(cli, (const GOptionEntry *[]){options, NULL}, 2, -1, error);

    if (!words)
        return false;
    int direction = cli_choice("proportion", text_or(proportion, "HIB"), proportions, error);
    if (direction < 0)
        return false;
    if (!template && (scale || proportion))
        return error_set(error, RUNNER_ERROR_INPUT,
                         "--scale and --proportion describe the number in a --template");
    bool is_path = strchr(words[0], '/');
    g_autofree char *folder = is_path
                                  ? g_canonicalize_filename(words[0], NULL)
                                  : g_strconcat(cli->settings->home, "/profiles/", words[0], NULL);
    const Scaffold scaffold = {(const char *const *)words + 1, title, template, scale,
                               proportions[direction]};
    if (!scaffold_write(&scaffold, folder, error))
        return false;
    g_autofree char *quoted = g_shell_quote(words[0]);
    print_text("%s\n", folder);
    progress_note(&cli->progress, "Measure it with: runner benchmark %s",
                  strchr(words[0], ' ') ? quoted : words[0]);
    return true;
}

const Command command_new_profile = {
    .name = "new-profile",
    .topic = TOPIC_PROFILES,
    .operands = "NAME|FOLDER -- COMMAND...",
    .summary = "Make a working profile around your own program",
    .examples =
        "  runner new-profile sort -- ./sort-test 1000000\n"
        "  runner new-profile ./fft --template 'rate: #_RESULT_#' --scale GB/s -- ./fft-test\n",
    .run = run_new_profile,
};
