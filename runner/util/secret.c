#include "runner/util/secret.h"

#include <unistd.h>

char *secret_new(GError **error)
{
    unsigned char bytes[32];

    if (getentropy(bytes, sizeof bytes) != 0) {
        error_set_errno(error, RUNNER_ERROR_FAILED, "cannot get random bytes");
        return NULL;
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
}
