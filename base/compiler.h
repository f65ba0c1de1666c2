/* Hints to the C compiler. */
#ifndef AMBI_BASE_COMPILER_H
#define AMBI_BASE_COMPILER_H

/* For Windows, GCC takes plain `printf` to mean Microsoft's old formats. The build chooses C99's. */
#if defined(__clang__) || defined(__NVCC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#endif

/* A driver's call evicts Ambi's code from the processor's first cache, so the cost of a launch or a small transfer is
 * mostly its jumps and the cache lines that it touches. These keep the usual path straight, and its code together. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT __attribute__((hot))
#define COLD __attribute__((cold))
#define ALWAYS_INLINE inline __attribute__((always_inline))

#endif
