#include "runner/remote/libcurl.h"

#include <dlfcn.h>

bool libcurl_load(Libcurl *libcurl, GError **error)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);

    if (!library)
        return error_set(error, RUNNER_ERROR_FAILED,
                         "the network needs libcurl; install the package libcurl4 (%s)", dlerror());
    *libcurl = (Libcurl){
        .easy_init = dlsym(library, "curl_easy_init"),
        .easy_setopt = dlsym(library, "curl_easy_setopt"),
        .easy_perform = dlsym(library, "curl_easy_perform"),
        .easy_getinfo = dlsym(library, "curl_easy_getinfo"),
        .easy_strerror = dlsym(library, "curl_easy_strerror"),
        .easy_cleanup = dlsym(library, "curl_easy_cleanup"),
        .slist_append = dlsym(library, "curl_slist_append"),
        .slist_free_all = dlsym(library, "curl_slist_free_all"),
    };
    return true;
}
