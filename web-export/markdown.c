#include "web-export/markdown.h"

#include <stdbool.h>
#include <string.h>

#include "runner/util/text.h"

/* Whether this character would open a list, or turn its neighbours into a link. */
static bool is_special_here(const char *line, const char *at)
{
    bool opens_line = at == line + strspn(line, " 0123456789");

    if (opens_line && strchr("-+.)", *at) && (at[1] == ' ' || at[1] == '-' || !at[1]))
        return true;
    return g_str_has_prefix(at, "://") ||
           (*at == '.' && at - line >= 3 && !memcmp(at - 3, "www", 3));
}

void markdown_text(GString *out, const char *text)
{
    g_autofree char *line = g_strdelimit(text_printable(text_or(text, "")), "\n\t", ' ');

    for (const char *at = g_strstrip(line); *at; at++) {
        if (*at == '<') {
            g_string_append(out, "&lt;");
            continue;
        }
        if (strchr("\\`*_[]>|&~#$", *at) || (strchr("-+.):", *at) && is_special_here(line, at)))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        if (*at == '@') /* a word joiner, so that a label notifies nobody */
            g_string_append(out, "&#8288;");
    }
}

void markdown_cell(GString *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    markdown_text(g_string_append(out, "| "), text);
    g_string_append_c(out, ' ');
}

void markdown_end_row(GString *out)
{
    g_string_append(out, "|\n");
}

void markdown_table_head(GString *out, const char *alignments, const char *const *titles)
{
    for (size_t i = 0; alignments[i]; i++)
        markdown_cell(out, "%s", titles[i]);
    markdown_end_row(out);
    for (size_t i = 0; alignments[i]; i++)
        g_string_append(out, alignments[i] == 'r' ? "|---:" : "|---");
    markdown_end_row(out);
}
