/* Obstacle detection on a LiDAR frame, as the DAPHNE benchmark defines it. Lengths are in metres.
 * This header is the definition; both back ends and the verifier follow it. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_CLUSTER_H
#define KERNELS_EUCLIDEAN_CLUSTER_CLUSTER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../common/random.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MIN_CLUSTER_POINTS = 20,
    MAX_CLUSTER_POINTS = 100000,
    MAX_FRAME_POINTS = 10000000,
    MAX_COORDINATE_M = 10000
};

typedef struct {
    float x, y, z;
} Point;

typedef struct {
    Point low, high;
} Bounds;

typedef struct {
    const Point *points;
    uint32_t count;
} Frame;

typedef struct {
    uint32_t first, count; /* its points in the cloud */
    uint32_t has_box;      /* if not, it is no obstacle, and its yaw is 0 */
    float yaw;             /* of its least-area rectangle in the plane: 0 to pi / 2 radians */
    Bounds bounds;
    Point centroid;
} Cluster;

/* Clusters, and the points within each, come in no particular order. */
typedef struct {
    uint32_t cluster_count, cloud_count;
    Cluster *clusters;
    Point *cloud;
} Detection;

/* A back end. */
typedef struct {
    /* Makes room for frames of up to `capacity` points, and says how many bytes that took. */
    void *(*open)(uint32_t capacity, size_t *bytes);
    /* The arrays belong to the context, and are the same ones for every frame. */
    Detection (*detect)(void *context, Frame frame);
    void (*close)(void *context);
} Detector;

extern const Detector cpu_detector, gpu_detector;

static inline HOST_DEVICE uint32_t most_clusters(uint32_t points)
{
    return points / MIN_CLUSTER_POINTS + 1;
}

/* Sums of squares are fused explicitly, so that every compiler rounds a borderline point alike. */
static inline HOST_DEVICE int band_of(Point p)
{
    const float range_2 = fmaf(p.x, p.x, p.y * p.y);

    return (range_2 >= 15 * 15) + (range_2 >= 30 * 30) + (range_2 >= 45 * 45) +
           (range_2 >= 60 * 60);
}

/* How far apart two points of a band may be and still be joined. */
static inline HOST_DEVICE float band_reach(int band)
{
    return band == 0 ? 0.5f : band == 1 ? 1.1f : band == 2 ? 1.6f : band == 3 ? 2.3f : 2.6f;
}

static inline HOST_DEVICE bool within_reach(Point a, Point b, float reach)
{
    const float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;

    return fmaf(dx, dx, fmaf(dy, dy, dz * dz)) <= reach * reach;
}

static inline HOST_DEVICE bool is_cluster_size(uint32_t points)
{
    return points >= MIN_CLUSTER_POINTS && points <= MAX_CLUSTER_POINTS;
}

/* An obstacle is solid, smaller than a building, and stands near the sensor's height. */
static inline HOST_DEVICE bool deserves_box(Bounds b)
{
    const float length = b.high.x - b.low.x, width = b.high.y - b.low.y;

    return length > 0 && length < 15 && width > 0 && width < 15 && b.high.z > b.low.z &&
           b.low.z > -1.5f && b.low.z < 1;
}

/* Whichever form is one instruction. Points hold no NaN, so the two agree. */
#ifdef __CUDA_ARCH__
#define smaller fminf
#define larger fmaxf
#else
static inline float smaller(float a, float b)
{
    return a < b ? a : b;
}

static inline float larger(float a, float b)
{
    return a > b ? a : b;
}
#endif

static inline HOST_DEVICE void bounds_add(Bounds *b, Point p)
{
    const Bounds grown = {
        {smaller(b->low.x, p.x), smaller(b->low.y, p.y), smaller(b->low.z, p.z)},
        {larger(b->high.x, p.x), larger(b->high.y, p.y), larger(b->high.z, p.z)},
    };

    *b = grown;
}

/* Of every `stride`th point from `first`, and of point 0. */
static inline HOST_DEVICE Bounds bounds_of(const Point *points, uint32_t count, uint32_t first,
                                           uint32_t stride)
{
    Bounds bounds = {points[0], points[0]};

    for (uint32_t i = first; i < count; i += stride)
        bounds_add(&bounds, points[i]);
    return bounds;
}

#ifdef __cplusplus
}
#endif

#endif
