#include "runner/server/listen.h"

#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runner/remote/loopback.h"

typedef struct addrinfo Address;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, freeaddrinfo)

static Address *resolve(const char *address, GError **error)
{
    const Address hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    g_autofree char *copy = g_strstrip(g_strdup(address));
    char *colon = strrchr(copy, ':');
    const char *host = !colon ? "127.0.0.1" : colon == copy ? "0.0.0.0" : copy;
    const char *port = colon ? colon + 1 : copy;
    Address *found = NULL;

    if (colon)
        *colon = '\0';
    if (colon && *copy == '[' && colon[-1] == ']') {
        colon[-1] = '\0';
        host++;
    }
    if (!g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL)) {
        error_set(error, RUNNER_ERROR_INPUT,
                  "--listen is '%s'; use HOST:PORT, such as 127.0.0.1:8080 or [::]:8080", address);
        return NULL;
    }
    int code = getaddrinfo(host, port, &hints, &found);
    if (code != 0)
        error_set(error, RUNNER_ERROR_INPUT, "cannot listen on %s: %s", address,
                  gai_strerror(code));
    return found;
}

static void describe(Listener *listener, const struct sockaddr *address, socklen_t size)
{
    char host[64] = "", port[8] = "";

    getnameinfo(address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    listener->is_loopback = host_is_loopback(host);
    listener->is_ipv6 = address->sa_family == AF_INET6;
    g_snprintf(listener->authority, sizeof listener->authority,
               listener->is_ipv6 ? "[%s]:%s" : "%s:%s", host, port);
}

bool listener_open(Listener *listener, const char *address, bool only_loopback, GError **error)
{
    g_autoptr(Address) found = resolve(address, error);
    const int yes = 1;

    if (!found)
        return false;
    describe(listener, found->ai_addr, found->ai_addrlen);
    if (only_loopback && !listener->is_loopback)
        return error_set(error, RUNNER_ERROR_INPUT,
                         "others can reach %s: choose --public (anyone may read) or --private "
                         "(reading needs a token too)",
                         address);
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, found->ai_addr, &found->ai_addrlen) != 0) {
        error_set_errno(error, RUNNER_ERROR_FAILED, "cannot listen on %s", address);
        if (fd >= 0)
            close(fd);
        return false;
    }
    describe(listener, found->ai_addr, found->ai_addrlen);
    listener->fd = fd;
    return true;
}
