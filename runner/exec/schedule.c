#include "runner/exec/schedule.h"

#include <math.h>

enum {
    MOST_TRIALS_PER_PLANNED = 3
};

unsigned schedule_planned(const Schedule *schedule, const Tally *tally)
{
    if (tally->job->verdict != STATUS_OK)
        return 0;
    return schedule->policy->runs ? schedule->policy->runs
                                  : MAX(1, tally->job->profile->times_to_run);
}

bool schedule_ignores_next(const Schedule *schedule, const Tally *tally)
{
    return profile_ignores_run(tally->job->profile, tally->trials + 1,
                               schedule_planned(schedule, tally));
}

unsigned schedule_counted(const Schedule *schedule, const Tally *tally)
{
    const Profile *profile = tally->job->profile;
    unsigned counted = tally->trials;

    for (unsigned trial = 1; profile && profile->ignored_runs->len > 0 && trial <= tally->trials;
         trial++)
        counted -= profile_ignores_run(profile, trial, schedule_planned(schedule, tally));
    return counted;
}

static unsigned trials_to_come(const Schedule *schedule, const Tally *tally)
{
    unsigned planned = schedule_planned(schedule, tally),
             counted = schedule_counted(schedule, tally);

    return tally->ended || counted >= planned ? 0 : planned - counted;
}

void schedule_begin_group(Schedule *schedule, const GPtrArray *group, double now_s)
{
    unsigned waiting = 0;

    for (unsigned i = 0; i < schedule->tallies->len; i++)
        waiting += trials_to_come(schedule, g_ptr_array_index(schedule->tallies, i)) > 0;
    double share = (double)group->len / MAX(waiting, group->len);
    schedule->extra_until_s = now_s + share * (schedule->policy->time_budget_s - now_s);
}

static bool wants_trial(const Schedule *schedule, const Tally *tally, double now_s)
{
    const TrialPolicy *policy = schedule->policy;
    unsigned planned = schedule_planned(schedule, tally),
             counted = schedule_counted(schedule, tally);

    if (tally->ended || planned == 0)
        return false;
    if (policy->runs || counted == 0)
        return counted < planned;
    double ends_s = now_s + tally->wall_s / tally->trials;
    bool unlimited = policy->time_budget_s == 0;
    if (counted < planned)
        return unlimited || ends_s <= policy->time_budget_s;
    return counted < MOST_TRIALS_PER_PLANNED * planned &&
           (unlimited || ends_s <= schedule->extra_until_s) && tally_is_noisy(tally);
}

Tally *schedule_next(const Schedule *schedule, const GPtrArray *group, double now_s)
{
    Tally *next = NULL;

    for (unsigned i = 0; i < group->len; i++) {
        Tally *tally = g_ptr_array_index(group, i);
        bool goes_first = !next || tally->trials < next->trials ||
                          (tally->trials == next->trials && tally->trials % 2 == 1);
        if (goes_first && wants_trial(schedule, tally, now_s))
            next = tally;
    }
    return next;
}

double schedule_time_left_s(const Schedule *schedule)
{
    double known_s = 0, means_s = 0;
    unsigned unknown_trials = 0, measured_jobs = 0;

    for (unsigned i = 0; i < schedule->tallies->len; i++) {
        const Tally *tally = g_ptr_array_index(schedule->tallies, i);
        if (tally->trials == 0) {
            unknown_trials += trials_to_come(schedule, tally);
            continue;
        }
        known_s += trials_to_come(schedule, tally) * tally->wall_s / tally->trials;
        means_s += tally->wall_s / tally->trials;
        measured_jobs++;
    }
    return measured_jobs ? known_s + unknown_trials * means_s / measured_jobs : NAN;
}
