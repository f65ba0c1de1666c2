/* The files of kernels/, built into the binary: as source for drivers, and as SPIR-V from each installed producer. */
#ifndef AMBI_BENCH_PROGRAMS_H
#define AMBI_BENCH_PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PRODUCERS = 3 };

/* Programs.cmake generates the table, with an entry for each of these. */
typedef enum {
    PROGRAM_OVERHEADS,
    PROGRAM_FUSED,
    PROGRAM_STREAM,
    PROGRAM_WORKLOADS,
    PROGRAM_REDUCTION,
    PROGRAM_REDUCTION_SUB_GROUPS,
    PROGRAM_SGEMM,
    PROGRAM_PRODUCTION,
    PROGRAM_PRODUCTION_FAST,
    PROGRAM_EXPRESSIONS,
    PROGRAM_LOAD_1, /* with that many kernels */
    PROGRAM_LOAD_5,
    PROGRAM_LOAD_100,
    PROGRAM_CNN, /* from examples/; these have only the first module */
    PROGRAM_DECODER,
    PROGRAM_HGEMM,
    PROGRAM_OMP,
    PROGRAM_SOLVER,
    PROGRAM_COUNT
} program_id;

typedef struct {
    const unsigned char *bytes;
    size_t size;
} program_file;

typedef struct {
    program_id id;
    bool uses_sub_groups; /* if SUB_GROUPS is defined, as it was for the modules */
    program_file source;
    program_file modules[MAX_PRODUCERS];
    program_file driver_module; /* SPIR-V 1.2, if a producer can be told to write that */
    const char *math_options;   /* that the modules were made with, and that a driver gets for its own build */
} program;

extern const program programs[PROGRAM_COUNT];

/* Those of OpenCL C come first. After them may come "cuda", which has modules for the workloads alone. */
extern const char *const producer_names[];
extern const size_t producer_count, opencl_producer_count;

#endif
