/* What ambi-bench asks of the system, beside tools/support/ and POSIX threads. Each system has a source. */
#ifndef AMBI_BENCH_SYSTEM_H
#define AMBI_BENCH_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* ---- Libraries ---- */

typedef enum {
    LIBRARY_OPENCL,
    LIBRARY_LEVEL_ZERO,
    LIBRARY_CLBLAST,
    LIBRARY_CUDA_PLUG_IN,
    LIBRARY_VIENNACL_PLUG_IN,
    LIBRARY_COUNT
} library_id;

/* It stays loaded: drivers leave threads and exit handlers behind. On failure returns NULL, and `reason` lasts until
 * the next call. */
void *library_open(library_id id, const char **reason);
void *library_find(void *library, const char *name);

/* ---- The process ---- */

/* Those that this process may use. */
long processor_count(void);

/* After giving free heap back, in which a leak would grow unseen. Negative if the system does not tell. */
double resident_bytes(void);

/* Children get the environment that this call saw. Make it before a driver is loaded: some loaders cut up
 * OCL_ICD_FILENAMES in place. */
void remember_environment(void);

/* Runs this program again, and returns whether it succeeded. `output` has what it printed, or else the reason. */
bool run_self(const char *const argv[], char *output, size_t size);

/* ---- Files and names ---- */

/* Both set errno on failure. The first succeeds if the folder is there. The second puts a new one's path in `path`. */
bool make_folder(const char *path);
bool make_temporary_folder(char *path, size_t size);

/* A stream whose bytes are in `data` once capture_close() has returned. The caller frees them. */
FILE *capture_open(char **data, size_t *size);
void capture_close(FILE *stream, char **data, size_t *size);

/* As the system's shell matches the names of files, except that a slash is like any other letter. */
bool wildcards_match(const char *pattern, const char *text);

#endif
