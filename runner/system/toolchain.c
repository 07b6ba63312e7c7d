/* The compilers that kernels/build.sh would use. */
#include "runner/system/private.h"
#include "runner/system/sysroot.h"
#include "runner/util/child.h"
#include "runner/util/text.h"

static void describe_c_compiler(Facts *facts)
{
    g_autofree char *command = g_strconcat(text_or(g_getenv("CC"), "cc"), " -v", NULL);
    g_auto(GStrv) argv = text_split(command, " \t");
    g_autofree char *output = child_query((const char *const *)argv);
    g_autofree char *gcc = first_match(output, "^gcc version ([\\d.]+)");
    g_autofree char *clang = first_match(output, "clang version ([\\d.]+)");
    g_autofree char *configuration = first_match(output, "^Configured with: \\S+(.*)");

    if (gcc || clang) {
        facts_setf(facts, SYSTEM_COMPILER, "%s %s", gcc ? "GCC" : "Clang", gcc ? gcc : clang);
    } else {
        g_autofree char *first_line = first_match(output, "(.+)");
        facts_set(facts, SYSTEM_COMPILER, first_line);
    }
    facts_set(facts, SYSTEM_COMPILER_CONFIGURATION, configuration);
}

static char *find_nvcc(const char *root)
{
    const char *chosen = g_getenv("NVCC"), *home = g_getenv("CUDA_HOME");
    g_autofree char *in_home = text_is_empty(home) ? NULL : g_strconcat(home, "/bin/nvcc", NULL);
    g_autofree char *usual = g_strconcat(root, "/usr/local/cuda/bin/nvcc", NULL);
    const char *const places[] = {"nvcc", in_home, usual};
    char *found = NULL;

    if (!text_is_empty(chosen))
        return g_find_program_in_path(chosen);
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !found; i++)
        found = places[i] ? g_find_program_in_path(places[i]) : NULL;
    return found;
}

void toolchain_describe(const char *root, Facts *facts)
{
    g_autofree char *nvcc = find_nvcc(root);
    g_autofree char *output = nvcc ? child_query((const char *[]){nvcc, "--version", NULL}) : NULL;
    g_autofree char *version = first_match(output, ", V([\\d.]+)");

    describe_c_compiler(facts);
    facts_set(facts, SYSTEM_TOOLKIT, version);
}
