/* Every call to the operating system. Each system has a header with its types and names, and a source for each part.
 * tests/release/system/check keeps it so. */
#ifndef AMBI_BASE_OS_H
#define AMBI_BASE_OS_H

#ifdef _WIN32
#include "base/os_windows.h"
#else
#include "base/os_linux.h"
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- Libraries ---- */

/* Opens a library of the system's. It is never closed, and from then on neither is Ambi: drivers do not survive it. On
 * failure returns NULL, and `reason` lasts until the thread's next call. */
void *os_library_open(const char *name, const char **reason);

bool os_library_is_loaded(const char *name);

/* Stores the function's address, or NULL, in the function pointer at `slot`. */
bool os_library_find(void *library, const char *symbol, void *slot);

/* Text that changes with the file of the first loaded library whose name starts so. Empty if there is none. */
void os_library_version(const char *start_of_name, char *text, size_t size);

/* ---- The process ---- */

/* NULL if the variable is unset or empty. On Windows it is UTF-8. */
const char *os_variable(const char *name);

enum { OS_SECOND = 1000000000 };
uint64_t os_nanoseconds(void);
unsigned os_processor_count(void);
int os_process_id(void);

/* ---- Memory ---- */

void *os_allocate_aligned(size_t alignment, size_t size);
void os_free_aligned(void *memory);

/* Whether the system would grant the process `size` more bytes in one piece now, and `spare` in small ones. */
bool os_could_allocate(size_t size, size_t spare);

/* The bytes past which the system kills the process or its container; SIZE_MAX if it sets none. */
size_t os_memory_limit(void);

/* What lies behind a range of the process's memory. Pages that are shared may also show at other addresses. */
typedef struct {
    enum {
        OS_PAGES_MIXED, /* or the system does not say */
        OS_PAGES_PRIVATE,
        OS_PAGES_SHARED, /* one stretch of one file, or of other memory that can be mapped again */
    } kind;
    uint64_t device, file, offset; /* of the first byte, if it is shared */
} os_pages;

/* It takes time in proportion to the process's mappings. */
os_pages os_find_pages(uintptr_t start, size_t size);

/* Likewise: how many bytes from `start` on are all writable or all read-only, and which. 0 if the system does not say.
 */
size_t os_find_protection(uintptr_t start, size_t size, bool *is_writable);

/* ---- Threads ---- */

/* The thread takes none of the signals that are sent to the process. */
bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument);

/* On Windows, if the thread has not begun, the caller runs its function. */
void os_join_thread(os_thread thread);
void os_detach_thread(os_thread thread); /* in place of joining it */
_Noreturn void os_end_thread(void);
void os_yield(void);
void os_sleep(uint32_t nanoseconds); /* less than a second; a signal may cut it short */
void os_once(os_once_flag *flag, void (*run)(void));

void os_mutex_init(os_mutex *mutex);
void os_mutex_destroy(os_mutex *mutex);
bool os_try_lock(os_mutex *mutex); /* os_lock() and os_unlock() are in the system's header */

void os_condition_init(os_condition *condition);
void os_condition_destroy(os_condition *condition);
void os_condition_wait(os_condition *condition, os_mutex *held);

/* Wakes every thread that waits. */
void os_condition_wake(os_condition *condition);

/* ---- Exit ---- */

/* Has `run` called at exit(), and perhaps again later. It may find that os_has_ended_threads(). */
bool os_at_exit(void (*run)(void));

/* Calls `wait` for an exit handler. Returns false if that was given up, in which case it may still be running. */
bool os_wait_at_exit(void (*wait)(void));

/* `run` is called when this thread ends. If that is by leaving main() or by exit(), it comes before every exit handler.
 * A thread's later calls do nothing. Neither do any on Windows, where drivers end after all of the program's handlers.
 */
void os_before_exit_handlers(void (*run)(void *unused));

bool os_is_main_thread(void);

/* Whether a signal handler that has interrupted this thread is among the callers. It takes microseconds. */
bool os_is_in_signal_handler(void);

/* A thread that a signal has interrupted may hold any lock, so two other threads do its part of exit(). They are
 * started early, since starting one allocates, and the signal may come in the middle of malloc(). Calls must not
 * overlap; each starts what is missing. */
void os_start_exit_helpers(void (*finish_work)(void));

/* Has them call `finish_work`, and waits a while for that. If the heap turns out to be locked, they end the process. */
void os_use_exit_helpers(void);

/* From now on, `run` is called in the child of every fork(). */
void os_in_forked_child(void (*run)(void));

/* ---- Files. An int result is 0 or an errno value. On Windows a path is UTF-8. ---- */

enum { OS_PATH_SIZE = 4096 };

bool os_path_is_absolute(const char *path);

/* Opens an empty file for writing, which other programs that the process starts do not inherit. EBUSY, with nothing
 * changed, if another process has it open by this call. */
int os_create_file(const char *path, FILE **file);

/* Forgets what the stream has buffered. */
void os_drop_unwritten(FILE *file);

bool os_can_seek(FILE *file);
void os_seek_back(FILE *file, unsigned distance);

/* Opens a file or a pipe for reading its bytes. */
int os_open_file(const char *path, FILE **file);

/* Reads the first bytes of a plain file of the user's. EPERM for anything else, a symbolic link too. */
int os_peek_own_file(const char *path, void *bytes, size_t capacity, size_t *size);

/* Writes `head` and then `body` to a file that only the user can read. Other processes see all of it or none. A crash
 * may leave a draft, whose name is the file's, this text and a few more letters. */
#define OS_DRAFT_MARK ".ambi-draft-"
int os_replace_file(const char *path, const void *head, size_t head_size, const void *body, size_t body_size);

/* Makes the folder and its parents as needed. EPERM if someone else owns it or may write to it. */
int os_make_private_folder(const char *path);

/* Sets the time at which the file was last used to now. */
void os_touch_file(const char *path);
void os_remove_file(const char *path);

typedef struct {
    char name[64];
    uint64_t size;
    int64_t last_used; /* in nanoseconds */
} os_file;

/* The folder's plain files whose names fit. The caller frees `files`. */
int os_list_files(const char *folder, os_file **files, size_t *count);

#endif
