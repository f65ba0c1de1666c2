/* The producers: which are installed, and how each is driven. */
#ifndef AMBI_COMPILE_PRODUCERS_H
#define AMBI_COMPILE_PRODUCERS_H

#include "tools/compile/host.h"

typedef struct producer producer;

/* A producer with the programs that were found for it. */
typedef struct {
    const producer *producer;
    const char *name;
    const char *clang, *translator;
    int version; /* clang's major version */
    strings storage;
} toolchain;

/* Fails unless the producer is installed. NULL stands for the first that is. */
toolchain toolchain_find(const char *name);
void toolchain_free(toolchain *tools);

/* Fails unless these are the tools for CUDA. */
void toolchain_check_for_cuda(const toolchain *tools, const char *path);

/* Starts a clang command that writes LLVM IR as text. For CUDA the target is left to the language's options. */
strings toolchain_front_end(const toolchain *tools, bool is_cuda);

/* Runs clang on such IR. */
run_result toolchain_run_on_code(const toolchain *tools, const blob *code, const char *options);

/* Turns such IR, which it changes, into SPIR-V. Of the user's options it takes those that concern this step. */
run_result toolchain_finish(const toolchain *tools, blob *code, const strings *options);

#endif
