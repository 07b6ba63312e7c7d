#include "runner/core/compare_rows.h"

#include <math.h>
#include <stdlib.h>

#include "runner/core/keys.h"
#include "runner/core/units.h"

static Measure measure_of(const Case *c, const Entry *entry, unsigned run, double factor,
                          OutlierRule rule)
{
    Score score = entry_score(entry, rule);
    double percent_of_peak =
        100 * speed_ratio(case_direction(c) < 0 ? -1 : 1, entry->ceiling, score.value);

    score.value *= factor;
    score.moments.mean *= factor;
    score.moments.sd *= factor;
    score.moments.se *= factor;
    if (isinf(score.moments.se))
        score.moments.se = NAN;
    return (Measure){
        .entry = entry,
        .run = run,
        .factor = factor,
        .score = score,
        .percent_of_peak = percent_of_peak < 1e9 ? percent_of_peak : NAN,
        .change = {NAN, NAN, NAN, NAN},
        .speed = NAN,
        .clock_percent = NAN,
    };
}

static int by_run(const void *a, const void *b)
{
    unsigned left = ((const Measure *)a)->run, right = ((const Measure *)b)->run;

    return (left > right) - (left < right);
}

const Measure *row_find(const Row *row, unsigned run)
{
    if (row->measures->len == 0)
        return NULL;
    return bsearch(&(Measure){.run = run}, row->measures->data, row->measures->len, sizeof(Measure),
                   by_run);
}

typedef struct {
    Comparison *comparison;
    GHashTable *run_index;
    GHashTable *row_by_name; /* by a key that leaves the scale out */
} Builder;

static unsigned index_of(const Builder *builder, const Entry *entry)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(builder->run_index, entry->run));
}

/* A run that has both cases measured two things, such as a time and a rate. */
static bool shares_a_run(const Builder *builder, const Row *row, const Case *c)
{
    for (unsigned i = 0; i < c->entries->len; i++)
        if (row_find(row, index_of(builder, case_entry_at(c, i))))
            return true;
    return false;
}

static bool has_only_failures(const Case *c)
{
    for (unsigned i = 0; i < c->entries->len; i++)
        if (case_entry_at(c, i)->status == STATUS_OK)
            return false;
    return true;
}

static double joining_factor(const Row *row, const Case *c)
{
    /* PTS leaves the scale empty where a test failed. */
    if ((!*c->scale && has_only_failures(c)) || (!*row->c->scale && has_only_failures(row->c)))
        return 1;
    if (case_direction(c) != case_direction(row->c) || !case_is_numeric(c) ||
        !case_is_numeric(row->c))
        return NAN;
    return units_factor(c->scale, row->c->scale);
}

static void add_case(Builder *builder, const Case *c)
{
    Comparison *comparison = builder->comparison;
    CaseSpec spec = case_spec(c);

    spec.scale = NULL;
    char *name = case_key(&spec);
    Row *namesake = g_hash_table_lookup(builder->row_by_name, name), *row = namesake;
    bool is_apart = namesake && !shares_a_run(builder, namesake, c);
    double factor = is_apart ? joining_factor(namesake, c) : NAN;

    if (!namesake || isnan(factor)) {
        factor = 1;
        row = &comparison->rows[comparison->row_count++];
        row->c = c;
        row->other_scale = is_apart ? namesake->c->scale : NULL;
        row->measures = g_array_sized_new(FALSE, FALSE, sizeof(Measure), c->entries->len);
    } else if (!*row->c->scale) {
        row->c = c;
    }
    g_hash_table_insert(builder->row_by_name, name, namesake ? namesake : row);
    for (unsigned i = 0; i < c->entries->len; i++) {
        const Entry *entry = case_entry_at(c, i);
        Measure measure =
            measure_of(c, entry, index_of(builder, entry), factor, comparison->outliers);
        g_array_append_val(row->measures, measure);
        row->is_implausible |= warnings_have(entry->warnings, WARNING_IMPLAUSIBLE);
    }
    g_array_sort(row->measures, by_run);
}

/* Of a curve's points that are scores, the last alone stays one. */
static void keep_last_point(GHashTable *last_points, Row *row)
{
    const Facts *traits = &row->c->traits;
    char *curve = g_strjoin("\n", row->c->profile, row->c->arguments, row->c->scale,
                            facts_get(traits, TRAIT_SWEEP), facts_get(traits, TRAIT_CURVE), NULL);
    Row *last = g_hash_table_lookup(last_points, curve);

    if (last && facts_number(&last->c->traits, TRAIT_X) > facts_number(traits, TRAIT_X)) {
        row->role = ROLE_SECONDARY;
        row = last;
    } else if (last) {
        last->role = ROLE_SECONDARY;
    }
    g_hash_table_insert(last_points, curve, row);
}

/* A case whose parent or original is not in view stands for itself. */
static void assign_roles(Comparison *comparison)
{
    g_autoptr(GHashTable) last_points =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (unsigned i = 0; i < comparison->row_count; i++) {
        Row *row = &comparison->rows[i];
        const char *beside = facts_get(&row->c->traits, TRAIT_BESIDE);
        const Case *parent =
            row->c->parent ? result_find_case(comparison->result, row->c->parent) : NULL;

        row->original = beside ? result_find_case(comparison->result, beside) : NULL;
        if (row->original)
            row->role = ROLE_BESIDE;
        else if (parent || g_str_equal(row->c->display_format, "LINE_GRAPH"))
            row->role = ROLE_SECONDARY;
        else if (facts_get(&row->c->traits, TRAIT_SWEEP))
            keep_last_point(last_points, row);
        row->baseline = row_find(row, comparison->baseline);
    }
}

void comparison_make_rows(Comparison *comparison)
{
    const Result *result = comparison->result;
    g_autoptr(GHashTable) run_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) row_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = {comparison, run_index, row_by_name};

    comparison->rows = g_new0(Row, result->cases->len);
    comparison->row_count = 0;
    for (unsigned i = 0; i < result->runs->len; i++)
        g_hash_table_insert(run_index, result_run_at(result, i), GUINT_TO_POINTER(i));
    for (unsigned i = 0; i < result->cases->len; i++)
        add_case(&builder, result_case_at(result, i));
    assign_roles(comparison);
}
