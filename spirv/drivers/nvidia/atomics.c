/* NVIDIA's GPUs add floats atomically in global memory, which its OpenCL C does not offer. Where work-items contend, a
 * loop of compare-and-exchange takes many times as long. In local memory the hardware has only such a loop. */
#include "spirv/drivers/nvidia/nvidia.h"

/* Denormals count as zeros, as they do for CUDA's atomicAdd(). */
static const ir_intrinsic add_float = {
    "ambi_add_float", .has_effect = true,
    .definition = "float ambi_add_float(global float *at, float value) {\n"
                  "    float old;\n"
                  "    __asm__ volatile(\"atom.global.add.f32 %0, [%1], %2;\"\n"
                  "                     : \"=f\"(old) : \"l\"(at), \"f\"(value) : \"memory\");\n"
                  "    return old;\n"
                  "}\n"};
/* From 2^-101 on, a denormal is less than half of the value's last place, and no sum with it is denormal. */
static const ir_intrinsic add_float_exactly = {
    "ambi_add_float_exactly", .has_effect = true,
    .definition = "float ambi_add_float_exactly(global float *at, float value) {\n"
                  "    if (fabs(value) < 0x1p-101f) {\n"
                  "        volatile global uint *bits = (volatile global uint *)at;\n"
                  "        uint found = *bits, expected;\n"
                  "        do {\n"
                  "            expected = found;\n"
                  "            uint sum = as_uint(as_float(expected) + value);\n"
                  "            if (sum != expected) found = atomic_cmpxchg(bits, expected, sum);\n"
                  "        } while (found != expected);\n"
                  "        return as_float(found);\n"
                  "    }\n"
                  "    float old;\n"
                  "    __asm__ volatile(\"atom.global.add.f32 %0, [%1], %2;\"\n"
                  "                     : \"=f\"(old) : \"l\"(at), \"f\"(value) : \"memory\");\n"
                  "    return old;\n"
                  "}\n"};
static const ir_intrinsic add_double = {
    "ambi_add_double", .has_effect = true,
    .definition = "double ambi_add_double(global double *at, double value) {\n"
                  "    double old;\n"
                  "    __asm__ volatile(\"atom.global.add.f64 %0, [%1], %2;\"\n"
                  "                     : \"=d\"(old) : \"l\"(at), \"d\"(value) : \"memory\");\n"
                  "    return old;\n"
                  "}\n"};

ir_value *nvidia_add_atomically(ir_builder *builder, ir_value *atomic, void *target) {
    enum { FIRST_WITH_DOUBLES = 6 };
    enum {
        ORDERS = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
                 SpvMemorySemanticsSequentiallyConsistentMask
    };
    if (atomic->op != SpvOpAtomicFAddEXT) return NULL;
    ir_value *pointer = atomic->operands[0], *semantics = atomic->operands[2];
    bool is_relaxed = semantics->op == SpvOpConstant && !(semantics->literal & ORDERS);
    if (!is_relaxed || !ir_points_to(pointer->type, SpvStorageClassCrossWorkgroup)) return NULL;
    if (atomic->type->bits == 64 && ((const spirv_target *)target)->generation < FIRST_WITH_DOUBLES) return NULL;
    const ir_intrinsic *for_floats = builder->block->function->is_cuda ? &add_float : &add_float_exactly;
    return ir_build_intrinsic(builder, atomic->type->bits == 32 ? for_floats : &add_double, atomic->type, 2,
                              (ir_value *[]){pointer, atomic->operands[3]});
}
