/* The kernels that turn a frame's points into clusters. Each is launched for the largest frame,
 * and reads this frame's size from memory, so that one graph serves every frame. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_GPU_GRID_CUH
#define KERNELS_EUCLIDEAN_CLUSTER_GPU_GRID_CUH

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "grid.h"

namespace cg = cooperative_groups;

constexpr int WARP = 32, THREADS = 256;
typedef cg::thread_block_tile<WARP> Warp;

struct Counts {
    uint32_t points, occupied, placed, clusters, cloud;
};

struct Span {
    uint32_t first, count;
};

/* Pinned host memory, which kernels read and write across the link: a copy of its own would cost
 * a small frame more than the bytes do. */
struct Mailbox {
    Counts *counts;
    Point *points, *cloud;
    Cluster *clusters;
};

struct Grid {
    Mailbox host;
    Counts *counts;
    uint64_t *keys;
    Cell *cells;
    uint32_t *occupied; /* slots */
    Place *places;
    Point *points, *sorted, *cloud;
    Span *clusters;
};

static __device__ uint32_t thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ uint32_t thread_count()
{
    return gridDim.x * blockDim.x;
}

static __device__ Warp this_warp()
{
    return cg::tiled_partition<WARP>(cg::this_thread_block());
}

/* Takes `amount` from a counter for each active thread, with one atomic operation for the warp. */
static __device__ uint32_t reserve(uint32_t *counter, uint32_t amount)
{
    const cg::coalesced_group active = cg::coalesced_threads();
    const uint32_t end = cg::inclusive_scan(active, amount), last = active.size() - 1;
    const uint32_t base = active.thread_rank() == last ? atomicAdd(counter, end) : 0;

    return active.shfl(base, last) + end - amount;
}

/* The point arrays are padded to a whole float4. */
static __global__ void fetch_frame(Grid grid)
{
    __shared__ uint32_t count;

    if (threadIdx.x == 0)
        count = grid.host.counts->points;
    __syncthreads();
    if (thread_index() == 0)
        *grid.counts = {count, 0, 0, 0, 0};
    for (uint32_t i = thread_index(); i < (3 * count + 3) / 4; i += thread_count())
        ((float4 *)grid.points)[i] = ((const float4 *)grid.host.points)[i];
    for (uint32_t slot = thread_index(); slot < slots_for(count); slot += thread_count()) {
        grid.keys[slot] = NO_KEY;
        grid.cells[slot] = {0, 0, slot, 0, 0, NOWHERE};
    }
}

static __global__ void place_points(Grid grid)
{
    const uint32_t count = grid.counts->points, slots = slots_for(count);

    for (uint32_t i = thread_index(); i < count; i += thread_count()) {
        const uint64_t key = key_of(grid.points[i]);
        uint32_t slot = first_slot(key, slots);

        for (;; slot = next_slot(slot, slots)) {
            const uint64_t held = atomicCAS((unsigned long long *)&grid.keys[slot], NO_KEY, key);

            if (held == NO_KEY || held == key)
                break;
        }

        const uint32_t rank = atomicAdd(&grid.cells[slot].count, 1);

        grid.places[i] = {slot, rank};
        if (rank == 0)
            grid.occupied[reserve(&grid.counts->occupied, 1)] = slot;
    }
}

static __global__ void lay_out_cells(Grid grid)
{
    for (uint32_t i = thread_index(); i < grid.counts->occupied; i += thread_count()) {
        Cell &cell = grid.cells[grid.occupied[i]];

        cell.first = reserve(&grid.counts->placed, cell.count);
    }
}

static __global__ void sort_points(Grid grid)
{
    for (uint32_t i = thread_index(); i < grid.counts->points; i += thread_count()) {
        const Place place = grid.places[i];

        grid.sorted[grid.cells[place.slot].first + place.rank] = grid.points[i];
    }
}

/* Halves the path as it goes. Any ancestor is a valid parent, so threads need no lock. */
static __device__ uint32_t find_root(volatile Cell *cells, uint32_t slot)
{
    for (;;) {
        const uint32_t parent = cells[slot].parent;

        if (parent == slot)
            return slot;

        const uint32_t grandparent = cells[parent].parent;

        if (parent == grandparent)
            return parent;
        cells[slot].parent = grandparent;
        slot = grandparent;
    }
}

static __device__ void unite(Cell *cells, uint32_t a, uint32_t b)
{
    for (;;) {
        a = find_root(cells, a);
        b = find_root(cells, b);
        if (a == b || atomicCAS(&cells[max(a, b)].parent, max(a, b), min(a, b)) == max(a, b))
            return;
    }
}

static __device__ float warp_min(Warp warp, float x)
{
    return cg::reduce(warp, x, cg::less<float>());
}

static __device__ float warp_max(Warp warp, float x)
{
    return cg::reduce(warp, x, cg::greater<float>());
}

static __device__ Bounds warp_bounds(Warp warp, Bounds b)
{
    return {{warp_min(warp, b.low.x), warp_min(warp, b.low.y), warp_min(warp, b.low.z)},
            {warp_max(warp, b.high.x), warp_max(warp, b.high.y), warp_max(warp, b.high.z)}};
}

/* A whole warp compares two crowded cells. `bounds` are those of `own`. */
static __device__ bool warp_finds_pair(Warp warp, const Point *sorted, Span own, Bounds bounds,
                                       Span theirs, float reach)
{
    const uint32_t lane = warp.thread_rank();

    for (uint32_t j = 0; j < theirs.count; j += WARP) {
        const Point candidate = sorted[theirs.first + min(j + lane, theirs.count - 1)];
        const uint32_t near =
            warp.ballot(j + lane < theirs.count && bounds_in_reach(bounds, candidate, reach));

        for (uint32_t i = 0; near && i < own.count; i += WARP) {
            const Point point = sorted[own.first + min(i + lane, own.count - 1)];
            bool found = false;

            for (uint32_t left = near; left; left &= left - 1)
                found |= within_reach(point, warp.shfl(candidate, __ffs(left) - 1), reach);
            if (warp.any(found))
                return true;
        }
    }
    return false;
}

constexpr uint32_t FEW = 4;

/* One thread compares the first few points of two cells, which settles most neighbours. */
static __device__ bool thread_finds_pair(const Point *sorted, Span own, Span theirs, float reach)
{
    bool found = false;

#pragma unroll
    for (uint32_t j = 0; j < FEW; j++)
#pragma unroll
        for (uint32_t i = 0; i < FEW; i++)
            found |= within_reach(sorted[own.first + min(i, own.count - 1)],
                                  sorted[theirs.first + min(j, theirs.count - 1)], reach);
    return found;
}

/* The warp takes in turn the neighbours of the threads in `doubtful`. Each learns its answer. */
static __device__ bool warp_settles(Warp warp, const Point *sorted, Span own, Span theirs,
                                    float reach, uint32_t doubtful)
{
    const Bounds bounds =
        warp_bounds(warp, bounds_of(&sorted[own.first], own.count, warp.thread_rank(), WARP));
    bool joined = false;

    for (; doubtful; doubtful &= doubtful - 1) {
        const uint32_t lane = __ffs(doubtful) - 1;

        if (warp_finds_pair(warp, sorted, own, bounds, warp.shfl(theirs, lane), reach))
            joined |= warp.thread_rank() == lane;
    }
    return joined;
}

/* Two warps take a cell, and each thread one of its neighbours. */
static __global__ void join_cells(Grid grid)
{
    const Warp warp = this_warp();
    const uint32_t slots = slots_for(grid.counts->points), occupied = grid.counts->occupied;
    const int neighbour = threadIdx.x % (2 * WARP);

    for (uint32_t i = thread_index() / (2 * WARP); i < occupied; i += thread_count() / (2 * WARP)) {
        const uint32_t slot = grid.occupied[i];
        const uint64_t key = grid.keys[slot];
        const float reach = key_reach(key);
        const Span own = {grid.cells[slot].first, grid.cells[slot].count};
        const uint32_t other = neighbour < NEIGHBOURS
                                   ? find_slot(grid.keys, slots, neighbour_key(key, neighbour))
                                   : NOWHERE;
        Span theirs = {0, 0};
        bool in_doubt = false;

        if (other != NOWHERE) {
            theirs = {grid.cells[other].first, grid.cells[other].count};
            if (thread_finds_pair(grid.sorted, own, theirs, reach))
                unite(grid.cells, slot, other);
            else
                in_doubt = max(own.count, theirs.count) > FEW;
        }
        /* By now many of the rest are joined through other cells. */
        warp.sync();

        const uint32_t doubtful =
            warp.ballot(in_doubt && find_root(grid.cells, slot) != find_root(grid.cells, other));

        if (doubtful && warp_settles(warp, grid.sorted, own, theirs, reach, doubtful))
            unite(grid.cells, slot, other);
    }
}

/* No thread halves a path here, since that could undo another's shortcut to the root. */
static __global__ void size_components(Grid grid)
{
    volatile Cell *cells = grid.cells;

    for (uint32_t i = thread_index(); i < grid.counts->occupied; i += thread_count()) {
        const uint32_t slot = grid.occupied[i];
        uint32_t root = slot;

        for (uint32_t parent; (parent = cells[root].parent) != root;)
            root = parent;
        cells[slot].parent = root;
        cells[slot].offset = atomicAdd(&grid.cells[root].component_size, grid.cells[slot].count);
    }
}

static __global__ void lay_out_clusters(Grid grid)
{
    for (uint32_t i = thread_index(); i < grid.counts->occupied; i += thread_count()) {
        Cell &cell = grid.cells[grid.occupied[i]];

        if (!is_cluster_size(cell.component_size))
            continue;
        cell.cloud_first = atomicAdd(&grid.counts->cloud, cell.component_size);
        grid.clusters[atomicAdd(&grid.counts->clusters, 1)] = {cell.cloud_first,
                                                               cell.component_size};
    }
}

static __global__ void gather_clusters(Grid grid)
{
    for (uint32_t i = thread_index(); i < grid.counts->points; i += thread_count()) {
        const Place place = grid.places[i];
        const Cell &cell = grid.cells[place.slot];
        const uint32_t first = grid.cells[cell.parent].cloud_first;

        if (first != NOWHERE)
            grid.cloud[first + cell.offset + place.rank] = grid.points[i];
    }
}

static __global__ void send_cloud(Grid grid)
{
    if (thread_index() == 0)
        *grid.host.counts = *grid.counts;
    for (uint32_t i = thread_index(); i < (3 * grid.counts->cloud + 3) / 4; i += thread_count())
        ((float4 *)grid.host.cloud)[i] = ((const float4 *)grid.cloud)[i];
}

#endif
