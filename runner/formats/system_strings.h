/* PTS describes a system in two strings of "Label: value" pairs, Hardware and Software. */
#pragma once

#include "runner/util/facts.h"

/* Sets the SYSTEM_* facts that the strings give, and always the host kind. Takes any bytes. */
void system_strings_read(Facts *system, const char *hardware, const char *software);

/* The strings as PTS would write them for this snapshot. Free them. */
char *system_strings_hardware(const Facts *system);
char *system_strings_software(const Facts *system);
