/* The least-area rectangle round a cluster, for both back ends.
 *
 * One of its sides lies along an edge of the convex hull (Freeman and Shapira, 1975). Quickhull
 * finds those edges by splitting a chord at the point farthest outside it. The pass that finds that
 * point also measures the rectangle along the chord, so the hull is never stored. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_OUTLINE_H
#define KERNELS_EUCLIDEAN_CLUSTER_OUTLINE_H

#include "cluster.h"

/* A chord with nothing farther outside it is an edge. Rounding alone reaches a fifth of this. */
#define FLAT_M 1e-5f

enum {
    /* Each split quarters the area in doubt, which takes 15 m x 15 m to FLAT_M^2 in 21. */
    MAX_SPLITS = 32
};

/* It runs anticlockwise along the hull's upper or lower chain, so the outside is on its right. */
typedef struct {
    Point from;
    float min_x, max_x;
    float cos, sin;
} Chord;

/* How far points reach along a chord and out of it. */
typedef struct {
    float along_min, along_max, out_min, out_max;
    float farthest_m; /* the farthest out of the points between its ends */
    uint32_t farthest;
} Spread;

typedef struct {
    float area, cos, sin;
} Rectangle;

/* A chord of no length lies along x. */
static inline HOST_DEVICE Chord chord_between(Point from, Point to)
{
    const float dx = to.x - from.x, dy = to.y - from.y, length = hypotf(dx, dy);
    const Chord chord = {from, smaller(from.x, to.x), larger(from.x, to.x),
                         length > 0 ? dx / length : 1, length > 0 ? dy / length : 0};

    return chord;
}

/* Of every `stride`th point from `first`, and of the chord's start. */
static inline HOST_DEVICE Spread spread_of(Chord chord, const Point *points, uint32_t count,
                                           uint32_t first, uint32_t stride)
{
    Spread spread = {0, 0, 0, 0, 0, 0};

    for (uint32_t i = first; i < count; i += stride) {
        const float x = points[i].x, dx = x - chord.from.x, dy = points[i].y - chord.from.y;
        const float along = dx * chord.cos + dy * chord.sin, out = dx * chord.sin - dy * chord.cos;

        spread.along_min = smaller(spread.along_min, along);
        spread.along_max = larger(spread.along_max, along);
        spread.out_min = smaller(spread.out_min, out);
        spread.out_max = larger(spread.out_max, out);
        /* Keeping between the ends makes each split progress, however the distances round. */
        if (out > spread.farthest_m && x >= chord.min_x && x <= chord.max_x) {
            spread.farthest_m = out;
            spread.farthest = i;
        }
    }
    return spread;
}

static inline HOST_DEVICE bool spread_splits(Chord chord, Spread spread)
{
    return spread.farthest_m > FLAT_M && chord.min_x < chord.max_x;
}

static inline HOST_DEVICE Rectangle rectangle_along(Chord chord, Spread s)
{
    const Rectangle rectangle = {(s.along_max - s.along_min) * (s.out_max - s.out_min), chord.cos,
                                 chord.sin};

    return rectangle;
}

static inline HOST_DEVICE Rectangle rectangle_smaller(Rectangle a, Rectangle b)
{
    return b.area < a.area ? b : a;
}

static inline HOST_DEVICE float rectangle_yaw(Rectangle rectangle)
{
    const float along = fabsf(rectangle.cos), across = fabsf(rectangle.sin);

    /* A quarter turn maps a rectangle onto itself. */
    if (along == 0 || across == 0)
        return 0;
    return (rectangle.cos > 0) == (rectangle.sin > 0) ? atan2f(across, along)
                                                      : atan2f(along, across);
}

#endif
