/* A small map of text to text that keeps its order. An unknown fact is absent, never "" or 0. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* All zero is the empty map, so it can be a member or a `g_auto(Facts) facts = {0}`. */
typedef struct {
    char **pairs; /* key, value, key, value, ...: interned GRefStrings, as most of them repeat */
    unsigned count;
} Facts;

void facts_clear(Facts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

/* Copies both. A NULL or empty value removes the key. Bytes that are not UTF-8 are replaced. */
void facts_set(Facts *facts, const char *key, const char *value);
void facts_setf(Facts *facts, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* NAN removes the key. */
void facts_set_number(Facts *facts, const char *key, double value);
/* Sets each of `source`'s facts. */
void facts_update(Facts *facts, const Facts *source);

/* NULL if absent. */
const char *facts_get(const Facts *facts, const char *key);
/* NAN if absent or not a number. */
double facts_number(const Facts *facts, const char *key);
bool facts_is(const Facts *facts, const char *key, const char *value);

const char *facts_key_at(const Facts *facts, unsigned index);
const char *facts_value_at(const Facts *facts, unsigned index);

/* A new object of strings. */
json_t *facts_to_json(const Facts *facts);
/* Sets an object's members; one that is no string is kept as its JSON text. Accepts NULL. */
void facts_update_from_json(Facts *facts, const json_t *object);

/* The same two for compact JSON text, and much quicker. Free the text. */
char *facts_to_text(const Facts *facts);
void facts_update_from_text(Facts *facts, const char *text);
