#pragma once

#include <stdbool.h>

/* Whether a host's name or number can only mean this machine. */
bool host_is_loopback(const char *host);

/* A URL's host in lower case, without brackets; "" if it has none. Free it. */
char *url_host(const char *url);
