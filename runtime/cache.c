/* An entry is the file KEY.bin: an entry_head, then the driver's binary. */
#include "runtime/cache.h"

#include "backends/support/os.h"
#include "runtime/log.h"
#include "runtime/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, KEY_DIGITS = 32 };
#define FOLDER_LIMIT (UINT64_C(1) << 30)
#define ENTRY_LIMIT (FOLDER_LIMIT / 4)
#define SUFFIX ".bin"

typedef struct {
    char magic[4];
    uint32_t version;
    cache_key key;
    uint64_t size;
    uint64_t checksum;
} entry_head;

ambi_status cache_find_folder(char **folder) {
    *folder = NULL;
    bool on;
    TRY(setting_read_switch("AMBI_CACHE", &on));
    static const struct {
        const char *variable, *below;
    } places[] = {{"AMBI_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/ambi"}, {"HOME", "/.cache/ambi"}};
    for (size_t i = 0; on && i < COUNT_OF(places); i++) {
        const char *top = os_variable(places[i].variable);
        if (!top) continue;
        if (asprintf(folder, "%s%s", top, places[i].below) >= 0) break;
        *folder = NULL;
        return fail_host_memory();
    }
    return AMBI_OK;
}

static void hash_bytes(XXH3_state_t *state, const void *bytes, size_t size) {
    XXH3_128bits_update(state, &size, sizeof size);
    XXH3_128bits_update(state, bytes, size);
}

cache_key cache_key_for(const backend_device *facts, const backend_code *code) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    const char *texts[] = {ambi_version(), facts->platform, facts->name, facts->driver_version, code->options};
    for (size_t i = 0; i < COUNT_OF(texts); i++) hash_bytes(&state, texts[i], strlen(texts[i]));
    const uint32_t numbers[] = {FORMAT_VERSION, facts->vendor_id, facts->model_id, code->format, code->large_buffers};
    hash_bytes(&state, numbers, sizeof numbers);
    hash_bytes(&state, code->bytes, code->size);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (cache_key){{hash.high64, hash.low64}};
}

static entry_head head_for(cache_key key, const void *binary, size_t size) {
    return (entry_head){{'A', 'M', 'B', 'I'}, FORMAT_VERSION, key, size, XXH3_64bits(binary, size)};
}

/* Binaries are code, so a folder that others can write to is never used. */
static bool find_entry(const char *folder, cache_key key, char path[OS_PATH_SIZE]) {
    int error = os_make_private_folder(folder);
    if (error)
        log_line(LOG_WARNING,
                 "the cache in %s is not used: %s (it must be your own folder, and not writable by others)", folder,
                 strerror(error));
    return !error && snprintf(path, OS_PATH_SIZE, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, folder, key.words[0],
                              key.words[1]) < OS_PATH_SIZE;
}

bool cache_load(const char *folder, cache_key key, void **binary, size_t *size) {
    char path[OS_PATH_SIZE];
    if (!find_entry(folder, key, path) || os_read_file(path, ENTRY_LIMIT, binary, size) != 0) return false;
    if (*size > sizeof(entry_head)) {
        char *body = (char *)*binary + sizeof(entry_head);
        *size -= sizeof(entry_head);
        entry_head expected = head_for(key, body, *size);
        if (memcmp(*binary, &expected, sizeof expected) == 0) {
            memmove(*binary, body, *size);
            os_touch_file(path);
            return true;
        }
    }
    log_line(LOG_WARNING, "%s is damaged or of another version; building again", path);
    free(*binary);
    return false;
}

/* AMBI_CACHE_DIR may hold the user's other files. Drafts that a crash left behind match too. */
static bool is_ours(const os_file *file) {
    return strspn(file->name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(file->name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static int newest_first(const void *a, const void *b) {
    int64_t first = ((const os_file *)a)->last_used, second = ((const os_file *)b)->last_used;
    return (first < second) - (first > second);
}

static void evict(const char *folder) {
    os_file *files;
    size_t count;
    if (os_list_files(folder, &files, &count) != 0) return;
    qsort(files, count, sizeof *files, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_ours(&files[i])) continue;
        total += files[i].size;
        char path[OS_PATH_SIZE];
        if (total > FOLDER_LIMIT && snprintf(path, sizeof path, "%s/%s", folder, files[i].name) < OS_PATH_SIZE)
            os_remove_file(path);
    }
    free(files);
}

void cache_store(const char *folder, cache_key key, const void *binary, size_t size) {
    char path[OS_PATH_SIZE];
    if (size > ENTRY_LIMIT - sizeof(entry_head) || !find_entry(folder, key, path)) return;
    entry_head head = head_for(key, binary, size);
    int error = os_replace_file(path, &head, sizeof head, binary, size);
    if (error)
        log_line(LOG_WARNING, "cannot write %s: %s", path, strerror(error));
    else
        evict(folder);
}
