#include "runner/remote/loopback.h"

#include <glib.h>

bool host_is_loopback(const char *host)
{
    return g_str_equal(host, "localhost") || g_str_has_suffix(host, ".localhost") ||
           g_str_equal(host, "::1") ||
           (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}

char *url_host(const char *url)
{
    g_autofree char *host = NULL;

    g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return g_ascii_strdown(host ? host : "", -1);
}
