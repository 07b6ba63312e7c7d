#include "runner/cli/print_result.h"

#include <math.h>

#include "runner/cli/print_parts.h"
#include "runner/core/wording.h"

enum {
    NARROWEST_BAR = 8,
    WIDEST_BAR = 32,
    NARROWEST_NAME = 8,
};

typedef struct {
    const Comparison *comparison;
    Widths widths;
    int name, bar; /* their widths */
} Listing;

static void print_series(const Entry *entry)
{
    g_autoptr(GArray) series = entry_series(entry);
    SeriesRange range = series_range(series);

    print_text("min %s, mean %s, max %s\n", wording_score(range.minimum).text,
               wording_score(range.mean).text, wording_score(range.maximum).text);
}

/* The line after its name. */
static void print_measure(const Listing *listing, const Section *section, const Measure *measure,
                          double largest)
{
    g_autofree char *peak = g_strdup_printf("%.0f%% of peak", measure->percent_of_peak);
    g_autofree char *bar = bar_text(fabs(measure->score.value) / largest, listing->bar);
    bool is_verified = measure->entry->verified == VERIFIED_YES && measure_has_score(measure);

    if (section->kind == SECTION_LINES && measure_has_score(measure)) {
        print_series(measure->entry);
        return;
    }
    print_figure(measure, &listing->widths);
    print_left(STYLE_GOOD, is_verified ? "✓" : "", listing->widths.verified);
    print_right(STYLE_PLAIN, isnan(measure->percent_of_peak) ? "" : peak, listing->widths.peak);
    print_text("%s\n", bar);
    print_remarks(measure);
}

static void print_note(const Row *row, const char *indent)
{
    g_autofree char *note = wording_row_note(row);

    if (note)
        print_wrapped(STYLE_DIM, indent, note);
}

/* One run: a line for each option. */
static void print_options(const Listing *listing, const Section *section)
{
    const Row *rows = listing->comparison->rows;
    bool one_note = !section->notes_differ;
    double largest = 0;

    print_heading(section->title, section->subtitle, &rows[section_item_at(section, 0)->row]);
    if (one_note)
        print_note(&rows[section_item_at(section, 0)->row], "  ");
    for (unsigned i = 0; i < section->items->len; i++)
        largest = fmax(largest, row_largest(&rows[section_item_at(section, i)->row]));
    for (unsigned i = 0; i < section->items->len; i++) {
        const Item *item = section_item_at(section, i);
        bool fits = text_width(item->name) <= listing->name;
        if (!rows[item->row].baseline)
            continue;
        if (!fits)
            print_wrapped(STYLE_PLAIN, "  ", item->name);
        print_text("  ");
        print_left(STYLE_PLAIN, fits ? item->name : "", listing->name);
        print_measure(listing, section, rows[item->row].baseline,
                      section->items->len > 1 ? largest : NAN);
        if (!one_note)
            print_note(&rows[item->row], "    ");
    }
}

/* Several runs: a line for each. */
static void print_cases(const Listing *listing, const Section *section)
{
    for (unsigned i = 0; i < section->items->len; i++) {
        const Row *row = &listing->comparison->rows[section_item_at(section, i)->row];
        double largest = row_largest(row);

        print_heading(section->title, row->c->description, row);
        print_note(row, "  ");
        for (unsigned m = 0; m < row->measures->len; m++) {
            const Measure *measure = row_measure_at(row, m);
            print_label(listing->comparison, measure->run, &listing->widths, listing->name);
            print_measure(listing, section, measure, largest);
        }
    }
}

static Listing plan_listing(const Comparison *comparison, const GPtrArray *sections)
{
    Listing listing = {comparison, widths_of(comparison), 0, 0};
    const Widths *widths = &listing.widths;
    int room = output_columns(stdout) - 3 - figure_width(widths) - 2 * widths->verified -
               (widths->peak ? widths->peak + 1 : 0);
    int longest = comparison->run_count > 1 ? widths->label : 1;

    for (unsigned s = 0; s < sections->len && comparison->run_count == 1; s++) {
        const Section *section = g_ptr_array_index(sections, s);
        for (unsigned i = 0; i < section->items->len && section->kind != SECTION_SWEEP; i++)
            longest = MAX(longest, text_width(section_item_at(section, i)->name));
    }
    listing.name = MIN(longest, MAX(NARROWEST_NAME, room - NARROWEST_BAR));
    listing.bar = MIN(WIDEST_BAR, room - listing.name);
    return listing;
}

void print_result(const Result *result, const View *view)
{
    const View plain = {.outliers = view ? view->outliers : OUTLIERS_KEEP};
    g_autoptr(Comparison) comparison =
        comparison_new(result, &plain, DEFAULT_MIN_EFFECT_PERCENT, NULL);
    g_autofree char *title =
        g_strdup_printf("%s%s%s%s", text_or(result->name, "Result"), result->id ? " (" : "",
                        text_or(result->id, ""), result->id ? ")" : "");

    print_wrapped(STYLE_BOLD, "", title);
    if (!text_is_empty(result->notes))
        print_wrapped(STYLE_PLAIN, "", result->notes);
    if (!comparison) {
        print_text("It has no runs.\n");
        return;
    }
    g_autoptr(GPtrArray) sections = layout_new(comparison);
    Listing listing = plan_listing(comparison, sections);
    print_runs(comparison, false);
    for (unsigned i = 0; i < sections->len; i++) {
        const Section *section = g_ptr_array_index(sections, i);
        if (section->kind == SECTION_SWEEP)
            print_sweep(comparison, section, false);
        else
            (comparison->run_count == 1 ? print_options : print_cases)(&listing, section);
    }
    if (listing.widths.error || listing.widths.verified)
        print_styled(STYLE_DIM, "\n± is the standard error over N trials%s.\n",
                     listing.widths.verified ? "; ✓ marks verified output" : "");
    print_conclusions(conclusions_of_cautions(comparison), "! ");
}

void print_run(const Result *result, const Run *run)
{
    g_autoptr(Result) alone = result_new(result->id, result->name);
    Run *copy = result_add_run(alone, run->uuid, run->label);

    text_assign(&copy->time, run->time);
    copy->duration_s = run->duration_s;
    copy->partial = run->partial;
    facts_update(&copy->system, &run->system);
    for (unsigned i = 0; i < result->cases->len; i++) {
        const Case *source = result_case_at(result, i);
        const Entry *entry = case_find_entry(source, run);
        if (!entry)
            continue;
        CaseSpec spec = case_spec(source);
        Case *c = result_add_case(alone, &spec);
        text_assign(&c->parent, source->parent);
        facts_update(&c->traits, &source->traits);
        entry_assign(case_add_entry(c, copy), entry);
    }
    print_result(alone, NULL);
}
