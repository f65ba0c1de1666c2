#include "tests/support/windows/posix.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

wchar_t *widen(const char *text, wchar_t wide[LONGEST_WIDE]) {
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, LONGEST_WIDE)) abort();
    return wide;
}

int setenv(const char *name, const char *value, int overwrites) {
    return overwrites || !getenv(name) ? _wputenv_s(WIDE(name), WIDE(value)) : 0;
}

int unsetenv(const char *name) {
    return setenv(name, "", 1);
}

char *stpcpy(char *to, const char *text) {
    return (char *)mempcpy(to, text, strlen(text) + 1) - 1;
}

char *strsep(char **rest, const char *separators) {
    char *word = *rest;
    if (!word) return NULL;
    *rest = strpbrk(word, separators);
    if (*rest) *(*rest)++ = '\0';
    return word;
}

long nrand48(unsigned short state[3]) {
    uint64_t number = 0;
    memcpy(&number, state, sizeof(unsigned short[3]));
    number = number * 0x5deece66d + 11;
    memcpy(state, &number, sizeof(unsigned short[3]));
    return (long)(number >> 17 & INT32_MAX);
}

double exp10(double power) {
    return pow(10, power);
}

float exp10f(float power) {
    return (float)exp10(power);
}

/* ---- MinGW's own are too inexact to judge results by, so these come from Microsoft's C runtime ---- */

static void (*from_runtime(const char *name))(void) {
    FARPROC function = GetProcAddress(LoadLibraryW(L"ucrtbase.dll"), name);
    if (!function) abort();
    return (void (*)(void))function;
}

#define FROM_RUNTIME(name) ((__typeof__(&(name)))from_runtime(#name))

double fma(double x, double y, double z) {
    return FROM_RUNTIME(fma)(x, y, z);
}

float fmaf(float x, float y, float z) {
    return FROM_RUNTIME(fmaf)(x, y, z);
}

double sin(double x) {
    return FROM_RUNTIME(sin)(x);
}
