/* `tuned`: neighbouring patches share their sums.
 *
 * A warp filters a tile, and each lane four columns of it. For one displacement of the candidates,
 * a lane keeps a running sum of squares down each column, and completes its patches with two
 * columns from the lane on either side. The outermost lanes only lend their columns. The lane's own
 * pixels and sums stay in registers, and the candidates' serve every vertical displacement. */
#include "filters.cuh"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int COLUMNS = 4, ROWS = 6;
constexpr int TILE_WIDTH = COLUMNS * (WARP - 2);
constexpr int OWN_ROWS = ROWS + 2 * PATCH_RADIUS, SEARCHED_ROWS = ROWS + 2 * REACH;
/* Groups of four columns: one for each lane, and one on either side for the search. */
constexpr int GROUPS = WARP + 2;
/* Leaves a lane 168 registers, which hold six rows without spilling. */
constexpr int WARPS_PER_MULTIPROCESSOR = 12;

static_assert(PATCH == 5 && SEARCH_RADIUS <= COLUMNS, "a lane reaches only its neighbours");
static_assert(2 * COLUMNS <= PLANE_LEFT && COLUMNS * WARP <= PLANE_RIGHT &&
                  ROWS + REACH <= PLANE_BELOW,
              "a tile may overhang the frame, but not the plane");

/* Column c is at [c % 4][c / 4], so that lanes read different banks at any displacement. */
typedef float Searched[SEARCHED_ROWS][COLUMNS][GROUPS];

struct alignas(float4) Lane {
    float own[OWN_ROWS][COLUMNS];
    float weights[ROWS][COLUMNS], weighted[ROWS][COLUMNS];
};

static __device__ __forceinline__ void stage_group(Searched &searched, const float *corner,
                                                   int pitch, int row, int group)
{
    float4 four = __ldg((const float4 *)(corner + row * pitch) + group);

    searched[row][0][group] = four.x;
    searched[row][1][group] = four.y;
    searched[row][2][group] = four.z;
    searched[row][3][group] = four.w;
}

static __device__ __forceinline__ void stage(Searched &searched, const float *corner, int pitch)
{
    static_assert((GROUPS - WARP) * SEARCHED_ROWS == WARP, "a lane takes one of the last groups");

#pragma unroll
    for (int row = 0; row < SEARCHED_ROWS; row++)
        stage_group(searched, corner, pitch, row, threadIdx.x);
    stage_group(searched, corner, pitch, threadIdx.x / 2, WARP + threadIdx.x % 2);
}

/* Nine additions make a row's four patches from its columns' sums. */
static __device__ __forceinline__ void weigh_row(Lane &lane, int row, const float *sum,
                                                 const float *levels)
{
    float left_pair = sum[0] + sum[1], right_pair = sum[2] + sum[3], all = left_pair + right_pair;
    float patches[COLUMNS] = {left_pair + sum[2] + __shfl_up_sync(ALL_LANES, right_pair, 1),
                              all + __shfl_up_sync(ALL_LANES, sum[3], 1),
                              all + __shfl_down_sync(ALL_LANES, sum[0], 1),
                              right_pair + sum[1] + __shfl_down_sync(ALL_LANES, left_pair, 1)};

#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        float weight = exp2f(patches[c]);

        lane.weights[row][c] += weight;
        lane.weighted[row][c] = fmaf(weight, levels[c], lane.weighted[row][c]);
    }
}

/* One candidate for each of the lane's pixels. `other` lies over `lane.own`. Sums are kept
 * negative, as the exponent needs them. */
static __device__ __forceinline__ void weigh(Lane &lane, const float (*other)[COLUMNS])
{
    float differences[OWN_ROWS][COLUMNS], sum[COLUMNS] = {};

#pragma unroll
    for (int row = 0; row < OWN_ROWS; row++) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            float entering = differences[row][c] = lane.own[row][c] - other[row][c];

            if (row >= PATCH)
                sum[c] = fmaf(differences[row - PATCH][c], differences[row - PATCH][c], sum[c]);
            sum[c] = fmaf(-entering, entering, sum[c]);
        }
        if (row >= PATCH - 1)
            weigh_row(lane, row - (PATCH - 1), sum, other[row - PATCH_RADIUS]);
    }
}

/* What weigh() does: differences, squares that enter and leave, patches and weights. */
constexpr double LANE_OPERATIONS = COLUMNS * (3.0 * OWN_ROWS + 2.0 * (OWN_ROWS - PATCH)) +
                                   ROWS * (9 + COLUMNS * OPERATIONS_TO_WEIGH);

static __device__ __forceinline__ void search(Lane &lane, const Searched &searched)
{
#pragma unroll 1
    for (int dx = -SEARCH_RADIUS; dx <= SEARCH_RADIUS; dx++) {
        float other[SEARCHED_ROWS][COLUMNS];

#pragma unroll
        for (int row = 0; row < SEARCHED_ROWS; row++) {
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                unsigned column = COLUMNS + dx + c;

                other[row][c] = searched[row][column % COLUMNS][threadIdx.x + column / COLUMNS];
            }
        }
#pragma unroll
        for (int dy = 0; dy < SEARCH; dy++)
            weigh(lane, other + dy);
    }
}

__global__ void __launch_bounds__(WARP, WARPS_PER_MULTIPROCESSOR)
    filter_tuned(Window window, Shape shape, uint8_t *__restrict__ output)
{
    __shared__ Searched searched;
    int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * ROWS;
    int x = left + COLUMNS * ((int)threadIdx.x - 1);
    ptrdiff_t corner = plane_index(shape, left - 2 * COLUMNS, top - REACH);
    Lane lane = {};

#pragma unroll
    for (int row = 0; row < OWN_ROWS; row++)
        *(float4 *)lane.own[row] =
            *(const float4 *)(window.planes[1] + plane_index(shape, x, top + row - PATCH_RADIUS));
#pragma unroll 1
    for (int t = 0; t < WINDOW_FRAMES; t++) {
        const float *plane = t == 0   ? window.planes[0]
                             : t == 1 ? window.planes[1]
                                      : window.planes[2];

        __syncwarp();
        stage(searched, plane + corner, shape.pitch);
        __syncwarp();
        search(lane, searched);
    }

    if (threadIdx.x == 0 || threadIdx.x == WARP - 1)
        return;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++)
            if (top + row < shape.height && x + c < shape.width)
                output[(size_t)(top + row) * shape.width + x + c] =
                    level_of(lane.weighted[row][c], lane.weights[row][c]);
    }
}

double queue_tuned_filter(Window window, Shape shape, uint8_t *output, cudaStream_t stream)
{
    dim3 tiles(pieces_of(shape.width, TILE_WIDTH), pieces_of(shape.height, ROWS));

    filter_tuned<<<tiles, WARP, 0, stream>>>(window, shape, output);
    CUDA_CHECK_LAUNCH();
    return LANE_OPERATIONS * CANDIDATES * WARP * tiles.x * tiles.y;
}
