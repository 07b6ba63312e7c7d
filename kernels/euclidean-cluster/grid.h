/* The hashed grid of both back ends.
 *
 * A cell's diagonal is shorter than its band's reach, so its points are all joined, and the
 * union-find runs over cells, not points. Two cells are joined by their first pair in reach. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_GRID_H
#define KERNELS_EUCLIDEAN_CLUSTER_GRID_H

#include "cluster.h"

/* Between sqrt(3) and 2, with room on both sides for rounding at MAX_COORDINATE_M. */
#define CELLS_PER_REACH 1.8f
#define NO_KEY UINT64_MAX
#define NOWHERE UINT32_MAX

enum {
    KEY_BITS = 20,
    /* Points in reach are at most two cells apart. Each cell looks at half of those round it. */
    NEIGHBOURS = (5 * 5 * 5 - 1) / 2
};

typedef struct {
    uint32_t first, count;   /* its points, once they are sorted by cell */
    uint32_t parent;         /* in the union-find: a lower slot, or its own */
    uint32_t offset;         /* of its points within their component */
    uint32_t component_size; /* in a root */
    uint32_t cloud_first;    /* in a root: where the cluster starts in the cloud, or NOWHERE */
} Cell;

/* Where a point is in the grid. */
typedef struct {
    uint32_t slot, rank;
} Place;

/* The table is at most half full, so probes are short and always end. */
static inline HOST_DEVICE uint32_t slots_for(uint32_t points)
{
    return 2 * points + 1;
}

static inline HOST_DEVICE uint64_t key_of(Point p)
{
    const int band = band_of(p), middle = 1 << (KEY_BITS - 1);
    const float scale = CELLS_PER_REACH / band_reach(band);
    const uint64_t x = (int)floorf(p.x * scale) + middle, y = (int)floorf(p.y * scale) + middle,
                   z = (int)floorf(p.z * scale) + middle;

    return (uint64_t)band << 3 * KEY_BITS | x << 2 * KEY_BITS | y << KEY_BITS | z;
}

static inline HOST_DEVICE float key_reach(uint64_t key)
{
    return band_reach((int)(key >> 3 * KEY_BITS));
}

/* The cells that follow the middle one of a 5 x 5 x 5 block. */
static inline HOST_DEVICE uint64_t neighbour_key(uint64_t key, int neighbour)
{
    const int place = NEIGHBOURS + 1 + neighbour;
    const int64_t dx = place / 25 - 2, dy = place / 5 % 5 - 2, dz = place % 5 - 2;

    return key + (dx * (1 << KEY_BITS) + dy) * (1 << KEY_BITS) + dz;
}

static inline HOST_DEVICE uint32_t first_slot(uint64_t key, uint32_t slots)
{
    return (uint32_t)((random_bits(key, 0) >> 32) * slots >> 32);
}

static inline HOST_DEVICE uint32_t next_slot(uint32_t slot, uint32_t slots)
{
    return slot + 1 == slots ? 0 : slot + 1;
}

/* The slot that holds the key, or NOWHERE. */
static inline HOST_DEVICE uint32_t find_slot(const uint64_t *keys, uint32_t slots, uint64_t key)
{
    uint32_t slot = first_slot(key, slots);

    while (keys[slot] != key) {
        if (keys[slot] == NO_KEY)
            return NOWHERE;
        slot = next_slot(slot, slots);
    }
    return slot;
}

/* False only if no point within the bounds is in reach. */
static inline HOST_DEVICE bool bounds_in_reach(Bounds b, Point p, float reach)
{
    const Point nearest = {smaller(larger(p.x, b.low.x), b.high.x),
                           smaller(larger(p.y, b.low.y), b.high.y),
                           smaller(larger(p.z, b.low.z), b.high.z)};

    return within_reach(p, nearest, reach);
}

#endif
