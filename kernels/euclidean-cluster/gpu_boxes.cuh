/* The kernel that gives each cluster its box: a block to a cluster, and a warp to each arc of its
 * hull. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_GPU_BOXES_CUH
#define KERNELS_EUCLIDEAN_CLUSTER_GPU_BOXES_CUH

#include "gpu_grid.cuh"
#include "outline.h"

/* Even, so that arcs end at the least and the greatest x, and none turns back in x. */
constexpr int ARCS = 16, THREADS_PER_BOX = ARCS * WARP;

/* What one warp knows of its block's cluster. */
struct Share {
    Bounds bounds;
    double x, y, z; /* sums */
    uint32_t arc_start;
    Rectangle least;
};

/* The arcs' starts, then the points outside their polygon: the only others that can be on the hull.
 * A count above RIM_POINTS means that they did not fit. */
constexpr uint32_t RIM_POINTS = 1024;

struct Rim {
    Point points[RIM_POINTS];
    uint32_t count;
};

/* The `index` of a thread that has the greatest `value`. */
static __device__ uint32_t warp_argmax(Warp warp, float value, uint32_t index)
{
    return warp.shfl(index, __ffs(warp.ballot(value == warp_max(warp, value))) - 1);
}

/* The point farthest in a direction, which is on the hull. */
static __device__ uint32_t extreme_point(Warp warp, const Point *points, uint32_t count, int arc)
{
    const Point origin = points[0];
    float cos, sin, best = 0;
    uint32_t extreme = 0;

    sincospif(2.0f * arc / ARCS, &sin, &cos);
#pragma unroll 4
    for (uint32_t i = warp.thread_rank(); i < count; i += WARP) {
        const float distance = (points[i].x - origin.x) * cos + (points[i].y - origin.y) * sin;

        if (distance > best) {
            best = distance;
            extreme = i;
        }
    }
    return warp_argmax(warp, best, extreme);
}

static __device__ Spread warp_spread(Warp warp, Spread s)
{
    return {warp_min(warp, s.along_min),  warp_max(warp, s.along_max),
            warp_min(warp, s.out_min),    warp_max(warp, s.out_max),
            warp_max(warp, s.farthest_m), warp_argmax(warp, s.farthest_m, s.farthest)};
}

/* The least rectangle along any edge of the hull from one point to another. */
static __device__ Rectangle fit_arc(Warp warp, const Point *points, uint32_t count, uint32_t from,
                                    uint32_t to)
{
    static_assert(MAX_SPLITS <= WARP, "thread k holds entry k of the stack");
    Rectangle least = {INFINITY, 1, 0};
    uint32_t stacked_end = 0, depth = 0;

    while (from != to) {
        const Chord chord = chord_between(points[from], points[to]);
        const Spread spread =
            warp_spread(warp, spread_of(chord, points, count, warp.thread_rank(), WARP));

        least = rectangle_smaller(least, rectangle_along(chord, spread));
        if (spread_splits(chord, spread) && depth < MAX_SPLITS) {
            if (warp.thread_rank() == depth++)
                stacked_end = to;
            to = spread.farthest;
        } else {
            from = to;
            if (depth > 0)
                to = warp.shfl(stacked_end, --depth);
        }
    }
    return least;
}

static __device__ void measure_share(Warp warp, const Point *points, uint32_t count, Share *share)
{
    const Bounds bounds = warp_bounds(warp, bounds_of(points, count, threadIdx.x, blockDim.x));
    const uint32_t arc_start = extreme_point(warp, points, count, warp.meta_group_rank());
    double x = 0, y = 0, z = 0;

    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
        x += points[i].x;
        y += points[i].y;
        z += points[i].z;
    }
    x = cg::reduce(warp, x, cg::plus<double>());
    y = cg::reduce(warp, y, cg::plus<double>());
    z = cg::reduce(warp, z, cg::plus<double>());
    if (warp.thread_rank() == 0)
        *share = {bounds, x, y, z, arc_start, {INFINITY, 1, 0}};
}

static __device__ void collect_rim(const Point *points, uint32_t count, Rim *rim)
{
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
        const Point p = points[i];
        bool outside = false;

#pragma unroll 4
        for (int arc = 0; arc < ARCS; arc++) {
            const Point a = rim->points[arc], b = rim->points[(arc + 1) % ARCS];

            outside |= (p.x - a.x) * (b.y - a.y) > (p.y - a.y) * (b.x - a.x);
        }

        const uint32_t place = outside ? atomicAdd(&rim->count, 1) : RIM_POINTS;

        if (place < RIM_POINTS)
            rim->points[place] = p;
    }
}

static __device__ Cluster combine_shares(Span span, Bounds bounds, const Share *shares)
{
    Rectangle least = shares[0].least;
    double x = 0, y = 0, z = 0;

    for (int arc = 0; arc < ARCS; arc++) {
        least = rectangle_smaller(least, shares[arc].least);
        x += shares[arc].x;
        y += shares[arc].y;
        z += shares[arc].z;
    }

    const double weight = 1.0 / span.count;
    const Point centroid = {float(x * weight), float(y * weight), float(z * weight)};

    return {span.first, span.count, deserves_box(bounds), rectangle_yaw(least), bounds, centroid};
}

static __global__ void __launch_bounds__(THREADS_PER_BOX) fit_boxes(Grid grid)
{
    __shared__ Share shares[ARCS];
    __shared__ Rim rim;
    const Warp warp = this_warp();
    const int arc = warp.meta_group_rank(), next = (arc + 1) % ARCS;

    for (uint32_t c = blockIdx.x; c < grid.counts->clusters; c += gridDim.x) {
        const Span span = grid.clusters[c];
        const Point *points = &grid.cloud[span.first];

        measure_share(warp, points, span.count, &shares[arc]);
        if (warp.thread_rank() == 0)
            rim.points[arc] = points[shares[arc].arc_start];
        if (threadIdx.x == 0)
            rim.count = ARCS;
        __syncthreads();

        const Bounds bounds = warp_bounds(warp, shares[warp.thread_rank() % ARCS].bounds);

        if (deserves_box(bounds)) {
            collect_rim(points, span.count, &rim);
            __syncthreads();

            const Rectangle least = rim.count <= RIM_POINTS
                                        ? fit_arc(warp, rim.points, rim.count, arc, next)
                                        : fit_arc(warp, points, span.count, shares[arc].arc_start,
                                                  shares[next].arc_start);

            if (warp.thread_rank() == 0)
                shares[arc].least = least;
        }
        __syncthreads();
        if (threadIdx.x == 0)
            grid.host.clusters[c] = combine_shares(span, bounds, shares);
        __syncthreads();
    }
}

#endif
