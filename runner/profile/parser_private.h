/* Shared by the files that implement parser.h, and by the profile's loader. */
#pragma once

#include "runner/profile/faults.h"
#include "runner/profile/parser.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define RESULT_KEY "#_RESULT_#"

typedef enum {
    KEY_FIXED,
    KEY_COMMAND_ARGUMENTS,
    KEY_OPTION_ARGUMENTS,
} KeySource;

typedef enum {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_XML,
} LogFormat;

typedef enum {
    COMBINE_NONE,
    COMBINE_MEAN,
    COMBINE_GEOMETRIC_MEAN,
    COMBINE_HARMONIC_MEAN,
    COMBINE_REPORT_ALL,
} Combine;

/* One ResultsParser. Text that is searched for is as written; NULL stands for empty. */
typedef struct {
    char *template, *match_arguments;
    char *stand_in_key; /* where the template lacks RESULT_KEY; it may be "" */
    char *line_hint, *line_before_hint, *line_after_hint;
    char *delete_before, *delete_after;
    char *before_string, *after_string;
    char *turn_to_space, *strip, *strip_postfix;
    char *scale, *proportion, *display_format, *description, *append;
    double divide_by, divisor, multiply_by; /* 0: not given */
    KeySource key_source;
    LogFormat format;
    Combine combine;
    bool secondary;
} Parser;

struct ResultsDefinition {
    GPtrArray *parsers; /* Parser */
    bool timed;
    char *omitted; /* the first thing in it that we do not support */
};

extern const char *const PROPORTIONS[];
extern const char *const DISPLAY_FORMATS[];

ResultsDefinition *results_definition_read(const xmlDoc *document, Faults *faults);

/* A stretch of the log. */
typedef struct {
    const char *start, *end;
} Span;

/* Reads the tokens at which a template's key points, from the log's end towards its start. */
typedef struct Scan Scan;

/* `log` is a string whose lines end in LF. NULL if the template lacks `key`. */
Scan *scan_new(const Parser *parser, const char *key, Span log);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* Moves to the next candidate line. `*token` is NULL if that line has none in the right place.
 * Both are the scan's, until the next call. */
bool scan_next(Scan *scan, const char **line, const char **token);
/* About where in the log the last token was. */
const char *scan_token_place(const Scan *scan);
/* What chooses the candidate lines; "" if nothing does. */
const char *scan_search_text(const Scan *scan);

/* Appends `text` with each `old` replaced. Unlike g_string_replace it takes linear time. */
void append_replaced(GString *out, Span text, const char *old, const char *replacement);

typedef enum {
    NUMBER_NONE,
    NUMBER_PLAIN,
    NUMBER_CONVERTED, /* from a suffix or a duration */
    NUMBER_NOT_FINITE,
} NumberKind;

NumberKind number_read(const char *token, const char *line, double *value);
/* How many decimals a number's text shows. */
int number_decimals(const char *text);
/* Half away from zero, on the decimal value. */
double number_round(double value, int decimals);
