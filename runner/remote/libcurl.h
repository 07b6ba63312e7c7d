/* libcurl, loaded when it is first needed. Linking it, with the twenty libraries that it needs in
 * turn, more than doubles the start-up time of every command, and few of them use the network. */
#pragma once

#include <curl/curl.h>

#include "runner/util/error.h"

/* Each is the function of that name after "curl_". */
typedef struct {
    __typeof__(curl_easy_init) *easy_init;
    __typeof__(curl_easy_setopt) *easy_setopt;
    __typeof__(curl_easy_perform) *easy_perform;
    __typeof__(curl_easy_getinfo) *easy_getinfo;
    __typeof__(curl_easy_strerror) *easy_strerror;
    __typeof__(curl_easy_cleanup) *easy_cleanup;
    __typeof__(curl_slist_append) *slist_append;
    __typeof__(curl_slist_free_all) *slist_free_all;
} Libcurl;

/* The library stays loaded. */
bool libcurl_load(Libcurl *libcurl, GError **error);
