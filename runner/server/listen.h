#pragma once

#include "runner/util/error.h"

typedef struct {
    int fd;
    bool is_loopback, is_ipv6;
    char authority[80]; /* "127.0.0.1:8080", with the port that it got */
} Listener;

/* `address` is as ServerOptions.listen. With `only_loopback`, any other address is refused before
 * it is bound. The caller closes `fd`. */
bool listener_open(Listener *listener, const char *address, bool only_loopback, GError **error);
