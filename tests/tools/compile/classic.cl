/* OpenCL C 1.2 that some producer refuses or gets wrong when it is run by hand. */
#include "checks.h"

#include <ambi/device/constants.h>

#if __OPENCL_C_VERSION__ != 120 || __OPENCL_VERSION__ != 120
#error a source that is OpenCL C 1.2 must be built as that
#endif
#if defined(cl_amd_media_ops) || defined(cl_amd_media_ops2) || defined(cl_intel_subgroups) ||                          \
    defined(cl_khr_gl_msaa_sharing) || defined(cl_arm_integer_dot_product_int8)
#error an extension is offered that Ambi cannot run
#endif

CASE(conversions) {
    CHECK(convert_int((char)(-7 * one)) == -7);
    CHECK(convert_uint((uchar)(200 * one)) == 200);
    CHECK(convert_ulong((short)-one) == ULONG_MAX);
    CHECK(convert_long_rtz((uint)-one) == UINT_MAX);
    CHECK(convert_short_sat(-100000 * one) == SHRT_MIN);
    CHECK(convert_ushort_sat((uint)-one) == USHRT_MAX);
    CHECK(convert_int_sat(-one) == -1);
    CHECK(convert_uint_sat(-one) == 0);
    CHECK(convert_int3_sat((uint3)(-one)).z == INT_MAX);
    CHECK(convert_char16_sat_rte((long16)(-300 * one)).sf == CHAR_MIN);
    CHECK(convert_int(-2.7F * one) == -2 && convert_int_rtn(-2.2F * one) == -3);
    CHECK(convert_uchar_sat_rte(254.5F * one) == 254 && convert_uchar_sat(-1.0F * one) == 0);
    CHECK(convert_float((char)-one) == -1 && convert_float_rtz((uint)-one) == 4294967040.0F);
    CHECK((float)-(one > 0) == -1);
}

CASE(halves) {
    global half *place = (global half *)memory;
    for (int i = 0; i < 8; i++) vstore_half((float)i, i, place);
    CHECK(all(vloada_half3(one, place) == (float3)(4, 5, 6)));
    CHECK(all(vload_half3(one, place) == (float3)(3, 4, 5)));
    vstorea_half3((float3)(10, 11, 12), one, place);
    CHECK(vload_half(3, place) == 3 && vload_half(4, place) == 10 && vload_half(6, place) == 12);
}

CASE(overflows) {
    int result;
    uint size, ten = 10 * one;
    long wide;
    CHECK(!(ten && ten * (uint)one / ten != (uint)one));
    CHECK(!__builtin_mul_overflow(-one, 5, &result) && result == -5);
    CHECK(__builtin_mul_overflow(one << 16, 1 << 15, &result) && result == INT_MIN);
    CHECK(!__builtin_mul_overflow((long)one << 62, -2L, &wide) && wide == LONG_MIN);
    CHECK(!__builtin_mul_overflow(ten, 3U, &size) && __builtin_mul_overflow(ten, 1U << 30, &size));
    CHECK(__builtin_add_overflow(INT_MAX, one, &result) && !__builtin_add_overflow(INT_MIN, one, &result));
    CHECK(__builtin_add_overflow(UINT_MAX, ten, &size) && size == 9);
    CHECK(__builtin_sub_overflow(INT_MIN, one, &result) && __builtin_sub_overflow(9U, ten, &size));
}

CASE(built_ins_of_c) {
    CHECK(__builtin_lrintf(2.5F * one) == 2 && __builtin_lroundf(-2.5F * one) == -3);
    CHECK(__builtin_ldexpf(3, one) == 6);
}

/* clang's backend guesses the type of a pointer variable from its first use. */
CASE(punned_pointer) {
    global int *volatile pointer;
    int neighbour[2] = {one, one};
    *(volatile short *)&pointer = 0;
    pointer = memory;
    pointer[neighbour[one]] = 4;
    CHECK(memory[1] == 4 && neighbour[1 - one] == 1);
}

/* LLVM's optimiser makes integers of 2 and 33 bits of these. */
CASE(odd_widths) {
    switch (one & 3) {
    case 0: memory[0] = 20; break;
    case 1: memory[1] = 21; break;
    case 2: memory[2] = 22; break;
    case 3: memory[3] = 23; break;
    }
    CHECK(memory[0] == 0 && memory[1] == 21);
    int sum = 0;
    for (int i = 0; i <= 100 * one; i++) sum += i;
    CHECK(sum == 5050);
}

inline int twice(int x) {
    return 2 * x;
}

extern inline int thrice(int x) {
    return 3 * x;
}

__inline __attribute__((noinline)) int negated(int x) {
    return -x;
}

CASE(inline_functions) {
    CHECK(twice(one) == 2 && thrice(one) == 3 && negated(one) == -1);
}

int __attribute__((overloadable)) convert_index(int x) {
    return x + 1;
}

static int __attribute__((overloadable)) work_group_total(int x) {
    return x + 2;
}

CASE(names_like_those_of_built_ins) {
    CHECK(convert_index(one) == 2 && work_group_total(one) == 3);
}

typedef struct {
    int number;
    char letter;
} padded;

CASE(padding) {
    struct {
        char letter;
        int number;
    } zeroed[2] = {{one}};
    CHECK(zeroed[0].letter == 1 && zeroed[0].number == 0 && zeroed[one].letter == 0);
    padded pair[2];
    pair[1].number = -1;
    pair[one - 1] = (padded){one, 2};
    CHECK(pair[0].letter == 2 && pair[1].number == -1);
}

static void synchronise(cl_mem_fence_flags flags) {
    mem_fence(flags);
    barrier(flags);
}

CASE(local_memory) {
    local padded shared;
    local int numbers[4];
    shared.number = 6 * one;
    for (int i = 0; i < 4; i++) numbers[i] = 1000 * (i + 1);
    synchronise(CLK_LOCAL_MEM_FENCE);
    CHECK(shared.number == 6);
    event_t copies[2] = {async_work_group_copy(memory, numbers, 2, 0),
                         async_work_group_strided_copy(memory + 2, numbers, 2, 2, 0)};
    wait_group_events(2, copies);
    CHECK(memory[1] == 2000 && memory[2] == 1000 && memory[3] == 0 && memory[4] == 2000);
}

typedef struct {
    char count;
    long items[];
} flexible;

typedef struct {
    int count;
    short items[0];
} open_ended;

constant flexible primes = {3, {2, 3, 5}};

CASE(arrays_of_no_length) {
    global flexible *list = (global flexible *)memory;
    list->count = 2;
    list->items[one] = 7;
    CHECK(sizeof *list == 8 && memory[0] == 2 && memory[4] == 7);
    CHECK(((global open_ended *)memory)->items[6 * one] == 7);
    CHECK(primes.items[2] == 5 && primes.items[primes.count - 2 * one] == 3);
}

constant int kept[2] __attribute__((used)) = {1, 2};

CASE(hints) {
    __builtin_prefetch(memory);
    memory[0] = kept[one];
    __asm__ volatile("" ::: "memory");
    __asm__ volatile("" ::"r"(one));
    CHECK(memory[0] == 2);
}

constant int größen[] = {3, 4};

int fläche(int größe) {
    return größe * größen[1];
}

CASE(names_in_any_script_名前) {
    CHECK(fläche(größen[one - 1]) == 12);
}

/* The host sets the first two. */
CASE(constants) {
    CHECK(AMBI_CONSTANT(int, 7, 16) == 32 && AMBI_CONSTANT(int, 7, 16) * one == 32);
    CHECK(AMBI_CONSTANT(float, 8, 0.5) == 2.5F);
    CHECK(AMBI_CONSTANT(long, 9, -3) == -3 && AMBI_CONSTANT(uchar, 10, 200) == 200);
    CHECK(AMBI_CONSTANT(bool, 11, true) && AMBI_CONSTANT(double, 12, 0.1) == 0.1);
}

kernel void image_format(global int *out, read_only image2d_t image) {
    CHECK(get_image_channel_data_type(image) == CLK_FLOAT);
    CHECK(get_image_channel_order(image) == CLK_RGBA);
}
