/* Zip archives from the network. */
#pragma once

#include "runner/util/error.h"
#include "runner/util/limits.h"

#define LIMIT_ARCHIVE_BYTES (64 * MIB) /* unpacked */
#define LIMIT_ARCHIVE_FILES 10000

/* Unpacks it as `folder`, which must not exist yet and appears whole or not at all. An archive with
 * anything but plain files and folders, or with a name that leads out of it, is refused. */
bool zip_unpack(const void *data, size_t size, const char *folder, GError **error);
