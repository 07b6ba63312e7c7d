/* Table-driven command-line options: `--name value` or `--name=value`. */
#ifndef KERNELS_COMMON_OPTIONS_H
#define KERNELS_COMMON_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Set exactly one target. It holds the default, which stays when the option is not given. */
typedef struct {
    const char *name; /* without the dashes */
    const char *help; /* states the default, except for a choice */

    int *choice;                /* an index into `choices` */
    const char *const *choices; /* ends with NULL; letter case is ignored */
    uint64_t *count;            /* a whole number from `min` to `max` */
    uint64_t *bytes;            /* the same, and takes KB, MB, GB, KiB, MiB or GiB */
    double *number;             /* from `min` to `max` */
    const char **text;
    bool *flag; /* takes no value */

    uint64_t min, max;
} Option;

/* Stores `value` in the option's target, or exits with a usage error. */
void option_set(const Option *option, const char *value);

/* Applies the arguments to two tables, each ending with an entry that has no name. Exits on bad
 * usage. Returns false, having set nothing, if the arguments ask for help. */
bool options_parse(const Option *own, const Option *common, int argc, char **argv);

void options_print_help(const Option *options);

#ifdef __cplusplus
}
#endif

#endif
