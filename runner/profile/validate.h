/* Everything that is wrong with a profile or a suite. */
#pragma once

#include "runner/profile/catalog.h"
#include "runner/profile/faults.h"

/* The Faults, by file and line (free with g_ptr_array_unref). NULL only if there is no such
 * target. Nothing is run but `bash -n`, which only reads the scripts. */
Faults *validate_target(Catalog *catalog, const char *target, GError **error);

/* Adds a fault for each of PTS's variables that the profile uses and would find unset. */
void validate_variables(const Profile *profile, Faults *faults);
