/* A thread's copies to shared memory, which may run beside its other work. */
#pragma once
#pragma clang system_header

extern "C++" {
__device__ void __ambi_copy_start(void *, const void *, unsigned);
__device__ void __ambi_copy_commit();
__device__ void __ambi_copy_wait(unsigned);
}

/* The last `zeros` bytes are not read, and become zero. */
__AMBI_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
    if (zeros)
        for (size_t i = 0; i < size; i++) ((char *)to)[i] = i + zeros < size ? ((const char *)from)[i] : 0;
    else if (size == 16)
        __ambi_copy_start(to, from, 16);
    else if (size == 8)
        __ambi_copy_start(to, from, 8);
    else
        __ambi_copy_start(to, from, 4);
}

__AMBI_DEVICE void __pipeline_commit() { __ambi_copy_commit(); }
__AMBI_DEVICE void __pipeline_wait_prior(size_t count) { __ambi_copy_wait(count); }
