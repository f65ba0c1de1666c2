/* An entry is a file named after its key: an entry_head, then the driver's binary. The folder may hold the user's other
 * files, under names just like these, so only a file's contents can show that it is Ambi's. */
#include "runtime/module/disk_cache.h"

#include "base/file.h"
#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, KEY_DIGITS = 32 };
#define FOLDER_LIMIT (UINT64_C(1) << 30)
#define ENTRY_LIMIT (FOLDER_LIMIT / 4)
#define DRAFT_LIFE (INT64_C(3600) * 1000000000) /* in nanoseconds; nobody still writes an older one */
#define KEY_FORMAT "%016" PRIx64 "%016" PRIx64
#define MAGIC 'A', 'M', 'B', 'I'

/* The second is for when the first name is taken by a file that may not be replaced. */
static const char *const suffixes[] = {".bin", ".ambi"};

typedef struct {
    char magic[4];
    uint32_t version;
    disk_cache_key key;
    uint64_t size;
    uint64_t checksum;
} entry_head;

ambi_status disk_cache_find_folder(char **folder) {
    *folder = NULL;
    bool on;
    TRY(setting_read_switch("AMBI_CACHE", &on));
    if (!on || setting_is_off("AMBI_CACHE_DIR")) return AMBI_OK;
    static const struct { const char *variable, *below; } places[] = {{"AMBI_CACHE_DIR", ""}, OS_CACHE_PLACES};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *top = os_variable(places[i].variable);
        /* As XDG has it, the standard places count only if they are absolute. */
        if (!top || (*places[i].below && !os_path_is_absolute(top))) continue;
        *folder = text_join(top, places[i].below);
        return *folder ? AMBI_OK : fail_host_memory();
    }
    return AMBI_OK;
}

static void hash_bytes(XXH3_state_t *state, const void *bytes, size_t size) {
    XXH3_128bits_update(state, &size, sizeof size);
    XXH3_128bits_update(state, bytes, size);
}

disk_cache_key disk_cache_key_for(const backend_device *facts, const backend_code *code) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    const char *texts[] = {ambi_version(), facts->platform, facts->name, facts->driver_version, code->options};
    for (size_t i = 0; i < COUNT_OF(texts); i++) hash_bytes(&state, texts[i], strlen(texts[i]));
    if (*facts->compiler_version) hash_bytes(&state, facts->compiler_version, strlen(facts->compiler_version));
    const uint32_t numbers[] = {FORMAT_VERSION, facts->vendor_id, facts->model_id, code->format, code->large_buffers};
    hash_bytes(&state, numbers, sizeof numbers);
    hash_bytes(&state, code->bytes, code->size);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (disk_cache_key){{hash.high64, hash.low64}};
}

static entry_head head_for(disk_cache_key key, const void *binary, size_t size) {
    return (entry_head){{MAGIC}, FORMAT_VERSION, key, size, XXH3_64bits(binary, size)};
}

static bool name_entry(const char *folder, disk_cache_key key, const char *suffix, char path[OS_PATH_SIZE]) {
    return snprintf(path, OS_PATH_SIZE, "%s/" KEY_FORMAT "%s", folder, key.words[0], key.words[1], suffix) <
           OS_PATH_SIZE;
}

/* If the file is shorter than a head, the rest of `head` is zeros. */
static int read_head(const char *path, entry_head *head) {
    size_t size;
    *head = (entry_head){0};
    return os_peek_own_file(path, head, sizeof *head, &size);
}

static bool has_magic(const entry_head *head) {
    return memcmp(head->magic, (char[]){MAGIC}, sizeof head->magic) == 0;
}

/* ---- Loading ---- */

static bool load_entry(const char *path, disk_cache_key key, void **binary, size_t *size) {
    entry_head head;
    if (read_head(path, &head) != 0 || !has_magic(&head) || file_read(path, ENTRY_LIMIT, binary, size) != 0)
        return false;
    if (*size > sizeof head) {
        char *body = (char *)*binary + sizeof head;
        *size -= sizeof head;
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

/* Binaries are code, so a folder that others can write to is never used. Only a load warns, as a store follows one. */
bool disk_cache_load(const char *folder, disk_cache_key key, void **binary, size_t *size) {
    int error = os_make_private_folder(folder);
    if (error) {
        log_line(
            LOG_WARNING,
            "the cache in %s is not used: %s (it must be your own folder, and not writable by your group or others)",
            folder, strerror(error));
        return false;
    }
    char path[OS_PATH_SIZE];
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (name_entry(folder, key, suffixes[i], path) && load_entry(path, key, binary, size)) return true;
    return false;
}

/* ---- Evicting ---- */

static bool is_named_like_ours(const char *name) {
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS) return false;
    const char *draft = strstr(name, OS_DRAFT_MARK);
    size_t length = (draft ? (size_t)(draft - name) : strlen(name)) - KEY_DIGITS;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (length == strlen(suffixes[i]) && strncmp(name + KEY_DIGITS, suffixes[i], length) == 0) return true;
    return false;
}

/* In every version of the format, a file is Ambi's if it has the magic, and the key that its name spells. */
static bool is_ours(const char *path, const char *name) {
    entry_head head;
    if (read_head(path, &head) != 0 || !has_magic(&head)) return false;
    char key[KEY_DIGITS + 1];
    snprintf(key, sizeof key, KEY_FORMAT, head.key.words[0], head.key.words[1]);
    return strncmp(name, key, KEY_DIGITS) == 0;
}

static int newest_first(const void *a, const void *b) {
    int64_t first = ((const os_file *)a)->last_used, second = ((const os_file *)b)->last_used;
    return (first < second) - (first > second);
}

static void evict(const char *folder) {
    os_file *files;
    size_t listed, count = 0;
    if (os_list_files(folder, &files, &listed) != 0) return;
    uint64_t most = 0, total = 0;
    for (size_t i = 0; i < listed; i++) {
        if (!is_named_like_ours(files[i].name)) continue;
        most += files[i].size;
        files[count++] = files[i];
    }
    qsort(files, count, sizeof *files, newest_first);
    for (const os_file *file = files; file < files + count; file++) {
        bool is_abandoned = strstr(file->name, OS_DRAFT_MARK) && files->last_used - file->last_used > DRAFT_LIFE;
        if (most <= FOLDER_LIMIT && !is_abandoned) continue; /* nothing to remove, so the file need not be opened */
        char path[OS_PATH_SIZE];
        if (snprintf(path, sizeof path, "%s/%s", folder, file->name) >= OS_PATH_SIZE || !is_ours(path, file->name))
            continue;
        if (!is_abandoned) total += file->size;
        if (is_abandoned || total > FOLDER_LIMIT) os_remove_file(path);
    }
    free(files);
}

/* ---- Storing ---- */

/* A file with this key's name may be replaced if either its magic or its key is right, so a damaged entry is too. */
static bool may_replace(const char *path, disk_cache_key key) {
    entry_head head;
    int error = read_head(path, &head);
    if (error) return error == ENOENT;
    return (has_magic(&head) && head.version == FORMAT_VERSION) || memcmp(&head.key, &key, sizeof key) == 0;
}

void disk_cache_store(const char *folder, disk_cache_key key, const void *binary, size_t size) {
    if (size > ENTRY_LIMIT - sizeof(entry_head) || os_make_private_folder(folder) != 0) return;
    char path[OS_PATH_SIZE];
    entry_head head = head_for(key, binary, size);
    int error = EEXIST;
    for (size_t i = 0; i < COUNT_OF(suffixes) && error == EEXIST; i++)
        if (name_entry(folder, key, suffixes[i], path) && may_replace(path, key))
            error = os_replace_file(path, &head, sizeof head, binary, size);
    if (error)
        log_line(LOG_WARNING, "cannot write %s: %s", path, strerror(error));
    else
        evict(folder);
}
