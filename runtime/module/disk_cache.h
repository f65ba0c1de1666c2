/* The disk cache of driver binaries. It only ever saves time: whatever goes wrong with it, the module is built. */
#ifndef AMBI_RUNTIME_MODULE_DISK_CACHE_H
#define AMBI_RUNTIME_MODULE_DISK_CACHE_H

#include "backends/backend.h"

typedef struct {
    uint64_t words[2];
} disk_cache_key;

/* From AMBI_CACHE, AMBI_CACHE_DIR and XDG_CACHE_HOME; NULL if there is to be no cache. The caller frees it. */
ambi_status disk_cache_find_folder(char **folder);

/* Covers the code as it goes to the driver, so a change in Ambi's output changes the key by itself. */
disk_cache_key disk_cache_key_for(const backend_device *facts, const backend_code *code);

/* The caller frees `binary`. */
bool disk_cache_load(const char *folder, disk_cache_key key, void **binary, size_t *size);
void disk_cache_store(const char *folder, disk_cache_key key, const void *binary, size_t size);

#endif
