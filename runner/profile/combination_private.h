/* Shared by the files that implement combination.h. */
#pragma once

#include "runner/profile/combination.h"
#include "runner/profile/profile_private.h"

/* One option's value: an entry of its menu, or typed text. Borrowed. */
typedef struct {
    const char *name, *value;
    bool typed;
} Pick;

static inline Pick pick_of_entry(const MenuEntry *entry)
{
    return (Pick){entry->name, entry->value, false};
}

/* `picks` has one for each of the profile's options. */
Combination *combination_of_picks(const Profile *profile, const Pick *picks);
