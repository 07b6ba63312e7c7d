#include "runner/util/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "runner/util/limits.h"

enum {
    GZIP_WINDOW = MAX_WBITS + 16, /* zlib's way to ask for the gzip wrapper */
    MEMORY_LEVEL = 8,
};

bool gzip_has_magic(const void *data, size_t size)
{
    const unsigned char *bytes = data;

    return size >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

GBytes *gzip_compress(const void *data, size_t size)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};

    if (size > G_MAXINT || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                        MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory while compressing %zu bytes", size);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    unsigned char *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(g_realloc(packed, stream.total_out), stream.total_out);
}

GBytes *gzip_expand(const void *data, size_t size, size_t limit_bytes, GError **error)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned char block[1 << 16];
    bool too_large = false;
    int status = inflateInit2(&stream, GZIP_WINDOW);

    while (status == Z_OK && !too_large) {
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = inflate(&stream, Z_NO_FLUSH);
        size_t count = sizeof block - stream.avail_out;
        too_large = text->len + count > limit_bytes;
        g_string_append_len(text, (char *)block, too_large ? 0 : (gssize)count);
        if (status == Z_STREAM_END && gzip_has_magic(stream.next_in, stream.avail_in))
            status = inflateReset(&stream); /* a gzip file may hold several members */
    }
    inflateEnd(&stream);
    if (too_large)
        error_set(error, RUNNER_ERROR_LIMIT, "unzipped, it is larger than the limit of %zu MiB",
                  limit_bytes / MIB);
    else if (status != Z_STREAM_END)
        error_set(error, RUNNER_ERROR_INPUT, "the gzip data is damaged or cut off");
    else
        return g_string_free_to_bytes(g_steal_pointer(&text));
    return NULL;
}
