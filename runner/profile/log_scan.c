/* From an OutputTemplate to the lines of a log that may hold the result, and the token in each. */
#include <string.h>

#include "runner/profile/parser_private.h"
#include "runner/util/text.h"

typedef enum {
    PICK_MATCHING,  /* the lines that hold the search text */
    PICK_FOLLOWING, /* the line after one */
    PICK_PRECEDING, /* the line before one */
    PICK_LAST_LINE,
    PICK_WHOLE_LOG,
    PICK_NOTHING,
} Pick;

struct Scan {
    const Parser *parser;
    char separators[8];
    unsigned position; /* of the result among a line's tokens */
    Pick pick;
    char *search;
    Span log;
    const char *unread_end, *token_place;
    GString *line, *token;
};

typedef struct {
    const char *at;
    const char *separators;
    bool break_after_colon;
} Tokens;

static size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static Span span_of(const char *text)
{
    return (Span){text, text + strlen(text)};
}

static const char *span_find(Span span, const char *text)
{
    return memmem(span.start, span_length(span), text, strlen(text));
}

static bool span_is(Span span, const char *text)
{
    return span_length(span) == strlen(text) && memcmp(span.start, text, span_length(span)) == 0;
}

void append_replaced(GString *out, Span text, const char *old, const char *replacement)
{
    for (const char *found; old && (found = span_find(text, old));) {
        g_string_append_len(out, text.start, found - text.start);
        g_string_append(out, replacement);
        text.start = found + strlen(old);
    }
    g_string_append_len(out, text.start, (gssize)span_length(text));
}

/* An equals sign is a token of its own. */
static bool next_token(Tokens *tokens, Span *token)
{
    const char *at = tokens->at + strspn(tokens->at, tokens->separators);

    token->start = at;
    if (*at == '=')
        at++;
    else
        while (*at && *at != '=' && !strchr(tokens->separators, *at))
            if (*at++ == ':' && tokens->break_after_colon)
                break;
    token->end = tokens->at = at;
    return token->end > token->start;
}

static Tokens tokens_of(const Scan *scan, const char *text)
{
    return (Tokens){.at = text, .separators = scan->separators};
}

/* The line that holds `at`, with the newline before it: searches rely on that. */
static char *template_line_at(const char *template, const char *at)
{
    const char *newline = memrchr(template, '\n', (size_t)(at - template));
    const char *start = newline ? newline : template;

    return g_strndup(start, (size_t)(strchrnul(at, '\n') - start));
}

static void read_template_tokens(Scan *scan, const char *line, const char *key, char **label)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    bool exact = false, partial = false;
    Span token;

    append_replaced(spaced, span_of(line), ":#", " #");
    Tokens tokens = tokens_of(scan, g_strstrip(spaced->str));
    for (unsigned index = 0; next_token(&tokens, &token); index++) {
        if (!exact && (span_is(token, key) || (!partial && span_find(token, key)))) {
            scan->position = index;
            exact = span_is(token, key);
            partial = true;
        }
        if (!*label && span_length(token) > 1 && span_find(token, ":"))
            *label = g_strndup(token.start, span_length(token));
    }
}

static char *choose_search_text(const Scan *scan, const char *line, const char *key,
                                const char *label)
{
    const char *hint = scan->parser->line_hint;
    g_autofree char *lead = g_strndup(line, (size_t)(strstr(line, key) - line));
    const char *chosen = lead;

    if (hint && strstr(line, hint))
        chosen = hint;
    else if (label && !(*lead && span_find(scan->log, lead)))
        chosen = label;
    g_autofree char *trimmed = g_strstrip(g_strdup(chosen));
    return g_strdup(text_or(trimmed, chosen));
}

static void choose_lines(Scan *scan, const char *line, const char *key)
{
    const Parser *parser = scan->parser;
    g_autofree char *label = NULL;

    read_template_tokens(scan, line, key, &label);
    if (parser->line_before_hint || parser->line_after_hint) {
        scan->pick = parser->line_before_hint ? PICK_FOLLOWING : PICK_PRECEDING;
        scan->search = g_strdup(text_or(parser->line_before_hint, parser->line_after_hint));
    } else {
        scan->search = choose_search_text(scan, line, key, label);
        scan->pick = *scan->search ? PICK_MATCHING : PICK_WHOLE_LOG;
    }
}

static Span cut_log(const Parser *parser, Span log)
{
    const char *found = parser->delete_before ? span_find(log, parser->delete_before) : NULL;

    log.start = found ? found : log.start;
    found = parser->delete_after ? span_find(log, parser->delete_after) : NULL;
    log.end = found ? found : log.end;
    return log;
}

Scan *scan_new(const Parser *parser, const char *key, Span log)
{
    const char *template = parser->template;
    const char *at = g_strrstr(template, key);

    if (!at)
        return NULL;
    g_autofree char *line = template_line_at(template, at);
    bool touches_slash = (at > template && at[-1] == '/') || at[strlen(key)] == '/';
    Scan *scan = g_new0(Scan, 1);
    scan->parser = parser;
    scan->log = cut_log(parser, log);
    scan->unread_end = scan->token_place = scan->log.end;
    scan->line = g_string_new(NULL);
    scan->token = g_string_new(NULL);
    g_snprintf(scan->separators, sizeof scan->separators, " \t()%s%s",
               parser->format == FORMAT_CSV ? "," : "", touches_slash ? "/" : "");
    choose_lines(scan, line, key);
    return scan;
}

void scan_free(Scan *scan)
{
    if (!scan)
        return;
    g_free(scan->search);
    g_string_free(scan->line, TRUE);
    g_string_free(scan->token, TRUE);
    g_free(scan);
}

const char *scan_token_place(const Scan *scan)
{
    return scan->token_place;
}

const char *scan_search_text(const Scan *scan)
{
    return scan->search;
}

/* The line, with its newline, that ends at `end`. */
static Span line_ending_at(const Scan *scan, const char *end)
{
    size_t before = (size_t)(end - scan->log.start);
    const char *newline = before > 1 ? memrchr(scan->log.start, '\n', before - 1) : NULL;

    return (Span){newline ? newline + 1 : scan->log.start, end};
}

static Span line_starting_at(const Scan *scan, const char *start)
{
    const char *newline = memchr(start, '\n', (size_t)(scan->log.end - start));

    return (Span){start, newline ? newline + 1 : scan->log.end};
}

/* The last unread line in which the search text begins. Each line is looked at once. */
static bool find_previous(Scan *scan, Span *line)
{
    size_t length = strlen(scan->search);
    size_t overhang = strchr(scan->search, '\n') ? length - 1 : 0;
    const char *limit = scan->unread_end;

    while (scan->unread_end > scan->log.start) {
        *line = line_ending_at(scan, scan->unread_end);
        scan->unread_end = line->start;
        size_t reach = span_length(*line) + MIN(overhang, (size_t)(limit - line->end));
        if (memmem(line->start, reach, scan->search, length))
            return true;
    }
    return false;
}

static bool next_line(Scan *scan, Span *line)
{
    Pick pick = scan->pick;

    if (pick == PICK_WHOLE_LOG || pick == PICK_LAST_LINE) {
        *line = pick == PICK_WHOLE_LOG ? scan->log : line_ending_at(scan, scan->log.end);
        scan->pick = PICK_NOTHING;
        return true;
    }
    if (pick == PICK_NOTHING || !find_previous(scan, line))
        return false;
    if (pick == PICK_MATCHING)
        return true;
    *line = pick == PICK_FOLLOWING ? line_starting_at(scan, line->end)
                                   : line_ending_at(scan, line->start);
    /* For a LineAfterHint PTS reads the last line, and a public profile depends on it. */
    if (!scan->parser->combine)
        scan->pick = pick == PICK_PRECEDING ? PICK_LAST_LINE : PICK_NOTHING;
    return true;
}

static bool token_before(Tokens tokens, const char *word, Span *found)
{
    Span token;

    for (bool any = false; next_token(&tokens, &token); any = true) {
        if (span_is(token, word))
            return any;
        *found = token;
    }
    return false;
}

static bool token_after(Tokens tokens, const char *word, Span *found)
{
    bool passed = false;

    while (next_token(&tokens, found)) {
        if (passed && !(span_length(*found) == 1 && strchr(":,-=", *found->start)))
            return true;
        passed = passed || span_is(*found, word);
    }
    return false;
}

static bool token_at(Tokens tokens, unsigned position, Span *found)
{
    for (unsigned index = 0; next_token(&tokens, found); index++)
        if (index == position)
            return true;
    return false;
}

static bool find_token(const Scan *scan, const char *line, Span *found)
{
    const Parser *parser = scan->parser;
    Tokens tokens = tokens_of(scan, line);

    if (parser->before_string)
        return token_before(tokens, parser->before_string, found);
    if (parser->after_string)
        return token_after(tokens, parser->after_string, found);
    if (token_at(tokens, scan->position, found))
        return true;
    tokens.break_after_colon = true;
    return token_at(tokens, scan->position, found);
}

bool scan_next(Scan *scan, const char **line, const char **token)
{
    const Parser *parser = scan->parser;
    Span text, found;

    if (!next_line(scan, &text))
        return false;
    append_replaced(g_string_truncate(scan->line, 0), text, parser->turn_to_space, " ");
    *line = g_strstrip(scan->line->str);
    *token = NULL;
    if (!find_token(scan, *line, &found))
        return true;
    scan->token_place = text.start + (found.start - *line);
    append_replaced(g_string_truncate(scan->token, 0), found, parser->strip, "");
    if (parser->strip_postfix && g_str_has_suffix(scan->token->str, parser->strip_postfix))
        g_string_truncate(scan->token, scan->token->len - strlen(parser->strip_postfix));
    *token = g_strstrip(scan->token->str);
    return true;
}
