/* A synthetic town, seen from a sensor 1.3 m above the road, with the ground taken out. It is a
 * square spiral of plots round the sensor, filled until the frame has its points. */
#include "frames.h"

#include "../common/host.h"

#define PLOT_M 11.0f
#define ROAD_Z (-1.3f)
#define RANGE_NOISE_M 0.02f
#define TURN 6.2831853f

typedef struct {
    float length, width, base, height; /* base is above the road */
    bool round;
    uint32_t points;
} Shape;

static const Shape shapes[] = {
    {4.5f, 1.8f, 0, 1.5f, false, 350},   /* a car */
    {4.0f, 1.7f, 0, 1.4f, false, 250},   /* a small car */
    {8.0f, 2.5f, 0, 1.8f, false, 700},   /* a lorry */
    {9.0f, 0.2f, 0, 1.8f, false, 400},   /* a wall */
    {2.0f, 1.5f, 0, 1.2f, true, 150},    /* a bush */
    {0.5f, 0.4f, 0, 1.7f, true, 50},     /* a pedestrian */
    {0.2f, 0.2f, 0, 1.8f, true, 15},     /* a post: too few points for a cluster */
    {1.5f, 0.1f, 3.5f, 0.8f, false, 60}, /* a sign: too high for a box */
};

enum {
    STRAYS_PER_PLOT = 8
};

typedef struct {
    uint64_t seed, drawn;
    Point *next, *end;
} Scene;

static float draw(Scene *scene, float low, float high)
{
    return random_between(scene->seed, scene->drawn++, low, high);
}

/* A point on the shape's sides, in its own axes. */
static Point surface_point(Scene *scene, const Shape *shape)
{
    const float z = ROAD_Z + shape->base + draw(scene, 0, shape->height);
    const float side = draw(scene, 0, 1) < 0.5f ? -0.5f : 0.5f, along = draw(scene, -0.5f, 0.5f);

    if (shape->round)
        return (Point){shape->length / 2 * cosf(TURN * along),
                       shape->width / 2 * sinf(TURN * along), z};
    if (draw(scene, 0, shape->length + shape->width) < shape->length)
        return (Point){shape->length * along, shape->width * side, z};
    return (Point){shape->length * side, shape->width * along, z};
}

static void add_point(Scene *scene, float x, float y, float z, float scatter_m)
{
    x += draw(scene, -scatter_m, scatter_m);
    y += draw(scene, -scatter_m, scatter_m);
    if (scene->next < scene->end)
        *scene->next++ = (Point){x, y, z};
}

static void fill_plot(Scene *scene, int column, int row)
{
    const Shape *shape = &shapes[random_bits(scene->seed, scene->drawn++) % COUNT_OF(shapes)];
    const float x = PLOT_M * (float)column + draw(scene, -1, 1);
    const float y = PLOT_M * (float)row + draw(scene, -1, 1);
    const float yaw = draw(scene, 0, TURN), cosine = cosf(yaw), sine = sinf(yaw);

    for (uint32_t i = 0; i < shape->points; i++) {
        const Point p = surface_point(scene, shape);

        add_point(scene, x + p.x * cosine - p.y * sine, y + p.x * sine + p.y * cosine, p.z,
                  RANGE_NOISE_M);
    }
    for (int i = 0; i < STRAYS_PER_PLOT; i++)
        add_point(scene, x, y, ROAD_Z + draw(scene, 0, 12), PLOT_M / 2);
}

static void fill_scene(Scene *scene)
{
    int column = 0, row = 0, step_x = 1, step_y = 0;

    for (int leg = 2; scene->next < scene->end; leg++) {
        const int turned_x = -step_y;

        for (int i = 0; i < leg / 2; i++) {
            column += step_x;
            row += step_y;
            fill_plot(scene, column, row);
        }
        step_y = step_x;
        step_x = turned_x;
    }
}

Recording recording_of_streets(uint64_t seed, uint32_t frames, uint32_t points)
{
    const Recording recording = {
        .frames = host_alloc(frames, sizeof(Frame)),
        .count = frames,
        .points = host_alloc((size_t)frames * points, sizeof(Point)),
    };

    for (uint32_t f = 0; f < frames; f++) {
        Point *first = &recording.points[(size_t)f * points];

        fill_scene(&(Scene){.seed = random_bits(seed, f), .next = first, .end = first + points});
        recording.frames[f] = (Frame){first, points};
    }
    return recording;
}
