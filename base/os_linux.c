#include "base/os.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

void *os_library_open(const char *name, const char **reason) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) *reason = dlerror();
    return library;
}

bool os_library_is_loaded(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library != NULL;
}

bool os_library_find(void *library, const char *symbol, void *slot) {
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

typedef struct {
    const char *start_of_name;
    struct stat file;
} library_search;

static int is_wanted_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    library_search *search = context;
    const char *slash = strrchr(library->dlpi_name, '/');
    return slash && strncmp(slash + 1, search->start_of_name, strlen(search->start_of_name)) == 0 &&
           stat(library->dlpi_name, &search->file) == 0;
}

void os_library_version(const char *start_of_name, char *text, size_t size) {
    library_search search = {.start_of_name = start_of_name};
    *text = '\0';
    if (dl_iterate_phdr(is_wanted_library, &search))
        snprintf(text, size, "%lld bytes, written at %lld", (long long)search.file.st_size,
                 (long long)search.file.st_mtime);
}

const char *os_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

uint64_t os_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

unsigned os_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

/* A line of /proc/self/maps reads "start-end rwxs offset major:minor inode name". Gives the pages from `address` on. */
static os_pages read_mapping(char *line, uintptr_t address, uintptr_t *end, bool *is_writable) {
    uintptr_t start = strtoull(line, &line, 16);
    *end = strtoull(line + 1, &line, 16);
    if (start > address) return (os_pages){.kind = OS_PAGES_MIXED};
    os_pages found = {.kind = line[4] == 's' ? OS_PAGES_SHARED : OS_PAGES_PRIVATE};
    *is_writable = line[2] == 'w';
    if (found.kind == OS_PAGES_PRIVATE) return found;
    found.offset = strtoull(line + 5, &line, 16) + (address - start);
    found.device = strtoull(line, &line, 16) << 32;
    found.device |= strtoull(line + 1, &line, 16);
    found.file = strtoull(line, NULL, 10);
    return found;
}

static bool pages_continue(os_pages first, size_t distance, os_pages next) {
    if (first.kind != OS_PAGES_SHARED) return next.kind == first.kind;
    return next.kind == first.kind && next.device == first.device && next.file == first.file &&
           next.offset == first.offset + distance;
}

os_pages os_find_pages(uintptr_t start, size_t size) {
    os_pages first = {.kind = OS_PAGES_MIXED};
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return first;
    char *line = NULL;
    size_t room = 0, covered = 0;
    while (covered < size && getline(&line, &room, maps) > 0) {
        uintptr_t end;
        os_pages next = read_mapping(line, start + covered, &end, &(bool){false});
        if (end <= start + covered) continue;
        if (covered == 0) first = next;
        if (!pages_continue(first, covered, next)) break;
        covered = end - start;
    }
    free(line);
    fclose(maps);
    return covered >= size ? first : (os_pages){.kind = OS_PAGES_MIXED};
}

size_t os_find_protection(uintptr_t start, size_t size, bool *is_writable) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return 0;
    char *line = NULL;
    size_t room = 0, covered = 0;
    while (covered < size && getline(&line, &room, maps) > 0) {
        uintptr_t end;
        bool can_write = false;
        os_pages next = read_mapping(line, start + covered, &end, &can_write);
        if (end <= start + covered) continue;
        if (next.kind == OS_PAGES_MIXED || (covered > 0 && can_write != *is_writable)) break;
        *is_writable = can_write;
        covered = end - start;
    }
    free(line);
    fclose(maps);
    return covered < size ? covered : size;
}

int os_process_id(void) {
    return getpid();
}

static bool could_map(size_t size) {
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

/* What malloc() keeps of freed memory counts too, but threads and libraries need some that is new. */
bool os_could_allocate(size_t size, size_t spare) {
    if (could_map(size + spare)) return true;
    void *volatile trial = malloc(size + 1);
    size_t kept = mallinfo2().fordblks, least_new = spare / 8;
    bool could = trial && could_map(kept < spare - least_new ? spare - kept : least_new);
    free(trial);
    return could;
}

/* Empty if it cannot be read. */
static void read_system_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0) close(file);
}

/* The lowest limit of the process's control group and those above it, in one version's hierarchy. */
static size_t control_group_limit(const char *groups, const char *label, const char *mount, const char *file) {
    const char *group = strstr(groups, label);
    if (!group) return SIZE_MAX;
    group += strlen(label);
    size_t lowest = SIZE_MAX, length = strcspn(group, "\n");
    for (size_t end = 0; end <= length; end++) {
        if (end < length && group[end] != '/') continue;
        char path[OS_PATH_SIZE], text[32];
        snprintf(path, sizeof path, "%s%.*s/%s", mount, (int)end, group, file);
        read_system_text(path, text, sizeof text);
        size_t limit = strtoull(text, NULL, 10); /* 0 for "max" */
        if (limit > 0 && limit < lowest) lowest = limit;
    }
    return lowest;
}

size_t os_memory_limit(void) {
    char groups[OS_PATH_SIZE] = "\n";
    read_system_text("/proc/self/cgroup", groups + 1, sizeof groups - 1);
    size_t first = control_group_limit(groups, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    size_t second = control_group_limit(groups, "\n0::", "/sys/fs/cgroup", "memory.max");
    return first < second ? first : second;
}

bool os_is_main_thread(void) {
    return gettid() == getpid();
}

/* How glibc runs the destructors of C++'s thread-local variables. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle;

void os_before_exit_handlers(void (*run)(void *unused)) {
    __cxa_thread_atexit_impl(run, NULL, &__dso_handle);
}

static _Unwind_Reason_Code look_for_a_signal(struct _Unwind_Context *frame, void *was_interrupted) {
    _Unwind_GetIPInfo(frame, was_interrupted);
    return *(int *)was_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool os_is_in_signal_handler(void) {
    int was_interrupted = 0;
    _Unwind_Backtrace(look_for_a_signal, &was_interrupted);
    return was_interrupted;
}

void os_await_heap_locks(void) {
    (void)mallinfo2();
}

static atomic_int exit_status = EXIT_FAILURE;

static void keep_exit_status(int status, void *unused) {
    (void)unused;
    atomic_store(&exit_status, status);
}

void os_note_exit_status(void) {
    on_exit(keep_exit_status, NULL);
}

void os_cut_exit_short(void) {
    fcloseall(); /* like exit(), it waits for no stream's lock */
    _exit(atomic_load(&exit_status));
}

void os_in_forked_child(void (*run)(void)) {
    pthread_atfork(NULL, NULL, run);
}

bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* These come from the thread's own accesses, and drivers handle them to migrate shared memory. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void os_join_thread(os_thread thread) {
    pthread_join(thread, NULL);
}

void os_detach_thread(os_thread thread) {
    pthread_detach(thread);
}

void os_end_thread(void) {
    pthread_exit(NULL);
}

void os_yield(void) {
    sched_yield();
}

void os_sleep(uint32_t nanoseconds) {
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

void os_once(os_once_flag *flag, void (*run)(void)) {
    pthread_once(flag, run);
}

void os_mutex_init(os_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void os_mutex_destroy(os_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

bool os_try_lock(os_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void os_condition_init(os_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void os_condition_destroy(os_condition *condition) {
    pthread_cond_destroy(condition);
}

void os_condition_wait(os_condition *condition, os_mutex *held) {
    pthread_cond_wait(condition, held);
}

void os_condition_wake(os_condition *condition) {
    pthread_cond_broadcast(condition);
}

void os_semaphore_init(os_semaphore *semaphore) {
    sem_init(semaphore, 0, 0);
}

void os_semaphore_raise(os_semaphore *semaphore) {
    sem_post(semaphore);
}

void os_semaphore_wait(os_semaphore *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) continue;
}

bool os_semaphore_wait_at_most(os_semaphore *semaphore, unsigned seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline) != 0)
        if (errno != EINTR) return false;
    return true;
}

bool os_path_is_absolute(const char *path) {
    return path[0] == '/';
}

/* A file system without locks cannot tell whether another process has the file. */
static int claim_and_empty(int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return 0;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return EBUSY;
    return ftruncate(file, 0) == 0 ? 0 : errno;
}

int os_create_file(const char *path, FILE **file) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) return errno;
    int error = claim_and_empty(descriptor);
    *file = error ? NULL : fdopen(descriptor, "w");
    if (*file) return 0;
    close(descriptor);
    return error ? error : ENOMEM;
}

void os_drop_unwritten(FILE *file) {
    __fpurge(file);
}

static int read_stream(FILE *file, size_t limit, void **bytes, size_t *size) {
    for (size_t capacity = (size_t)1 << 16;; capacity *= 2) {
        char *grown = realloc(*bytes, capacity);
        if (!grown) return ENOMEM;
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        if (ferror(file)) return errno;
        if (*size > limit) return EFBIG;
        if (feof(file)) return 0;
    }
}

int os_read_file(const char *path, size_t limit, void **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    if (!file) return errno;
    int error = read_stream(file, limit, bytes, size);
    fclose(file);
    if (error) {
        free(*bytes);
        *bytes = NULL;
    }
    return error;
}

int os_peek_own_file(const char *path, void *bytes, size_t capacity, size_t *size) {
    struct stat status;
    if (lstat(path, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid()) return EPERM;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno;
    ssize_t got = read(file, bytes, capacity);
    int error = got < 0 ? errno : 0;
    close(file);
    *size = error ? 0 : (size_t)got;
    return error;
}

static int write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return errno;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

int os_replace_file(const char *path, const void *head, size_t head_size, const void *body, size_t body_size) {
    char draft[OS_PATH_SIZE];
    if (snprintf(draft, sizeof draft, "%s" OS_DRAFT_MARK "XXXXXX", path) >= (int)sizeof draft) return ENAMETOOLONG;
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return errno;
    fchmod(file, S_IRUSR | S_IWUSR); /* whatever the umask */
    int error = write_all(file, head, head_size);
    if (!error) error = write_all(file, body, body_size);
    if (close(file) != 0 && !error) error = errno;
    if (!error && rename(draft, path) != 0) error = errno;
    if (error) unlink(draft);
    return error;
}

/* Its mode does not depend on the umask. */
static int make_folder(const char *path) {
    if (mkdir(path, S_IRWXU) != 0) return errno == EEXIST ? 0 : errno;
    return chmod(path, S_IRWXU) == 0 ? 0 : errno;
}

int os_make_private_folder(const char *path) {
    char parent[OS_PATH_SIZE];
    if (snprintf(parent, sizeof parent, "%s", path) >= (int)sizeof parent) return ENAMETOOLONG;
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_folder(parent); /* a failure that matters shows at the last level */
        *slash = '/';
    }
    int error = make_folder(path);
    if (error) return error;
    struct stat folder;
    if (stat(path, &folder) != 0) return errno;
    if (!S_ISDIR(folder.st_mode)) return ENOTDIR;
    return folder.st_uid != geteuid() || (folder.st_mode & (S_IWGRP | S_IWOTH)) ? EPERM : 0;
}

void os_touch_file(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

void os_remove_file(const char *path) {
    unlink(path);
}

static bool describe_file(DIR *folder, const char *name, os_file *file) {
    struct stat status;
    size_t length = strlen(name);
    if (length >= sizeof file->name || fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    memcpy(file->name, name, length + 1);
    file->size = (uint64_t)status.st_size;
    file->last_used = status.st_mtim.tv_sec * NANOSECONDS_PER_SECOND + status.st_mtim.tv_nsec;
    return S_ISREG(status.st_mode);
}

int os_list_files(const char *folder, os_file **files, size_t *count) {
    *files = NULL;
    *count = 0;
    DIR *stream = opendir(folder);
    if (!stream) return errno;
    size_t capacity = 0;
    while (readdir(stream)) capacity++;
    rewinddir(stream);
    *files = calloc(capacity + 1, sizeof **files);
    for (struct dirent *entry; *files && *count < capacity && (entry = readdir(stream));)
        if (describe_file(stream, entry->d_name, &(*files)[*count])) ++*count;
    closedir(stream);
    return *files ? 0 : ENOMEM;
}
