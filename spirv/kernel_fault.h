/* How a kernel tells the host that a work-item could not go on, or has left its bounds. */
#ifndef AMBI_SPIRV_KERNEL_FAULT_H
#define AMBI_SPIRV_KERNEL_FAULT_H

#include <stdint.h>

typedef enum {
    SPIRV_FAILED_ASSERTION = 1,
    SPIRV_TRAP,
    SPIRV_BAD_CALL,
    SPIRV_DEEP_CALL,
    SPIRV_STRAY_ACCESS,
} spirv_kernel_fault_kind;

/* ---- Stray accesses: those that are out of bounds or misaligned ---- */

typedef enum { SPIRV_ACCESS_READ, SPIRV_ACCESS_WRITE } spirv_access_kind;

/* What a pointer has come from. For the first three, its offset is its address. */
typedef enum {
    SPIRV_ORIGIN_NULL,
    SPIRV_ORIGIN_NOWHERE, /* no buffer is there */
    SPIRV_ORIGIN_UNKNOWN,
    SPIRV_ORIGIN_ARGUMENT,
    SPIRV_ORIGIN_BUFFER, /* one that is no argument */
    SPIRV_ORIGIN_RELEASED,
    SPIRV_ORIGIN_VARIABLE, /* of program scope */
    SPIRV_ORIGIN_LOCAL,
    SPIRV_ORIGIN_PRIVATE,
} spirv_origin_kind;

/* An origin and a site are each one word, since a kernel carries them about. The fields start at these bits. A text is
 * an offset that only the kernel understands. */
enum { SPIRV_ALIGNMENT_SHIFT = 8, SPIRV_TEXT_SHIFT = 16, SPIRV_NUMBER_SHIFT = 32 };

static inline uint64_t spirv_origin(spirv_origin_kind kind, uint64_t argument, uint64_t name) {
    return kind | name << SPIRV_TEXT_SHIFT | argument << SPIRV_NUMBER_SHIFT;
}

static inline uint64_t spirv_site(spirv_access_kind kind, uint64_t log2_of_alignment, uint64_t file, uint64_t line) {
    return kind | log2_of_alignment << SPIRV_ALIGNMENT_SHIFT | file << SPIRV_TEXT_SHIFT | line << SPIRV_NUMBER_SHIFT;
}

typedef struct {
    _Alignas(8) uint64_t offset;
    uint64_t size, origin; /* of the object */
    uint64_t length, site;
} spirv_stray_access;

/* A row of the table that tells a kernel what lies at an address. The first row has only `size`, the count of the
 * others. Those are in order, and start from 0. */
typedef struct {
    _Alignas(8) uint64_t from; /* it stands for the addresses from here to the next row's */
    uint64_t start, size, origin;
    uint64_t is_shared; /* the host has had its address */
} spirv_region;

/* ---- The record ---- */

enum { SPIRV_KERNEL_FAULT_TEXT_SIZE = 256 };

/* It lies in device memory, and starts as zeros. The first work-item to fault fills it in, and the others only count.
 * It holds its texts, cut to fit, so it can be read after the kernel's module is gone. */
typedef struct {
    uint32_t count;
    uint32_t kind; /* spirv_kernel_fault_kind */
    uint32_t line;
    uint32_t dimensions;     /* of the range, for a stray access */
    uint32_t stray_count[2]; /* of all work-items; the low half comes first */
    spirv_stray_access stray;
    _Alignas(8) uint64_t work_item[3]; /* its global id */
    char kernel[SPIRV_KERNEL_FAULT_TEXT_SIZE];
    char
        subject[SPIRV_KERNEL_FAULT_TEXT_SIZE]; /* an assertion, or an object's name; it and the next two may be empty */
    char file[SPIRV_KERNEL_FAULT_TEXT_SIZE];
    char function[SPIRV_KERNEL_FAULT_TEXT_SIZE];
} spirv_kernel_fault;

/* What the kernel did, in words that the subject can follow. */
static inline const char *spirv_describe_kernel_fault(uint32_t kind) {
    switch (kind) {
    case SPIRV_FAILED_ASSERTION: return "failed the assertion";
    case SPIRV_TRAP: return "reached a trap";
    case SPIRV_BAD_CALL: return "called through a pointer that leads to no function of that type";
    case SPIRV_DEEP_CALL: return "nested calls through pointers deeper than the limit";
    default: return "wrote outside its buffers";
    }
}

#endif
