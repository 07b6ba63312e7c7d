#include <math.h>
#include <stdio.h>

#include "transpose.h"

/* A size is slow below this share of the speed of both of its neighbours. */
#define SLOW_SHARE 0.75

enum {
    SMALLEST_SIDE = 256,
    /* A power of two, and a tile less and more: only the distance between rows differs. */
    NEIGHBOURHOOD = 3
};

static double launch_time(const Case *point)
{
    return point->x * point->x / point->value;
}

/* A point must be slow both in rate and in time. Small matrices all take the time of a launch, so
 * the smallest has the lowest rate through no fault of its own. */
static double share_of_neighbours(const Case points[NEIGHBOURHOOD], int i)
{
    const Case *one = &points[(i + 1) % NEIGHBOURHOOD], *other = &points[(i + 2) % NEIGHBOURHOOD];
    double by_rate = points[i].value / fmin(one->value, other->value);
    double by_time = fmin(launch_time(one), launch_time(other)) / launch_time(&points[i]);

    return fmax(by_rate, by_time);
}

static void report_point(Harness *harness, Case point, double share)
{
    char name[32], note[160];

    snprintf(name, sizeof name, "%.0f x %.0f", point.x, point.x);
    point.name = name;
    if (share < SLOW_SHARE) {
        snprintf(note, sizeof note,
                 "%.0f%% slower than its neighbours: at this width, rows compete for the same "
                 "memory partitions or cache sets",
                 100 * (1 - share));
        point.warning = "slow-size";
        point.note = note;
    }
    report_case(harness, &point);
}

void sweep_sides(Harness *harness, Job job, bool loop_in_kernel, int largest, const char *curve)
{
    for (int side = SMALLEST_SIDE; side <= largest; side *= 2) {
        Case points[NEIGHBOURHOOD];

        for (int i = 0; i < NEIGHBOURHOOD; i++) {
            job.rows = job.columns = side + (i - 1) * TILE;
            points[i] = measure_job(harness, job, loop_in_kernel, true);
            points[i].sweep =
                loop_in_kernel ? "Transpose by side, looping in the kernel" : "Transpose by side";
            points[i].curve = curve;
            points[i].x = job.rows;
            points[i].x_unit = "elements";
            /* One point stands for the sweep, or they would swamp a result's means. */
            points[i].secondary = !(job.rows == side && side * 2 > largest);
        }
        for (int i = 0; i < NEIGHBOURHOOD; i++)
            report_point(harness, points[i], share_of_neighbours(points, i));
    }
}
