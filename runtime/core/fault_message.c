/* A kernel that runs out of bounds may have written anything to the record, so no text is trusted to end. */
#include "runtime/core/fault_message.h"

#include <inttypes.h>

enum { MOST = SPIRV_KERNEL_FAULT_TEXT_SIZE };

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void add_place(const spirv_kernel_fault *fault, uint32_t dimensions, uint32_t line) {
    error_append(", in work-item (%" PRIu64, fault->work_item[0]);
    for (uint32_t axis = 1; axis < dimensions && axis < 3; axis++) error_append(", %" PRIu64, fault->work_item[axis]);
    error_append(")");
    if (fault->file[0]) error_append(", at %.*s:%" PRIu32, MOST, fault->file, line);
}

static void describe_failure(const spirv_kernel_fault *fault) {
    error_append("%s", spirv_describe_kernel_fault(fault->kind));
    if (fault->subject[0]) error_append(" `%.*s`", MOST, fault->subject);
    add_place(fault, 3, fault->line);
    if (fault->function[0]) error_append(" in %.*s", MOST, fault->function);
    if (fault->count > 1)
        error_append("; %" PRIu32 " more work-item%s failed", fault->count - 1, plural(fault->count - 1));
}

/* ---- Stray accesses ---- */

static void add_object(const spirv_kernel_fault *fault) {
    const spirv_stray_access *stray = &fault->stray;
    spirv_origin_kind kind = (uint8_t)stray->origin;
    if (kind == SPIRV_ORIGIN_NOWHERE || kind == SPIRV_ORIGIN_UNKNOWN) {
        error_append("address 0x%" PRIx64 "%s", stray->offset,
                     kind == SPIRV_ORIGIN_NOWHERE ? ", where there is no buffer, or one that has been released" : "");
        return;
    }
    error_append("offset %" PRId64 " of ", (int64_t)stray->offset);
    switch (kind) {
    case SPIRV_ORIGIN_NULL: error_append("a null pointer"); return;
    case SPIRV_ORIGIN_RELEASED: error_append("a buffer that has been released"); return;
    case SPIRV_ORIGIN_ARGUMENT: error_append("argument %" PRIu64, stray->origin >> SPIRV_NUMBER_SHIFT); break;
    case SPIRV_ORIGIN_LOCAL: error_append("a local variable"); break;
    case SPIRV_ORIGIN_PRIVATE: error_append("a private variable"); break;
    case SPIRV_ORIGIN_VARIABLE: error_append("a program-scope variable"); break;
    default: error_append("a buffer that a stored pointer leads to"); break;
    }
    error_append(" (%.*s%s", MOST, fault->subject, fault->subject[0] ? ", " : "");
    if (stray->size == 0)
        error_append("a null pointer or an empty buffer)");
    else
        error_append("%" PRIu64 " byte%s)", stray->size, plural(stray->size));
}

static void describe_stray_access(const spirv_kernel_fault *fault) {
    const spirv_stray_access *stray = &fault->stray;
    error_append("%s %" PRIu64 " byte%s at ", (uint8_t)stray->site == SPIRV_ACCESS_READ ? "read" : "wrote",
                 stray->length, plural(stray->length));
    add_object(fault);
    bool is_inside = stray->offset <= stray->size && stray->length <= stray->size - stray->offset;
    if (is_inside)
        error_append(", misaligned for an access that needs a multiple of %u",
                     1U << (stray->site >> SPIRV_ALIGNMENT_SHIFT) % 32);
    add_place(fault, fault->dimensions, (uint32_t)(stray->site >> SPIRV_NUMBER_SHIFT));
    uint64_t more = (fault->stray_count[0] | (uint64_t)fault->stray_count[1] << 32) - 1;
    if (more)
        error_append("; %" PRIu64 " more %s %sout of bounds", more, more == 1 ? "access was" : "accesses were",
                     is_inside ? "misaligned or " : "");
}

ambi_status fault_describe(const spirv_kernel_fault *fault) {
    error_set("kernel \"%.*s\" ", MOST, fault->kernel);
    (fault->kind == SPIRV_STRAY_ACCESS ? describe_stray_access : describe_failure)(fault);
    return AMBI_ERROR_KERNEL_FAULT;
}
