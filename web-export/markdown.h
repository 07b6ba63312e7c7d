/* GitHub-flavoured Markdown in which users' text stays text. */
#pragma once

#include <glib.h>

/* On one line, and safe anywhere: in a heading, a list item or a table's cell. NULL is "". */
void markdown_text(GString *out, const char *text);

/* A table's first two lines. `alignments` has 'l' or 'r' for each title. */
void markdown_table_head(GString *out, const char *alignments, const char *const *titles);
/* Formats, then escapes all of it. */
void markdown_cell(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void markdown_end_row(GString *out);
