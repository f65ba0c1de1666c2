#include "tests/stress/fuzz/failure.h"

#include "tests/stress/fuzz/fuzz.h"
#include "tools/support/text.h"

#include <search.h>
#include <setjmp.h>

static jmp_buf escape;
static char message[256];
static bool is_working;
static void *held; /* a tree of what the work has allocated and not freed */

void *__real_allocate(size_t size);
void __real_free(void *memory);

static int by_address(const void *first, const void *second) {
    return ((uintptr_t)first > (uintptr_t)second) - ((uintptr_t)first < (uintptr_t)second);
}

static void *hold(void *memory) {
    REQUIRE_THAT(!is_working || tsearch(memory, &held, by_address), "out of memory");
    return memory;
}

void *__wrap_allocate(size_t size) {
    return hold(__real_allocate(size));
}

char *__wrap_format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(format, arguments);
    va_end(arguments);
    return hold(text);
}

void __wrap_free(void *memory) {
    if (is_working) tdelete(memory, &held, by_address);
    __real_free(memory);
}

_Noreturn void __wrap_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    longjmp(escape, 1);
}

_Noreturn void __wrap_fail_usage(const char *format, ...) __attribute__((alias("__wrap_fail")));

static void keep(void *memory) {
    (void)memory;
}

static const char *end_work(const char *failure) {
    is_working = false;
    tdestroy(held, failure ? __real_free : keep);
    held = NULL;
    return failure;
}

const char *catch_failure(void (*work)(void *context), void *context) {
    json_set_alloc_funcs(__wrap_allocate, __wrap_free);
    is_working = true;
    if (setjmp(escape)) return end_work(message);
    work(context);
    return end_work(NULL);
}
