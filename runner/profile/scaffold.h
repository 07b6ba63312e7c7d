/* Writes a new profile around a command. */
#pragma once

#include "runner/util/error.h"

typedef struct {
    const char *const *command; /* it will run in the current folder */
    const char *title;          /* NULL: the profile's name */
    const char *template;       /* an OutputTemplate; NULL: the sample is the wall time */
    const char *scale;          /* with a template; may be NULL */
    const char *proportion;     /* with a template */
} Scaffold;

/* The last part of `folder`, which must not exist, is the profile's name. */
bool scaffold_write(const Scaffold *scaffold, const char *folder, GError **error);
