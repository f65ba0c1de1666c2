/* How a kernel tells the host that a work-item could not go on. */
#ifndef AMBI_SPIRV_KERNEL_FAULT_H
#define AMBI_SPIRV_KERNEL_FAULT_H

#include <stdint.h>

typedef enum {
    SPIRV_FAILED_ASSERTION = 1,
    SPIRV_TRAP,
    SPIRV_BAD_CALL,
    SPIRV_DEEP_CALL,
} spirv_kernel_fault_kind;

enum { SPIRV_KERNEL_FAULT_TEXT_SIZE = 256 };

/* It lies in device memory, and starts as zeros. The first work-item to fault fills it in, and the others only count.
 * It holds its texts, cut to fit, so it can be read after the kernel's module is gone. */
typedef struct {
    uint32_t count;
    uint32_t kind; /* spirv_kernel_fault_kind */
    uint32_t line;
    _Alignas(8) uint64_t work_item[3]; /* its global id */
    char kernel[SPIRV_KERNEL_FAULT_TEXT_SIZE];
    char subject[SPIRV_KERNEL_FAULT_TEXT_SIZE]; /* an assertion's expression, say; this and the next two may be empty */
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
