/* The CPU back end. Threads share the joining of cells and the fitting of boxes. */
#include <stdlib.h>
#include <string.h>

#include "../common/host.h"
#include "grid.h"
#include "outline.h"

typedef struct {
    uint32_t slots, occupied_count;
    uint64_t *keys;
    Cell *cells;
    uint32_t *occupied; /* slots */
    Place *places;
    Point *sorted;
    Detection found;
} Grid;

static void *take(size_t count, size_t element_bytes, size_t *total_bytes)
{
    *total_bytes += count * element_bytes;
    return host_alloc(count, element_bytes);
}

static void *open_grid(uint32_t capacity, size_t *bytes)
{
    Grid *grid = host_alloc(1, sizeof *grid);

    *bytes = 0;
    *grid = (Grid){0};
    grid->keys = take(slots_for(capacity), sizeof(uint64_t), bytes);
    grid->cells = take(slots_for(capacity), sizeof(Cell), bytes);
    grid->occupied = take(capacity, sizeof(uint32_t), bytes);
    grid->places = take(capacity, sizeof(Place), bytes);
    grid->sorted = take(capacity, sizeof(Point), bytes);
    grid->found.cloud = take(capacity, sizeof(Point), bytes);
    grid->found.clusters = take(most_clusters(capacity), sizeof(Cluster), bytes);
    return grid;
}

static void close_grid(void *context)
{
    Grid *grid = context;

    free(grid->keys);
    free(grid->cells);
    free(grid->occupied);
    free(grid->places);
    free(grid->sorted);
    free(grid->found.cloud);
    free(grid->found.clusters);
    free(grid);
}

static uint32_t claim_slot(Grid *grid, uint64_t key)
{
    uint32_t slot = first_slot(key, grid->slots);

    while (grid->keys[slot] != key && grid->keys[slot] != NO_KEY)
        slot = next_slot(slot, grid->slots);
    if (grid->keys[slot] == NO_KEY) {
        grid->keys[slot] = key;
        grid->cells[slot] = (Cell){.parent = slot};
        grid->occupied[grid->occupied_count++] = slot;
    }
    return slot;
}

CPU_CLONES static void sort_by_cell(Grid *grid, Frame frame)
{
    uint32_t placed = 0;

    grid->slots = slots_for(frame.count);
    grid->occupied_count = 0;
    memset(grid->keys, 0xff, grid->slots * sizeof *grid->keys);
    for (uint32_t i = 0; i < frame.count; i++) {
        uint32_t slot = claim_slot(grid, key_of(frame.points[i]));

        grid->places[i] = (Place){slot, grid->cells[slot].count++};
    }
    for (uint32_t i = 0; i < grid->occupied_count; i++) {
        Cell *cell = &grid->cells[grid->occupied[i]];

        cell->first = placed;
        placed += cell->count;
    }
    for (uint32_t i = 0; i < frame.count; i++) {
        const Place place = grid->places[i];

        grid->sorted[grid->cells[place.slot].first + place.rank] = frame.points[i];
    }
}

/* Halves the path as it goes. Any ancestor is a valid parent, so threads need no lock. */
static uint32_t find_root(Cell *cells, uint32_t slot)
{
    for (;;) {
        uint32_t parent = __atomic_load_n(&cells[slot].parent, __ATOMIC_RELAXED);
        uint32_t grandparent = __atomic_load_n(&cells[parent].parent, __ATOMIC_RELAXED);

        if (parent == grandparent)
            return parent;
        __atomic_store_n(&cells[slot].parent, grandparent, __ATOMIC_RELAXED);
        slot = grandparent;
    }
}

static void unite(Cell *cells, uint32_t a, uint32_t b)
{
    for (;;) {
        a = find_root(cells, a);
        b = find_root(cells, b);

        uint32_t low = a < b ? a : b, high = a < b ? b : a;

        if (low == high || __atomic_compare_exchange_n(&cells[high].parent, &high, low, false,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

CPU_CLONES static void join_neighbours(Grid *grid, uint32_t slot)
{
    const uint64_t key = grid->keys[slot];
    const float reach = key_reach(key);
    const Point *own = &grid->sorted[grid->cells[slot].first];
    const uint32_t own_count = grid->cells[slot].count;
    const Bounds bounds = bounds_of(own, own_count, 0, 1);

    for (int neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
        const uint32_t other = find_slot(grid->keys, grid->slots, neighbour_key(key, neighbour));

        if (other == NOWHERE || find_root(grid->cells, slot) == find_root(grid->cells, other))
            continue;

        const Point *theirs = &grid->sorted[grid->cells[other].first];
        int touching = 0;

        for (uint32_t j = 0; j < grid->cells[other].count && !touching; j++) {
            if (!bounds_in_reach(bounds, theirs[j], reach))
                continue;
            for (uint32_t i = 0; i < own_count; i++)
                touching |= within_reach(own[i], theirs[j], reach);
        }
        if (touching)
            unite(grid->cells, slot, other);
    }
}

static void gather_clusters(Grid *grid)
{
    Detection *found = &grid->found;

    found->cluster_count = found->cloud_count = 0;
    for (uint32_t i = 0; i < grid->occupied_count; i++) {
        Cell *cell = &grid->cells[grid->occupied[i]];

        cell->parent = find_root(grid->cells, grid->occupied[i]);
        cell->offset = grid->cells[cell->parent].component_size;
        grid->cells[cell->parent].component_size += cell->count;
    }
    for (uint32_t i = 0; i < grid->occupied_count; i++) {
        Cell *cell = &grid->cells[grid->occupied[i]];

        cell->cloud_first = NOWHERE;
        if (!is_cluster_size(cell->component_size))
            continue;
        cell->cloud_first = found->cloud_count;
        found->clusters[found->cluster_count++] =
            (Cluster){.first = cell->cloud_first, .count = cell->component_size};
        found->cloud_count += cell->component_size;
    }
    for (uint32_t i = 0; i < grid->occupied_count; i++) {
        const Cell *cell = &grid->cells[grid->occupied[i]];
        const uint32_t cloud_first = grid->cells[cell->parent].cloud_first;

        if (cloud_first != NOWHERE)
            memcpy(&found->cloud[cloud_first + cell->offset], &grid->sorted[cell->first],
                   cell->count * sizeof(Point));
    }
}

/* The least rectangle along any edge of the hull from one point to another. */
static Rectangle fit_arc(const Point *points, uint32_t count, Point from, Point to, int splits)
{
    const Chord chord = chord_between(from, to);
    const Spread spread = spread_of(chord, points, count, 0, 1);
    const Rectangle along_chord = rectangle_along(chord, spread);

    if (!spread_splits(chord, spread) || splits == MAX_SPLITS)
        return along_chord;

    const Point corner = points[spread.farthest];

    return rectangle_smaller(fit_arc(points, count, from, corner, splits + 1),
                             fit_arc(points, count, corner, to, splits + 1));
}

static void fit_box(Cluster *cluster, const Point *points)
{
    const uint32_t count = cluster->count;
    Point left = points[0], right = points[0];
    double x = 0, y = 0, z = 0;

    for (uint32_t i = 0; i < count; i++) {
        x += points[i].x;
        y += points[i].y;
        z += points[i].z;
        left = points[i].x < left.x ? points[i] : left;
        right = points[i].x > right.x ? points[i] : right;
    }
    cluster->centroid = (Point){(float)(x / count), (float)(y / count), (float)(z / count)};
    cluster->bounds = bounds_of(points, count, 0, 1);
    cluster->has_box = deserves_box(cluster->bounds);
    if (cluster->has_box)
        cluster->yaw = rectangle_yaw(rectangle_smaller(fit_arc(points, count, left, right, 0),
                                                       fit_arc(points, count, right, left, 0)));
}

static Detection detect(void *context, Frame frame)
{
    Grid *grid = context;
    Detection *found = &grid->found;

    sort_by_cell(grid, frame);
#pragma omp parallel for schedule(dynamic, 64)
    for (uint32_t i = 0; i < grid->occupied_count; i++)
        join_neighbours(grid, grid->occupied[i]);
    gather_clusters(grid);
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < found->cluster_count; i++)
        fit_box(&found->clusters[i], &found->cloud[found->clusters[i].first]);
    return *found;
}

const Detector cpu_detector = {open_grid, detect, close_grid};
