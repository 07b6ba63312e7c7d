/* One of the driver's libraries, loaded at run time. */
#pragma once

#include <stdbool.h>

/* All zero if it was not found. */
typedef struct {
    void *handle;
    char *path; /* as it was found */
    char *file; /* what that led to then: "/usr/lib/libcuda.so.580.65.06" */
} Library;

/* Under a `root` other than "", only that tree is searched. */
Library library_open(const char *root, bool on_wsl, const char *name);
/* The code stays loaded, as the driver's threads outlive any call that we could make. */
void library_clear(Library *library);

/* NULL if the library, or the function in it, is missing. */
void *library_find(const Library *library, const char *symbol);

/* The release in its file's name, or NULL. Free it. */
char *library_version(const Library *library);

/* Whether a program that starts now would get another file. */
bool library_was_replaced(const Library *library);
