/* What OpenCL C 2.0, 3.0 and their extensions add. No option names a version. */
#include "checks.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if defined(__opencl_c_pipes) || defined(__opencl_c_device_enqueue)
#error a feature is offered that Ambi cannot run
#endif

static int peek(global atomic_int *cell, memory_order order) {
    return atomic_load_explicit(cell, order, memory_scope_device);
}

CASE(integer_atomics) {
    global atomic_int *cell = (global atomic_int *)memory;
    atomic_store(cell, 5 * one);
    CHECK(atomic_fetch_add(cell, 3) == 5 && atomic_fetch_sub_explicit(cell, 9, memory_order_relaxed) == 8);
    CHECK(atomic_fetch_max(cell, 6) == -1 && atomic_fetch_min((global atomic_uint *)cell, UINT_MAX) == 6);
    CHECK(atomic_fetch_and(cell, 3) == 6 && atomic_fetch_or(cell, 9) == 2 && atomic_fetch_xor(cell, 1) == 11);
    CHECK(atomic_exchange(cell, 4) == 10 && peek(cell, memory_order_acquire) == 4);
    int expected = 3;
    CHECK(!atomic_compare_exchange_strong(cell, &expected, 7) && expected == 4);
    CHECK(atomic_compare_exchange_strong(cell, &expected, 7) && atomic_load(cell) == 7);

    global atomic_flag *flag = (global atomic_flag *)memory + 1;
    CHECK(!atomic_flag_test_and_set(flag) && atomic_flag_test_and_set(flag));
    atomic_flag_clear(flag);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    CHECK(!atomic_flag_test_and_set(flag));
}

CASE(float_atomics) {
    global atomic_float *cell = (global atomic_float *)memory;
    CHECK(atomic_fetch_add_explicit(cell, 1.5F * one, memory_order_relaxed, memory_scope_device) == 0);
    CHECK(atomic_fetch_sub(cell, 4.0F) == 1.5F && atomic_fetch_max(cell, -1.0F) == -2.5F);
    float expected = 0;
    CHECK(!atomic_compare_exchange_strong(cell, &expected, 8.0F) && expected == -1);
    CHECK(atomic_compare_exchange_strong(cell, &expected, 8.0F) && atomic_load(cell) == 8);
}

CASE(integer_dot) {
    CHECK(dot((char4)(1, 2, 3, -one), (char4)(2)) == 10);
    CHECK(dot((uchar4)(200 * one), (char4)(-1)) == -800 && dot((char4)(-one), (uchar4)(200)) == -800);
    CHECK(dot_acc_sat((uchar4)(200 * one), (uchar4)(2), UINT_MAX - 5) == UINT_MAX);
    CHECK(dot_4x8packed_uu_uint(0xff * one, 0xfe) == 255 * 254 && dot_4x8packed_ss_int(0xff * one, 0xfe) == 2);
    CHECK(dot_4x8packed_us_int(0xff * one, 0xfe) == -510 && dot_4x8packed_su_int(0xff * one, 0xfe) == -254);
    CHECK(dot_acc_sat_4x8packed_us_int(0xff * one, 0xfe, INT_MIN + 5) == INT_MIN);
}

CASE(bits_and_groups) {
    CHECK(bit_reverse((uint)one) == 1U << 31 && bitfield_extract_signed(0xf0 * one, 4, 4) == -1);
    CHECK(bitfield_insert(0, one, 3, 1) == 8 && ctz(4 * one) == 2);
    CHECK(sub_group_reduce_add(3 * one) == 3 && work_group_reduce_max(-one) == -1);
    CHECK((half)one / 4 == 0.25H);
}

kernel void half_image(global int *out, read_only image2d_t image) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    CHECK(read_imageh(image, (int2)(0)).y == 2 && read_imageh(image, nearest, (float2)(9)).w == 4);
}
