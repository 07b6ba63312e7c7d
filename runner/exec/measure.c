#include "runner/exec/measure.h"

#include <math.h>
#include <string.h>

#include "runner/exec/schedule.h"
#include "runner/system/monitor.h"
#include "runner/util/gzip.h"
#include "runner/util/interrupt.h"
#include "runner/util/text.h"

static const double default_timeout_s = 2 * 3600;
static const double redraw_s = 0.1;
enum {
    TAIL_LINES = 8
};

typedef struct {
    const Measuring *at;
    const Progress *progress;
    Schedule schedule;
    Monitor *monitor;
    GPtrArray *shared_outputs; /* AllowCacheShare: the profile's TrialOutputs, by trial */
    gint64 began_us;
    double earlier_s; /* the run's duration before it was resumed */
    /* For the progress bar. */
    char *activity;
    double ends_s, drawn_s;
} Loop;

static double elapsed_s(const Loop *loop)
{
    return (double)(g_get_monotonic_time() - loop->began_us) / G_USEC_PER_SEC;
}

static void on_tick(GPid group, void *data)
{
    Loop *loop = data;
    double now_s = elapsed_s(loop), ends_s = loop->ends_s < now_s ? now_s : loop->ends_s;

    monitor_tick(loop->monitor, group);
    if (now_s < loop->drawn_s + redraw_s)
        return;
    loop->drawn_s = now_s;
    progress_status(loop->progress, loop->activity, isnan(ends_s) ? 0 : now_s / ends_s,
                    ends_s - now_s);
}

static TrialSetup prepare(Loop *loop, const Tally *tally)
{
    const Measuring *at = loop->at;
    const Profile *profile = tally->job->profile;
    const TrialPolicy *policy = &at->plan->policy;
    double timeout_s = policy->timeout_s > 0 ? policy->timeout_s : profile->timeout_s;
    g_autofree char *name = job_name(tally->job);

    g_free(loop->activity);
    loop->activity = g_strdup_printf("trial %u of %s", tally->trials + 1, name);
    loop->ends_s = elapsed_s(loop) + schedule_time_left_s(&loop->schedule);
    if (policy->time_budget_s > 0 && !policy->runs && loop->ends_s > policy->time_budget_s)
        loop->ends_s = policy->time_budget_s;
    return (TrialSetup){
        .job = tally->job,
        .installation = g_hash_table_lookup(at->installations, profile),
        .environment = at->environment,
        .system = &at->run->system,
        .scratch = at->scratch,
        .timeout_s = timeout_s > 0 ? timeout_s : default_timeout_s,
        .on_tick = on_tick,
        .data = loop,
    };
}

static bool commit(Loop *loop, const Tally *tally, const Trial *trial, GError **error)
{
    const Measuring *at = loop->at;

    at->run->duration_s = loop->earlier_s + elapsed_s(loop);
    return resultdb_record(at->session->db, at->result, at->run, trial, tally->cases, NULL, error);
}

static void tell_no_score(const Loop *loop, const Job *job, Status status, const char *reason)
{
    g_autofree char *name = job_name(job);

    progress_note(loop->progress, "%s %s: %s",
                  status == STATUS_SKIPPED ? "Skipped" : "No score for", name, reason);
}

static void tell_tail(const Loop *loop, const GString *log)
{
    const size_t most_bytes = 2000;
    size_t start = log->len > most_bytes ? log->len - most_bytes : 0;
    g_autofree char *end = g_utf8_make_valid(log->str + start, (gssize)(log->len - start));
    g_auto(GStrv) lines = text_split(end, "\r\n");
    unsigned count = g_strv_length(lines);

    for (unsigned i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++)
        progress_note(loop->progress, "  | %s", lines[i]);
}

static bool any_failed(const Outcome *outcome)
{
    for (unsigned i = 0; i < outcome->observations->len; i++)
        if (((Observation *)g_ptr_array_index(outcome->observations, i))->status == STATUS_FAILED)
            return true;
    return outcome->status == STATUS_FAILED || outcome->status == STATUS_TIMEOUT;
}

static bool record(Loop *loop, Tally *tally, const TrialSetup *setup, const TrialOutput *output,
                   const Outcome *outcome, GError **error)
{
    const Measuring *at = loop->at;
    g_autoptr(GString) log = trial_output_text(output);

    /* A lost GPU is not the test's fault: the trial is repeated by `resume`. */
    if (any_failed(outcome) && !system_check_gpu(at->session->system, at->gpu, error))
        return false;
    Trial *trial = run_add_trial(at->run);
    monitor_end(loop->monitor, trial);
    trial->start_s = fmax(0, loop->earlier_s + elapsed_s(loop) - output->wall_s);
    trial->log = gzip_compress(log->str, log->len);
    tally_add_trial(tally, setup, output, outcome, trial,
                    schedule_ignores_next(&loop->schedule, tally));
    if (outcome->status != STATUS_OK)
        tell_no_score(loop, tally->job, outcome->status, outcome->reason);
    if (outcome->status != STATUS_OK && outcome->status != STATUS_SKIPPED)
        tell_tail(loop, log);
    bool committed = commit(loop, tally, trial, error);
    g_clear_pointer(&trial->log, g_bytes_unref);
    return committed;
}

static bool run_trial(Loop *loop, Tally *tally, GError **error)
{
    const TrialSetup setup = prepare(loop, tally);
    GPtrArray *shared = loop->shared_outputs;
    g_autoptr(TrialOutput) fresh = NULL;
    TrialOutput *output = tally->trials < shared->len ? shared->pdata[tally->trials] : NULL;

    monitor_begin(loop->monitor);
    if (!output)
        output = fresh = trial_run(&setup, error);
    if (!output)
        return false;
    if (tally->job->profile->allow_cache_share && tally->trials == shared->len &&
        output->status == STATUS_OK)
        g_ptr_array_add(shared, g_steal_pointer(&fresh));
    g_auto(Outcome) outcome = trial_interpret(&setup, output);
    return record(loop, tally, &setup, output, &outcome, error);
}

/* A hook that fails is stored like a trial that did, with its output. */
static bool run_hook(Loop *loop, Tally *tally, const char *name, GError **error)
{
    const TrialSetup setup = prepare(loop, tally);
    g_autoptr(TrialOutput) output = trial_run_hook(&setup, name, error);

    if (!output || output->status == STATUS_OK)
        return output;
    g_auto(Outcome) outcome = {output->status, g_strdup(output->reason), observations_new()};
    monitor_begin(loop->monitor);
    return record(loop, tally, &setup, output, &outcome, error);
}

static bool run_trials(Loop *loop, const GPtrArray *group, bool with_interim, GError **error)
{
    Tally *tally;

    for (bool first = true; (tally = schedule_next(&loop->schedule, group, elapsed_s(loop)));
         first = false) {
        if (with_interim && !first && !run_hook(loop, tally, "interim", error))
            return false;
        if (!tally->ended && !run_trial(loop, tally, error))
            return false;
    }
    return true;
}

/* pre.sh may have started a server or changed a setting, so post.sh runs whatever happens. */
static bool run_between_hooks(Loop *loop, Tally *tally, GError **error)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();

    g_ptr_array_add(alone, tally);
    schedule_begin_group(&loop->schedule, alone, elapsed_s(loop));
    if (!schedule_next(&loop->schedule, alone, elapsed_s(loop)))
        return true;
    if (run_hook(loop, tally, "pre", error) && run_trials(loop, alone, true, error))
        return run_hook(loop, tally, "post", error);
    const TrialSetup setup = prepare(loop, tally);
    interrupt_reset();
    trial_output_free(trial_run_hook(&setup, "post", NULL));
    return false;
}

static bool has_hooks(const Profile *profile)
{
    static const char *const names[] = {"pre", "interim", "post"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) scripts = profile_hooks(profile, names[i]);
        if (*scripts)
            return true;
    }
    return false;
}

static bool run_group(Loop *loop, const Profile *profile, const GPtrArray *group, GError **error)
{
    if (!has_hooks(profile)) {
        schedule_begin_group(&loop->schedule, group, elapsed_s(loop));
        return run_trials(loop, group, false, error);
    }
    for (unsigned i = 0; i < group->len; i++)
        if (!run_between_hooks(loop, g_ptr_array_index(group, i), error))
            return false;
    return true;
}

static bool close_group(Loop *loop, const GPtrArray *group, GError **error)
{
    ResultDb *db = loop->at->session->db;
    bool committed = true;

    resultdb_begin(db, RESULTDB_WRITE);
    for (unsigned i = 0; i < group->len && committed; i++) {
        Tally *tally = g_ptr_array_index(group, i);
        unsigned counted = schedule_counted(&loop->schedule, tally);
        tally_close(tally, counted, counted < schedule_planned(&loop->schedule, tally));
        committed = commit(loop, tally, NULL, error);
    }
    return resultdb_end(db, committed, error);
}

static bool measure_profile(Loop *loop, const Profile *profile, GError **error)
{
    const Installation *installation = g_hash_table_lookup(loop->at->installations, profile);
    const GPtrArray *tallies = loop->schedule.tallies;
    g_autofree char *lock_path = g_strconcat(installation->folder, ".measuring", NULL);
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    g_autoptr(Lock) lock = NULL;

    /* PTS's contract passes statuses through fixed files in the install folder. */
    if (!profile->concurrent &&
        !(lock = lock_wait(lock_path, LOCK_MODE_EXCLUSIVE, profile->id, loop->progress, error)))
        return false;
    for (unsigned i = 0; i < tallies->len; i++) {
        Tally *tally = g_ptr_array_index(tallies, i);
        if (tally->job->profile == profile && tally->job->verdict == STATUS_OK)
            g_ptr_array_add(group, tally);
    }
    progress_note(loop->progress, "Measuring %s (%u %s)", profile->id, group->len,
                  group->len == 1 ? "combination" : "combinations");
    if (profile->pre_run_message)
        progress_note(loop->progress, "%s", profile->pre_run_message);
    g_ptr_array_set_size(loop->shared_outputs, 0);
    if (!run_group(loop, profile, group, error) || !close_group(loop, group, error))
        return false;
    if (profile->post_run_message)
        progress_note(loop->progress, "%s", profile->post_run_message);
    return true;
}

static bool record_verdicts(Loop *loop, GError **error)
{
    const GPtrArray *tallies = loop->schedule.tallies;

    for (unsigned i = 0; i < tallies->len; i++) {
        Tally *tally = g_ptr_array_index(tallies, i);
        const Job *job = tally->job;
        if (job->verdict == STATUS_OK || loop->at->run->trials->len > 0)
            continue;
        tell_no_score(loop, job, job->verdict, job->reason);
        tally_give_up(tally, job->verdict, job->reason);
        if (!commit(loop, tally, NULL, error))
            return false;
    }
    return true;
}

bool measure_plan(const Measuring *measuring, GError **error)
{
    g_autoptr(GPtrArray) tallies = tallies_new(measuring->plan, measuring->result, measuring->run);
    g_autoptr(GPtrArray) profiles = plan_profiles(measuring->plan);
    g_autoptr(GPtrArray) shared = g_ptr_array_new_with_free_func((GDestroyNotify)trial_output_free);
    g_autoptr(Monitor) monitor = monitor_new(measuring->session->system, measuring->gpu);
    Loop loop = {
        .at = measuring,
        .progress = measuring->session->progress,
        .schedule = {.policy = &measuring->plan->policy, .tallies = tallies},
        .monitor = monitor,
        .shared_outputs = shared,
        .began_us = g_get_monotonic_time(),
        .earlier_s = fmax(0, measuring->run->duration_s),
    };
    bool going = record_verdicts(&loop, error);

    for (unsigned i = 0; i < profiles->len && going; i++)
        going = measure_profile(&loop, g_ptr_array_index(profiles, i), error);
    progress_status(loop.progress, NULL, 0, 0);
    g_free(loop.activity);
    return going;
}
