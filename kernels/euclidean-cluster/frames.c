#include "frames.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../common/host.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the files are read as they lie");
_Static_assert(sizeof(Point) == 12, "a point is three float32");

#define NOT_DAPHNE "this is not a point cloud in DAPHNE's format"

enum {
    COUNT_BYTES = sizeof(int32_t)
};

typedef struct {
    const unsigned char *next;
    size_t left;
    char *error;
    size_t error_size;
} Reader;

static PRINTF_LIKE(2) bool refuse(const Reader *reader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reader->error, reader->error_size, format, arguments);
    va_end(arguments);
    return false;
}

static bool take(Reader *reader, void *destination, size_t bytes)
{
    if (bytes > reader->left)
        return false;
    memcpy(destination, reader->next, bytes);
    reader->next += bytes;
    reader->left -= bytes;
    return true;
}

static bool check_point(const Reader *reader, Point p, uint32_t frame, uint32_t index)
{
    if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z))
        return refuse(reader, "frame %u, point %u is not finite (%g, %g, %g); remove such points",
                      frame, index, p.x, p.y, p.z);
    if (fabsf(p.x) > MAX_COORDINATE_M || fabsf(p.y) > MAX_COORDINATE_M ||
        fabsf(p.z) > MAX_COORDINATE_M)
        return refuse(reader,
                      "frame %u, point %u (%g, %g, %g) is beyond %d m; give points in metres "
                      "from the sensor",
                      frame, index, p.x, p.y, p.z, MAX_COORDINATE_M);
    return true;
}

/* `points` has room for all that the reader has left. Messages count from 1. */
static bool read_frame(Reader *reader, uint32_t number, uint32_t of, Point *points, Frame *frame)
{
    int32_t count;

    if (!take(reader, &count, COUNT_BYTES))
        return refuse(reader, "the file is cut off before frame %u of %u", number, of);
    if (count < 0 || count > MAX_FRAME_POINTS)
        return refuse(reader, "frame %u claims %d points, and the limit is 0 to %d; " NOT_DAPHNE,
                      number, count, MAX_FRAME_POINTS);
    if (!take(reader, points, count * sizeof(Point)))
        return refuse(reader, "the file is cut off in frame %u of %u, after %zu of its %d points",
                      number, of, reader->left / sizeof(Point), count);
    *frame = (Frame){points, count};
    for (uint32_t i = 0; i < frame->count; i++)
        if (!check_point(reader, points[i], number, i + 1))
            return false;
    return true;
}

static bool read_frames(Reader *reader, Recording *recording)
{
    Point *points = recording->points;

    for (uint32_t i = 0; i < recording->count; i++) {
        if (!read_frame(reader, i + 1, recording->count, points, &recording->frames[i]))
            return false;
        points += recording->frames[i].count;
    }
    if (reader->left > 0)
        return refuse(reader, "%zu bytes follow the last frame; " NOT_DAPHNE, reader->left);
    if (points == recording->points)
        return refuse(reader, "the frames hold no points");
    return true;
}

bool recording_parse(const unsigned char *bytes, size_t size, Recording *recording, char *error,
                     size_t error_size)
{
    Reader reader = {bytes, size, error, error_size};
    int32_t frames;

    *recording = (Recording){0};
    if (size == 0)
        return refuse(&reader, "the file is empty");
    if (!take(&reader, &frames, COUNT_BYTES))
        return refuse(&reader, "the file is cut off in its count of frames");
    /* DAPHNE ships its data this way. */
    if (memcmp(bytes, "\x1f\x8b\x08", 3) == 0)
        return refuse(&reader, "the file is compressed; unpack it with gunzip");
    if (frames < 1 || frames > MAX_FRAMES)
        return refuse(&reader, "the file claims %d frames, and the limit is 1 to %d; " NOT_DAPHNE,
                      frames, MAX_FRAMES);

    recording->count = frames;
    recording->frames = host_alloc(frames, sizeof(Frame));
    recording->points = host_alloc(size / sizeof(Point), sizeof(Point));
    if (read_frames(&reader, recording))
        return true;
    recording_free(recording);
    return false;
}

bool recording_load(const char *path, Recording *recording, char *error, size_t error_size)
{
    const Reader reader = {.error = error, .error_size = error_size};
    FILE *file = fopen(path, "rb");
    struct stat status;

    *recording = (Recording){0};
    if (!file)
        return refuse(&reader, "%s", strerror(errno));

    /* A pipe has no size. Only the pages that it fills cost any memory. */
    const bool sized = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    const size_t most = sized ? (size_t)status.st_size : MAX_FILE_BYTES;
    unsigned char *bytes = most <= MAX_FILE_BYTES ? host_alloc(most + 1, 1) : NULL;
    const size_t size = bytes ? fread(bytes, 1, most + 1, file) : most;
    bool loaded = false;

    if (ferror(file))
        refuse(&reader, "%s", strerror(errno));
    else if (!bytes || size > MAX_FILE_BYTES)
        refuse(&reader, "the file is larger than the limit of 1 GiB");
    else
        loaded = recording_parse(bytes, size, recording, error, error_size);
    free(bytes);
    fclose(file);
    return loaded;
}

void recording_free(Recording *recording)
{
    free(recording->frames);
    free(recording->points);
    *recording = (Recording){0};
}

static void write_box(const Cluster *cluster, FILE *file)
{
    const Point low = cluster->bounds.low, high = cluster->bounds.high;
    const double centre[] = {((double)low.x + high.x) / 2, ((double)low.y + high.y) / 2};
    const double quaternion[] = {0, 0, sin(cluster->yaw / 2.0), cos(cluster->yaw / 2.0)};
    const double extent[] = {(double)high.x - low.x, (double)high.y - low.y};

    fwrite(centre, sizeof centre, 1, file);
    fwrite(quaternion, sizeof quaternion, 1, file);
    fwrite(extent, sizeof extent, 1, file);
}

void detection_write(const Detection *detection, FILE *file)
{
    const Cluster *clusters = detection->clusters;
    uint32_t boxes = 0;

    fwrite(&detection->cloud_count, COUNT_BYTES, 1, file);
    for (uint32_t c = 0; c < detection->cluster_count; c++) {
        /* Multiplying by an odd number gives each cluster a colour of its own. */
        const uint32_t colour = (c + 1) * 0x9e3779U;

        boxes += clusters[c].has_box;
        for (uint32_t i = 0; i < clusters[c].count; i++) {
            fwrite(&detection->cloud[clusters[c].first + i], sizeof(Point), 1, file);
            fwrite(&colour, 3, 1, file);
        }
    }
    fwrite(&boxes, COUNT_BYTES, 1, file);
    for (uint32_t c = 0; c < detection->cluster_count; c++)
        if (clusters[c].has_box)
            write_box(&clusters[c], file);
    fwrite(&boxes, COUNT_BYTES, 1, file);
    for (uint32_t c = 0; c < detection->cluster_count; c++) {
        const Point centroid = clusters[c].centroid;
        const double wide[] = {centroid.x, centroid.y, centroid.z};

        if (clusters[c].has_box)
            fwrite(wide, sizeof wide, 1, file);
    }
}
