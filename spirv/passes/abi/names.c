/* Names the kernels in the output. A module's own names are arbitrary text, and never become code unless they are
 * plainly safe. */
#include "spirv/passes/abi/abi.h"

#include <string.h>

enum { LONGEST_NAME = 200 }; /* a driver may name a file after it */

/* Each word has a space on both sides. */
static const char taken_words[] =
    " auto break case const continue default defined do else enum extern for goto if inline main register restrict "
    "return signed sizeof static struct switch typedef typeof union unsigned void volatile while asm true false "
    "kernel global local constant private generic read_only write_only read_write pipe uniform complex imaginary "
    "size_t ptrdiff_t intptr_t uintptr_t "
    "sampler_t event_t clk_event_t queue_t ndrange_t reserve_id_t vec_step kernel_exec linux unix "
    "barrier mem_fence read_mem_fence write_mem_fence get_fence to_global to_local to_private printf prefetch ctz "
    "dot any all upsample select isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater "
    "isfinite isinf isnan isnormal isordered isunordered signbit wait_group_events bit_reverse enqueue_kernel "
    "enqueue_marker retain_event release_event read_pipe write_pipe NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF "
    "atomic_init atomic_flag memory_order memory_scope ";

static const char *const taken_prefixes[] = {
    "__",
    "ambi_",
    "cl_",
    "_cl_",
    "CL_",
    "CLK_",
    "M_",
    "FLT_",
    "DBL_",
    "HALF_",
    "FP_",
    "POCL_",
    "LLVM_",
    "get_image_",
    "work_group_",
    "sub_group_",
    "intel_sub_",
    "async_work_",
    "memory_order_",
    "memory_scope_",
    "atomic_fetch_",
    "atomic_flag_",
    "atomic_compare_",
    "atomic_work_",
    "get_sub_group_",
};

/* Each family is a prefix, a stem, perhaps a vector length, and perhaps some of `endings`. */
static const struct {
    const char *prefixes, *stems;
} families[] = {
    {" ", "bool char uchar short ushort int uint long ulong half float double quad vload vstore "},
    {"convert_ as_ atomic_ ", "char uchar short ushort int uint long ulong half float double size_t "},
    {"atomic_ atom_ ", "add sub xchg inc dec cmpxchg min max and or xor load store exchange "},
    {"vload vloada vstore vstorea ", "_half "},
    {"read_image write_image ", "f i ui h "},
    {"image1d image2d image3d ", "_t _array_t _buffer_t _depth_t _array_depth_t _msaa_t "},
    {"CHAR_ SCHAR_ UCHAR_ SHRT_ USHRT_ INT_ UINT_ LONG_ ULONG_ ", "MIN MAX BIT "},
};
static const char *const endings[] = {"_sat", "_rte", "_rtz", "_rtp", "_rtn", "_explicit"};

static const char *after(const char *text, const char *prefix, size_t length) {
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool is_ending(const char *rest) {
    rest += strspn(rest, "123468");
    for (size_t i = 0; i < IR_LENGTH(endings); i++) {
        if (after(rest, endings[i], strlen(endings[i]))) rest += strlen(endings[i]);
    }
    return !*rest;
}

static bool is_in_family(const char *name, const char *prefixes, const char *stems) {
    for (const char *prefix = prefixes; *prefix; prefix = strchr(prefix, ' ') + 1) {
        const char *middle = after(name, prefix, strcspn(prefix, " "));
        for (const char *stem = stems; middle && *stem; stem = strchr(stem, ' ') + 1) {
            const char *rest = after(middle, stem, strcspn(stem, " "));
            if (rest && is_ending(rest)) return true;
        }
    }
    return false;
}

static bool is_function_of_opencl(const char *name) {
    for (ir_op op = IR_OP_FIRST_STD; op <= IR_STD(UMad_hi); op++) {
        const ir_op_info *info = ir_describe_op(op);
        if (info && info->spelling && strcmp(info->spelling, name) == 0) return true;
    }
    for (uint32_t built_in = 0; built_in <= SpvBuiltInSubgroupLocalInvocationId; built_in++) {
        const ir_built_in_info *info = ir_describe_built_in(built_in);
        if (info && strcmp(info->function, name) == 0) return true;
    }
    return false;
}

static bool is_free(ir_arena *arena, const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (!length || name[length] || length > LONGEST_NAME || (name[0] >= '0' && name[0] <= '9')) return false;
    if (name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z') return false;
    for (size_t i = 0; i < IR_LENGTH(taken_prefixes); i++) {
        if (after(name, taken_prefixes[i], strlen(taken_prefixes[i]))) return false;
    }
    for (size_t i = 0; i < IR_LENGTH(families); i++) {
        if (is_in_family(name, families[i].prefixes, families[i].stems)) return false;
    }
    return !strstr(taken_words, ir_format(arena, " %s ", name)) && !is_function_of_opencl(name);
}

void ir_name_kernels(ir_module *module) {
    ir_table used = {0};
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        void **holder = ir_table_slot(&module->arena, &used, kernel->name, strlen(kernel->name));
        bool keeps_name = kernel == module->setup || (!*holder && is_free(&module->arena, kernel->name));
        kernel->entry = keeps_name ? kernel->name : ir_format(&module->arena, "ambi_kernel_%u", i);
        *holder = kernel;
    }
}
