/* Atomics. All are relaxed. Those for a block or the system have the device's scope, like the plain ones. */
#pragma once
#pragma clang system_header

namespace __ambi {

template <class T> __AMBI_DEVICE T compare_and_swap(T *address, T expected, T value) {
    __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __MEMORY_SCOPE_DEVICE);
    return expected;
}

/* Replaces a value of 32 or 64 bits with change(value), and returns the old one. */
template <class T, class Change> __AMBI_DEVICE only_if<sizeof(T) != 2, T> update(T *address, Change change) {
    using Word = typename word<sizeof(T)>::type;
    Word found = load_afresh((Word *)address), expected;
    do {
        expected = found;
        found = compare_and_swap((Word *)address, expected, bits_as<Word>(change(bits_as<T>(expected))));
    } while (found != expected);
    return bits_as<T>(found);
}

/* One of 16 bits changes within its word. */
template <class T, class Change> __AMBI_DEVICE only_if<sizeof(T) == 2, T> update(T *address, Change change) {
    unsigned offset = (size_t)address & 2, shift = 8 * offset;
    auto part_of = [=](unsigned whole) { return bits_as<T>((unsigned short)(whole >> shift)); };
    return part_of(update((unsigned *)((char *)address - offset), [=](unsigned whole) {
        return (whole & ~(0xffffU << shift)) | (unsigned)bits_as<unsigned short>(change(part_of(whole))) << shift;
    }));
}

} // namespace __ambi

#define __AMBI_EACH_SCOPE(T, name, parameters, ...)                                                                    \
    __AMBI_DEVICE T name parameters { return __VA_ARGS__; }                                                            \
    __AMBI_DEVICE T name##_block parameters { return __VA_ARGS__; }                                                    \
    __AMBI_DEVICE T name##_system parameters { return __VA_ARGS__; }

#define __AMBI_ATOMIC_AS(T, name, ...) __AMBI_EACH_SCOPE(T, name, (T * address, T value), __VA_ARGS__)
#define __AMBI_ATOMIC(T, name, operation)                                                                              \
    __AMBI_ATOMIC_AS(T, name, __scoped_atomic_##operation(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))

#define __AMBI_ORDER_AND_BIT_ATOMICS(T)                                                                                \
    __AMBI_ATOMIC(T, atomicMin, fetch_min)                                                                             \
    __AMBI_ATOMIC(T, atomicMax, fetch_max)                                                                             \
    __AMBI_ATOMIC(T, atomicAnd, fetch_and)                                                                             \
    __AMBI_ATOMIC(T, atomicOr, fetch_or)                                                                               \
    __AMBI_ATOMIC(T, atomicXor, fetch_xor)

#define __AMBI_INTEGER_ATOMICS(T)                                                                                      \
    __AMBI_ORDER_AND_BIT_ATOMICS(T)                                                                                    \
    __AMBI_ATOMIC(T, atomicAdd, fetch_add)                                                                             \
    __AMBI_ATOMIC(T, atomicExch, exchange_n)                                                                           \
    __AMBI_EACH_SCOPE(T, atomicCAS, (T * address, T expected, T value),                                                \
                      __ambi::compare_and_swap(address, expected, value))

/* CUDA's overloads and no more, since sources add their own for the other types. */
__AMBI_INTEGER_ATOMICS(int)
__AMBI_INTEGER_ATOMICS(unsigned)
__AMBI_INTEGER_ATOMICS(unsigned long long)
__AMBI_ORDER_AND_BIT_ATOMICS(long long)
__AMBI_ATOMIC(int, atomicSub, fetch_sub)
__AMBI_ATOMIC(unsigned, atomicSub, fetch_sub)
__AMBI_ATOMIC(float, atomicAdd, fetch_add)
#if __CUDA_ARCH__ >= 600
__AMBI_ATOMIC(double, atomicAdd, fetch_add)
#endif

__AMBI_ATOMIC_AS(float, atomicExch, __int_as_float(atomicExch((int *)address, __float_as_int(value))))
__AMBI_ATOMIC_AS(unsigned, atomicInc, __ambi::update(address, [=](unsigned old) { return old >= value ? 0 : old + 1; }))
__AMBI_ATOMIC_AS(unsigned, atomicDec,
                 __ambi::update(address, [=](unsigned old) { return old == 0 || old > value ? value : old - 1; }))

__AMBI_DEVICE unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value) {
    return __ambi::update(address, [=](unsigned short old) { return old == expected ? value : old; });
}

/* Each component is atomic by itself. */
#if __CUDA_ARCH__ >= 900
__AMBI_ATOMIC_AS(float2, atomicAdd, {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)})
__AMBI_ATOMIC_AS(float4, atomicAdd,
                 {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y), atomicAdd(&address->z, value.z),
                  atomicAdd(&address->w, value.w)})
#endif

/* ---- nvcc's atomics with an order. Each may name a scope last, and has the device's. ---- */

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

__AMBI_DEVICE void __nv_atomic_thread_fence(int order, int = 0) {
    if (order != __NV_ATOMIC_RELAXED) __threadfence();
}

#define __AMBI_ORDERED(name, parameters, ...)                                                                          \
    template <class T> __AMBI_DEVICE T __nv_atomic_##name parameters {                                                 \
        __nv_atomic_thread_fence(order);                                                                               \
        T old = __VA_ARGS__;                                                                                           \
        __nv_atomic_thread_fence(order);                                                                               \
        return old;                                                                                                    \
    }
#define __AMBI_ORDERED_CHANGE(name)                                                                                    \
    __AMBI_ORDERED(name, (T * address, __ambi::same_as<T> value, int order, int = 0),                                  \
                   __scoped_atomic_##name(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))

__AMBI_ORDERED(load_n, (const T *address, int order, int = 0), __ambi::load_afresh(address))
__AMBI_ORDERED(store_n, (T * address, __ambi::same_as<T> value, int order, int = 0),
               (*(volatile T *)address = value, value))
__AMBI_ORDERED_CHANGE(exchange_n)
__AMBI_ORDERED_CHANGE(fetch_add)
__AMBI_ORDERED_CHANGE(fetch_sub)
__AMBI_ORDERED_CHANGE(fetch_and)
__AMBI_ORDERED_CHANGE(fetch_or)
__AMBI_ORDERED_CHANGE(fetch_xor)
__AMBI_ORDERED_CHANGE(fetch_min)
__AMBI_ORDERED_CHANGE(fetch_max)

template <class T>
__AMBI_DEVICE bool __nv_atomic_compare_exchange_n(T *address, T *expected, __ambi::same_as<T> value, bool, int order,
                                                  int, int = 0) {
    __nv_atomic_thread_fence(order);
    T wanted = *expected;
    *expected = __ambi::compare_and_swap(address, wanted, value);
    __nv_atomic_thread_fence(order);
    return *expected == wanted;
}
