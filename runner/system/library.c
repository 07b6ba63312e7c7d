#include "runner/system/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "runner/system/sysroot.h"

static void *open_in(const char *root, const char *folder, const char *name)
{
    g_autofree char *path = g_strconcat(root, folder, "/", name, NULL);

    return dlopen(path, RTLD_LAZY);
}

Library library_open(const char *root, bool on_wsl, const char *name)
{
    /* A Linux driver's copy, installed by mistake on WSL2, loads but finds no driver. */
    void *handle = on_wsl ? open_in(root, "/usr/lib/wsl/lib", name) : NULL;
    struct link_map *map;

    if (!handle)
        handle = *root ? open_in(root, "/usr/lib", name) : dlopen(name, RTLD_LAZY);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return (Library){0};
    return (Library){handle, g_strdup(map->l_name), realpath(map->l_name, NULL)};
}

void library_clear(Library *library)
{
    g_free(library->path);
    free(library->file);
    *library = (Library){0};
}

void *library_find(const Library *library, const char *symbol)
{
    return library->handle && symbol ? dlsym(library->handle, symbol) : NULL;
}

char *library_version(const Library *library)
{
    return first_match(library->file, "\\.so\\.(\\d{3,}\\.[\\d.]+)$");
}

bool library_was_replaced(const Library *library)
{
    g_autofree char *file = library->file ? realpath(library->path, NULL) : NULL;

    return g_strcmp0(file, library->file) != 0;
}
