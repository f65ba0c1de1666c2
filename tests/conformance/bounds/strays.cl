#line 1 "strays.cl"
kernel void blur(global int *out, global const int *in) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[i] = in[i - 1] + 1;
}

#include "ways.h"

typedef struct {
    int first, second;
} pair;

typedef struct {
    int *start;
    int count;
} span;

constant int table[16] = {1, 2, 3, [15] = 15};
global int variable[16] = {1, 2, 3, [15] = 15};

#define APART static __attribute__((noinline))

APART global const int *later(global const int *pointer, int i) {
    return pointer + i;
}
APART int element(const int *pointer, int i) {
    return pointer[i];
}
APART int element_of(const span *all, int i) {
    return all->start[i];
}
APART int second(pair both) {
    return both.second;
}

/* With i = 15 and `in` counting from 0, it stores 15. */
kernel void reach(global int *out, global const int *in, constant int *fixed, local int *scratch, int way, int i) {
    local int tile[16];
    int own[16];
    for (int k = 0; k < 16; k++) own[k] = tile[k] = scratch[k] = k;
    pair both;
    span all;
    volatile size_t address = (size_t)in;
    global const int *walker = in;
    int got = 15;
    switch (way) {
    case READ: got = in[i]; break;
    case WRITE: out[i] = 15; break;
    case CONSTANT: got = fixed[i]; break;
    case LOCAL_ARGUMENT: got = scratch[i]; break;
    case LOCAL_ARRAY: got = tile[i]; break;
    case PRIVATE_ARRAY: got = own[i]; break;
    case TABLE: got = table[i]; break;
    case VARIABLE: got = variable[i]; break;
    case ATOMIC: atomic_add(out + i, 1); break;
    case EXCHANGE:
        while (atomic_cmpxchg(out + i, 99, 1) != 99) {
        }
        break;
    case VECTOR_OF_THREE: got = vload3(1, in + i - 5).z; break;
    case HALVES: vstore_half2((float2)1, i, (global half *)out); break;
    case STRUCT_COPY: both = ((global const pair *)in)[i / 2], got = both.second; break;
    case BY_VALUE: got = second(((pair *)own)[i / 2]); break;
    case FRACTION: frexp((float)way, out + i); break;
    case CHOSEN: got = (i > 3 ? in : out)[i]; break;
    case WALKED:
        for (int k = 0; k < i; k++) walker++;
        got = *walker;
        break;
    case FROM_THE_END: got = later(in, 16)[i - 16]; break;
    case RETURNED: got = *later(in, i); break;
    case GENERIC: got = element(i > 3 ? (int *)tile : i > 2 ? own : (int *)out, i); break;
    case IN_STRUCT: all.start = (int *)in, got = element_of(&all, i); break;
    case PRIVATE_IN_STRUCT: all.start = own, got = element_of(&all, i); break;
    case LOCAL_IN_STRUCT: all.start = tile, got = element_of(&all, i); break;
    case END_IN_STRUCT: all.start = (int *)in + 16, got = element_of(&all, i - 16); break;
    case INTEGER: got = *(global int *)(((size_t)in + 4 * i + 3) & ~(size_t)3); break;
    case ASSUMED: __builtin_assume(i < 16), got = tile[i]; break;
    case HIDDEN_INTEGER: got = ((global int *)address)[i]; break;
    }
    out[0] = got;
}

kernel void unaligned(global int *out, global const char *bytes, int offset) {
    *out = *(global const int *)(bytes + offset);
}

kernel void follow(global int *out, global const ulong *address, int i) {
    *out = ((global const int *)*address)[i];
}

kernel void search(global int *out, global const int *in, int wanted) {
    int i = 0;
    while (in[i] != wanted) i++;
    *out = i;
}

kernel void search_with_flag(global int *out, global const int *in, int wanted) {
    bool found = false;
    for (int i = 0; !found; i++) {
        if (in[i] == wanted) found = true, *out = i;
        if (i < 4) out[i + 1] = i;
    }
}

kernel void search_by_case(global int *out, global const int *in, int wanted) {
    for (int i = 0;; i++) {
        switch (in[i] - wanted) {
        case 0: return;
        case 7: out[0] = i; break;
        case 9: out[1] += i; break;
        }
    }
}

kernel void search_by_default(global int *out, global const int *in, int wanted) {
    for (int i = 0;; i++) {
        switch (in[i] / 6) {
        case 0: out[0] = i; break;
        case 1: out[1] += i; break;
        case 2: out[2] ^= i; break;
        default: return;
        }
    }
}

kernel void stage(global int *out, global const int *in, int count) {
    local int tile[32];
    event_t copied = async_work_group_copy(tile, in, count, 0);
    wait_group_events(1, &copied);
    out[get_local_id(0)] = tile[15 - get_local_id(0)];
}
