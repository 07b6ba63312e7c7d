/* Stands in for libFuzzer's main: runs the target once on each file that is named. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *contents = NULL;
        size_t size;

        fprintf(stderr, "%s\n", argv[i]);
        g_assert_true(g_file_get_contents(argv[i], &contents, &size, NULL));
        /* No NUL follows, so a sanitizer sees a read past the end. */
        g_autofree uint8_t *exact = g_memdup2(contents, size);
        LLVMFuzzerTestOneInput(exact ? exact : (const uint8_t *)"", size);
    }
    return 0;
}
