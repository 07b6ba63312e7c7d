#include "verify.h"

#include <stdlib.h>
#include <string.h>

#include "../common/host.h"

#define TOLERANCE_M 0.001

/* Identifies a set of points, in whatever order they come. */
typedef struct {
    uint64_t count, hash;
} Signature;

/* A point in a cube whose side is a little over its band's reach. */
typedef struct {
    uint64_t cube;
    Point point;
} Member;

/* The flood fill takes members from the end of a cube's run, which so holds the unvisited. */
typedef struct {
    uint64_t cube;
    uint32_t first, unvisited;
} Cube;

typedef struct {
    Member *members;
    Cube *cubes;
    size_t cube_count;
    Member *queue;
    size_t queued;
} Flood;

typedef struct {
    double x, y;
} Corner;

static void signature_add(Signature *signature, Point p)
{
    uint32_t bits[3];

    memcpy(bits, &p, sizeof bits);
    signature->count++;
    signature->hash += random_bits(random_bits(bits[0], bits[1]), bits[2]);
}

/* Orders Members and Cubes, whose first field is the cube. */
static int compare_cubes(const void *a, const void *b)
{
    const uint64_t *p = a, *q = b;

    return (*p > *q) - (*p < *q);
}

static int compare_signatures(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Signature));
}

static int compare_corners(const void *a, const void *b)
{
    const Corner *p = a, *q = b;

    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->y > q->y) - (p->y < q->y);
}

#define CUBES_A_SIDE ((int64_t)8 * MAX_COORDINATE_M)

static uint64_t cube_of(Point p)
{
    const int band = band_of(p);
    const float coordinates[] = {p.x, p.y, p.z};
    uint64_t cube = band;

    for (int axis = 0; axis < 3; axis++)
        cube = cube * CUBES_A_SIDE + CUBES_A_SIDE / 2 +
               (int64_t)floor(coordinates[axis] / (1.001 * band_reach(band)));
    return cube;
}

static Flood flood_start(Frame frame)
{
    Flood flood = {
        .members = host_alloc(frame.count, sizeof(Member)),
        .cubes = host_alloc(frame.count, sizeof(Cube)),
        .queue = host_alloc(frame.count, sizeof(Member)),
    };

    for (uint32_t i = 0; i < frame.count; i++)
        flood.members[i] = (Member){cube_of(frame.points[i]), frame.points[i]};
    qsort(flood.members, frame.count, sizeof(Member), compare_cubes);
    for (uint32_t i = 0; i < frame.count; i++) {
        if (i == 0 || flood.members[i].cube != flood.members[i - 1].cube)
            flood.cubes[flood.cube_count++] = (Cube){flood.members[i].cube, i, 0};
        flood.cubes[flood.cube_count - 1].unvisited++;
    }
    return flood;
}

static void visit(Flood *flood, Cube *cube, uint32_t index)
{
    Member *run = &flood->members[cube->first];

    flood->queue[flood->queued++] = run[index];
    run[index] = run[--cube->unvisited];
}

/* The cubes round one that still have unvisited points. */
static int find_cubes_round(const Flood *flood, uint64_t middle, Cube *round[27])
{
    int count = 0;

    for (int i = 0; i < 27; i++) {
        const uint64_t key =
            middle + ((i / 9 - 1) * CUBES_A_SIDE + (i / 3 % 3 - 1)) * CUBES_A_SIDE + (i % 3 - 1);
        Cube *cube = bsearch(&key, flood->cubes, flood->cube_count, sizeof(Cube), compare_cubes);

        if (cube && cube->unvisited > 0)
            round[count++] = cube;
    }
    return count;
}

static Signature flood_from(Flood *flood, Cube *start)
{
    Signature component = {0};
    Cube *round[27];
    int round_count = 0;

    flood->queued = 0;
    visit(flood, start, 0);

    const float reach = band_reach(band_of(flood->queue[0].point));

    for (size_t next = 0; next < flood->queued; next++) {
        const Member member = flood->queue[next];

        signature_add(&component, member.point);
        if (next == 0 || member.cube != flood->queue[next - 1].cube)
            round_count = find_cubes_round(flood, member.cube, round);
        for (int c = 0; c < round_count; c++)
            for (uint32_t i = round[c]->unvisited; i-- > 0;)
                if (within_reach(member.point, flood->members[round[c]->first + i].point, reach))
                    visit(flood, round[c], i);
    }
    return component;
}

static size_t find_clusters(Frame frame, Signature *clusters)
{
    Flood flood = flood_start(frame);
    size_t count = 0;

    for (size_t c = 0; c < flood.cube_count; c++) {
        while (flood.cubes[c].unvisited > 0) {
            const Signature component = flood_from(&flood, &flood.cubes[c]);

            if (is_cluster_size(component.count))
                clusters[count++] = component;
        }
    }
    free(flood.members);
    free(flood.cubes);
    free(flood.queue);
    return count;
}

/* Whether the clusters can be read safely, and account for the cloud. */
static bool is_well_formed(Frame frame, const Detection *detection)
{
    uint64_t total = 0;

    if (detection->cloud_count > frame.count ||
        detection->cluster_count > most_clusters(frame.count))
        return false;
    for (uint32_t c = 0; c < detection->cluster_count; c++) {
        const Cluster *cluster = &detection->clusters[c];

        if ((uint64_t)cluster->first + cluster->count > detection->cloud_count)
            return false;
        total += cluster->count;
    }
    return total == detection->cloud_count;
}

/* The clusters that are missing, and those that should not be there. */
static uint64_t count_wrong_clusters(Frame frame, const Detection *detection)
{
    Signature *expected = host_alloc(most_clusters(frame.count), sizeof(Signature));
    Signature *found = host_alloc(most_clusters(frame.count), sizeof(Signature));
    const size_t expected_count = find_clusters(frame, expected);
    const bool readable = is_well_formed(frame, detection);
    const size_t found_count = readable ? detection->cluster_count : 0;
    size_t matched = 0;

    for (size_t c = 0; c < found_count; c++) {
        found[c] = (Signature){0};
        for (uint32_t i = 0; i < detection->clusters[c].count; i++)
            signature_add(&found[c], detection->cloud[detection->clusters[c].first + i]);
    }
    qsort(found, found_count, sizeof(Signature), compare_signatures);
    for (size_t c = 0; c < expected_count; c++)
        matched += !!bsearch(&expected[c], found, found_count, sizeof *found, compare_signatures);
    free(expected);
    free(found);
    return !readable + (expected_count - matched) + (found_count - matched);
}

static double turn(Corner a, Corner b, Corner c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Andrew's monotone chain. `hull` has room for 2 * count; its last corner repeats its first. */
static size_t convex_hull(const Point *points, size_t count, Corner *hull)
{
    Corner *sorted = host_alloc(count, sizeof(Corner));
    size_t size = 0, fixed = 1;

    for (size_t i = 0; i < count; i++)
        sorted[i] = (Corner){points[i].x, points[i].y};
    qsort(sorted, count, sizeof(Corner), compare_corners);
    for (size_t i = 0; i < 2 * count - 1; i++) {
        const Corner next = sorted[i < count ? i : 2 * count - 2 - i];

        if (i == count)
            fixed = size;
        while (size > fixed && turn(hull[size - 2], hull[size - 1], next) <= 0)
            size--;
        hull[size++] = next;
    }
    free(sorted);
    return size;
}

static double area_at(const Corner *hull, size_t size, double yaw)
{
    const double c = cos(yaw), s = sin(yaw);
    Corner low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};

    for (size_t i = 0; i < size; i++) {
        const Corner turned = {hull[i].x * c + hull[i].y * s, hull[i].y * c - hull[i].x * s};

        low = (Corner){fmin(low.x, turned.x), fmin(low.y, turned.y)};
        high = (Corner){fmax(high.x, turned.x), fmax(high.y, turned.y)};
    }
    return (high.x - low.x) * (high.y - low.y);
}

/* Two yaws can be all but equally good, so this compares areas. It gives the width of a strip,
 * as long as the cluster's diagonal, that would make up the excess. */
static double yaw_error_m(const Point *points, uint32_t count, Bounds bounds, float yaw)
{
    Corner *hull = host_alloc(count, 2 * sizeof(Corner));
    const size_t size = convex_hull(points, count, hull);
    const double area = area_at(hull, size, yaw);
    double least = INFINITY;

    for (size_t i = 1; i < size; i++) {
        const double edge_yaw = atan2(hull[i].y - hull[i - 1].y, hull[i].x - hull[i - 1].x);

        least = fmin(least, area_at(hull, size, edge_yaw));
    }
    free(hull);
    return fabs(area - least) / hypotf(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
}

static double distance_to(Point p, double x, double y, double z)
{
    return verify_worse(fabs(p.x - x), verify_worse(fabs(p.y - y), fabs(p.z - z)));
}

static double box_error_m(const Cluster *cluster, const Point *points)
{
    const uint32_t count = cluster->count;
    const Bounds b = bounds_of(points, count, 0, 1);
    double x = 0, y = 0, z = 0;

    if (cluster->has_box != deserves_box(b))
        return INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        x += points[i].x;
        y += points[i].y;
        z += points[i].z;
    }

    double error = distance_to(cluster->centroid, x / count, y / count, z / count);

    error = verify_worse(error, distance_to(cluster->bounds.low, b.low.x, b.low.y, b.low.z));
    error = verify_worse(error, distance_to(cluster->bounds.high, b.high.x, b.high.y, b.high.z));
    if (cluster->has_box)
        error = verify_worse(error, yaw_error_m(points, count, b, cluster->yaw));
    return error;
}

Verdict verify_detection(Frame frame, const Detection *detection)
{
    const Verdict clusters = verify_exact("wrong clusters", count_wrong_clusters(frame, detection));
    double error_m = 0;

    if (!clusters.passed)
        return clusters;
    for (uint32_t c = 0; c < detection->cluster_count; c++) {
        const Cluster *cluster = &detection->clusters[c];

        error_m = verify_worse(error_m, box_error_m(cluster, &detection->cloud[cluster->first]));
    }
    return verify_within("box error in m", error_m, TOLERANCE_M);
}
