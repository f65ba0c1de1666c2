/* Makes test modules from SPIR-V assembly.
 *
 * The text may use these without declaring them: the types %void %bool %i8 %i16 %i32 %i64 %f16 %f32 %f64, vectors such
 * as %i32x4, pointers such as %global_i32, %local_f32, %private_i8, %constant_i8 and %generic_i32, and constants such
 * as %i32_5, %i64_m1 (minus one), %f32_2, %true and %false. Other integer widths work too: %i33. */
#ifndef AMBI_TESTS_UNIT_SPIRV_ASSEMBLE_H
#define AMBI_TESTS_UNIT_SPIRV_ASSEMBLE_H

#include "base/compiler.h"
#include "spirv/drivers/compilers.h"
#include "spirv/spirv.h"

#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const void *bytes;
    size_t size;
} test_binary;

/* Has the IR checked after each pass. */
extern const spirv_watcher checking_watcher;

/* A module that ambi_add_kernels() embedded. */
#define EMBEDDED(name) ((test_binary){name##_spv, name##_spv_size})

/* Any of them may be NULL. */
typedef struct {
    const char *header;       /* entry points, execution modes, names and decorations */
    const char *declarations; /* types, constants and globals */
    const char *functions;
} test_source;

/* Everything that these return lasts until the process ends. */
test_binary assemble(test_source source);
char *format(const char *pattern, ...) PRINTF_LIKE(1);
void *keep(void *allocation);

/* A kernel named "test" with the parameters %out and %in, both `global ulong *`. `body` lacks only the first label and
 * the last return; `around` may add to the module. */
test_binary assemble_kernel(test_source around, const char *body);

/* Text that grows: write to `file`, then take it once. */
typedef struct {
    FILE *file;
} test_text;
void text_open(test_text *text);
char *text_close(test_text *text);

/* In `text`, # stands for the step's number and $ for the next one. The steps count from 0. */
void write_step(FILE *out, const char *text, unsigned step);
const char *repeat(const char *text, unsigned steps);

#endif
