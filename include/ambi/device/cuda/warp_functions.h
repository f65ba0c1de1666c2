/* Shuffles, votes, matches and reductions in a warp. A kernel that calls any of these gets warps of 32 on every device.
 */
#pragma once
#pragma clang system_header

static constexpr __device__ int warpSize = 32;

/* spirv/read/library.c makes operations of these imports. */
extern "C" {
__device__ unsigned __ambi_warp_active();
__device__ void __ambi_warp_sync(unsigned mask);
__device__ unsigned __ambi_warp_ballot(unsigned mask, unsigned vote);
__device__ unsigned __ambi_warp_match(unsigned mask, unsigned value);
}

__AMBI_DEVICE unsigned __activemask() { return __ambi_warp_active(); }
__AMBI_DEVICE void __syncwarp(unsigned mask = ~0u) { __ambi_warp_sync(mask); }

/* ---- Votes. Lanes that have returned take no part. ---- */

__AMBI_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) { return __ambi_warp_ballot(mask, predicate); }
__AMBI_DEVICE int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__AMBI_DEVICE int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__AMBI_DEVICE int __uni_sync(unsigned mask, int predicate) {
    return !__any_sync(mask, predicate) | __all_sync(mask, predicate);
}

/* CUDA 8's forms, here and for the shuffles, take the lanes that are there. */
__AMBI_DEVICE unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__AMBI_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__AMBI_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }

/* ---- Reductions ---- */

#define __AMBI_REDUCTION(name, T, operation)                                                                           \
    extern "C" __device__ unsigned __ambi_warp_##operation(unsigned mask, unsigned value);                             \
    __AMBI_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { return __ambi_warp_##operation(mask, value); }

__AMBI_REDUCTION(add, int, add)
__AMBI_REDUCTION(min, int, min)
__AMBI_REDUCTION(max, int, max)
__AMBI_REDUCTION(add, unsigned, add)
__AMBI_REDUCTION(min, unsigned, umin)
__AMBI_REDUCTION(max, unsigned, umax)
__AMBI_REDUCTION(and, unsigned, and)
__AMBI_REDUCTION(or, unsigned, or)
__AMBI_REDUCTION(xor, unsigned, xor)

/* ---- Shuffles and matches, which take a value a word at a time ---- */

namespace __ambi {

template <class T, class Move> __AMBI_DEVICE T move_words(T value, Move move) {
    if constexpr (sizeof(T) == 4) {
        return bits_as<T>(move(bits_as<unsigned>(value)));
    } else if constexpr (sizeof(T) == 8) {
        auto bits = bits_as<unsigned long long>(value);
        unsigned long long low = move((unsigned)bits), high = move((unsigned)(bits >> 32));
        return bits_as<T>(high << 32 | low);
    } else {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
        for (unsigned &word : words) word = move(word);
        __builtin_memcpy(&value, words, sizeof value);
        return value;
    }
}

template <class T> __AMBI_DEVICE unsigned match(unsigned mask, T value) {
    unsigned same = mask;
    move_words(value, [&](unsigned word) { return same &= __ambi_warp_match(mask, word); });
    return same;
}

} // namespace __ambi

extern "C" {
__device__ unsigned __ambi_warp_shuffle(unsigned mask, unsigned value, unsigned lane, unsigned width);
__device__ unsigned __ambi_warp_shuffle_up(unsigned mask, unsigned value, unsigned distance, unsigned width);
__device__ unsigned __ambi_warp_shuffle_down(unsigned mask, unsigned value, unsigned distance, unsigned width);
__device__ unsigned __ambi_warp_shuffle_xor(unsigned mask, unsigned value, unsigned bits, unsigned width);
}

#define __AMBI_SHUFFLE(T, mode, Lane)                                                                                  \
    __AMBI_DEVICE T __shfl##mode##_sync(unsigned mask, T value, Lane lane, int width = warpSize) {                     \
        return __ambi::move_words(value,                                                                               \
                                  [=](unsigned word) { return __ambi_warp_shuffle##mode(mask, word, lane, width); });  \
    }                                                                                                                  \
    __AMBI_DEVICE T __shfl##mode(T value, Lane lane, int width = warpSize) {                                           \
        return __shfl##mode##_sync(__activemask(), value, lane, width);                                                \
    }

/* These are overloads and no templates, so that a short or a bool is promoted, as nvcc has it. */
#define __AMBI_SHUFFLES(T)                                                                                             \
    __AMBI_SHUFFLE(T, , int)                                                                                           \
    __AMBI_SHUFFLE(T, _up, unsigned)                                                                                   \
    __AMBI_SHUFFLE(T, _down, unsigned)                                                                                 \
    __AMBI_SHUFFLE(T, _xor, int)

#define __AMBI_WARP_FUNCTIONS(T)                                                                                       \
    __AMBI_SHUFFLES(T)                                                                                                 \
    __AMBI_DEVICE unsigned __match_any_sync(unsigned mask, T value) { return __ambi::match(mask, value); }             \
    __AMBI_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *is_same) {                                    \
        unsigned remaining = __ballot_sync(mask, 1);                                                                   \
        *is_same = __ambi::match(mask, value) == remaining;                                                            \
        return *is_same ? remaining : 0;                                                                               \
    }

__AMBI_WARP_FUNCTIONS(int)
__AMBI_WARP_FUNCTIONS(unsigned)
__AMBI_WARP_FUNCTIONS(long)
__AMBI_WARP_FUNCTIONS(unsigned long)
__AMBI_WARP_FUNCTIONS(long long)
__AMBI_WARP_FUNCTIONS(unsigned long long)
__AMBI_WARP_FUNCTIONS(float)
__AMBI_WARP_FUNCTIONS(double)
