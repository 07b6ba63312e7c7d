/* From option arguments back to the entries that give them. The options are tried in order against
 * the arguments' words, and no dead end is tried twice, so the cross product is never walked. */
#include <string.h>

#include "runner/profile/combination_private.h"
#include "runner/util/text.h"

typedef struct {
    const Profile *profile;
    const char *arguments;
    Pick picks[LIMIT_OPTIONS];
    GStringChunk *typed;
    GHashTable *dead_ends;
} Match;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* Spaces count only as the gaps between words, and an option's text ends at one. */
static const char *skip_option_text(const char *at, const ProfileOption *option, const char *value)
{
    g_autofree char *whole = g_strconcat(option->prefix, value, option->postfix, NULL);
    const char *text = g_strstrip(whole);

    if (!*text)
        return at;
    while (*text && *text == *at) {
        text = *text == ' ' ? skip_spaces(text) : text + 1;
        at = *at == ' ' ? skip_spaces(at) : at + 1;
    }
    return !*text && (!*at || *at == ' ') ? skip_spaces(at) : NULL;
}

/* Nothing that a shell expands, and neither a flag nor a path. */
static bool is_plain_word(const char *word)
{
    if (!g_ascii_isalnum(*word))
        return false;
    while (g_ascii_isalnum(*word) || (*word && strchr("_.,:+-", *word)))
        word++;
    return !*word;
}

/* The word that stands where the option's value would; NULL if the option cannot take it. */
static const char *typed_value(Match *match, const ProfileOption *option, const char *at)
{
    g_autofree char *prefix = g_strstrip(g_strdup(option->prefix));
    size_t glued = strcspn(option->postfix, " ");

    if (!g_str_has_prefix(at, prefix))
        return NULL;
    const char *start = skip_spaces(at + strlen(prefix));
    size_t length = strcspn(start, " ");
    g_autofree char *word = g_strndup(start, length > glued ? length - glued : 0);
    if (!is_plain_word(word) || !option_takes_freely(option, word))
        return NULL;
    return g_string_chunk_insert_const(match->typed, word);
}

static bool match_from(Match *match, unsigned index, const char *at)
{
    if (index == match->profile->options->len)
        return !*at;
    const ProfileOption *option = profile_option_at(match->profile, index);
    size_t state = (size_t)(at - match->arguments) * LIMIT_OPTIONS + index;
    if (!g_hash_table_add(match->dead_ends, GSIZE_TO_POINTER(state)))
        return false;
    for (unsigned i = 0; i <= option->entries->len; i++) {
        const char *typed = i == option->entries->len ? typed_value(match, option, at) : NULL;
        Pick pick = i < option->entries->len ? pick_of_entry(option_entry_at(option, i))
                                             : (Pick){typed, typed, true};
        const char *rest = pick.value ? skip_option_text(at, option, pick.value) : NULL;
        match->picks[index] = pick;
        if (rest && match_from(match, index + 1, rest))
            return true;
    }
    return false;
}

Combination *combination_match(const Profile *profile, const char *arguments)
{
    g_autoptr(GStringChunk) typed = g_string_chunk_new(64);
    g_autoptr(GHashTable) dead_ends = g_hash_table_new(NULL, NULL);
    g_autofree char *trimmed = g_strstrip(g_strdup(text_or(arguments, "")));
    Match match = {
        .profile = profile, .arguments = trimmed, .typed = typed, .dead_ends = dead_ends};

    return match_from(&match, 0, trimmed) ? combination_of_picks(profile, match.picks) : NULL;
}
