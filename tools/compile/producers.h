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

/* Starts a clang command that writes LLVM IR as text. */
strings toolchain_front_end(const toolchain *tools);

/* Turns that IR, which it changes, into SPIR-V. Of the user's options it takes those that concern this step. */
run_result toolchain_finish(const toolchain *tools, blob *code, const strings *options);

#endif
