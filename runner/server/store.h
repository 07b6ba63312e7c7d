/* The database, for many threads: a few connections that read, and one that writes. */
#pragma once

#include "resultdb/resultdb.h"

typedef struct Store Store;

Store *store_open(const char *home, GError **error);
void store_close(Store *store);

/* g_auto(Reader) reader = store_reader(store); Hold one at a time, and briefly. */
typedef struct {
    Store *store;
    ResultDb *db;
} Reader;

Reader store_reader(Store *store);
void reader_clear(Reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* A transaction of its own. It may be called on another thread. */
typedef bool (*StoreWork)(ResultDb *db, void *data, GError **error);

/* True once the work is on disk. Work that waits meanwhile shares the next commit, and its sync. */
bool store_write(Store *store, StoreWork work, void *data, GError **error);
