#include "runner/cli/table.h"

#include <string.h>
#include <unistd.h>

#include "runner/util/text.h"

typedef struct {
    Style style;
    char *text;
} Cell;

struct Table {
    const char *alignments;
    unsigned column_count;
    int *widths;
    GArray *cells;
};

enum {
    GAP = 2,
    NARROWEST_CUT = 12,
};

Table *table_new(const char *alignments)
{
    Table *table = g_new(Table, 1);

    table->alignments = alignments;
    table->column_count = (unsigned)strlen(alignments);
    table->widths = g_new0(int, table->column_count);
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    for (unsigned i = 0; i < table->cells->len; i++)
        g_free(g_array_index(table->cells, Cell, i).text);
    g_array_unref(table->cells);
    g_free(table->widths);
    g_free(table);
}

void table_cell(Table *table, Style style, const char *format, ...)
{
    int *width = &table->widths[table->cells->len % table->column_count];
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Cell cell = {style, text_printable(text)};
    *width = MAX(*width, text_width(cell.text));
    g_array_append_val(table->cells, cell);
}

void table_heading(Table *table, const char *const *titles)
{
    for (unsigned i = 0; i < table->column_count; i++)
        table_cell(table, STYLE_BOLD, "%s", titles[i]);
}

/* Narrows the widest column that may be cut, until the table fits. Piped output is never cut. */
static void fit_widths(const Table *table, int *widths)
{
    int excess = -GAP - output_columns(stdout);

    for (unsigned i = 0; i < table->column_count; i++)
        excess += widths[i] + GAP;
    for (excess *= isatty(STDOUT_FILENO); excess > 0; excess--) {
        int *widest = NULL;
        for (unsigned i = 0; i < table->column_count; i++)
            if (table->alignments[i] == 'c' && widths[i] > (widest ? *widest : NARROWEST_CUT))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

void table_print(const Table *table)
{
    g_autofree int *widths = g_memdup2(table->widths, table->column_count * sizeof(int));
    int pending = 0; /* spaces are printed only when text follows them */

    fit_widths(table, widths);
    for (unsigned i = 0; i < table->cells->len; i++) {
        const Cell *cell = &g_array_index(table->cells, Cell, i);
        unsigned column = i % table->column_count;
        int width = MIN(widths[column], text_width(cell->text)), spare = widths[column] - width;
        bool right = table->alignments[column] == 'r';
        g_autofree char *text = text_fit(cell->text, width);

        pending += right ? spare : 0;
        if (width > 0) {
            print_text("%*s", pending, "");
            print_to(stdout, cell->style, text);
            pending = 0;
        }
        pending += (right ? 0 : spare) + GAP;
        if (column == table->column_count - 1) {
            print_text("\n");
            pending = 0;
        }
    }
}
