/* What the suites use of glibc and mingw lacks. */
#ifndef AMBI_TESTS_SUPPORT_WINDOWS_POSIX_H
#define AMBI_TESTS_SUPPORT_WINDOWS_POSIX_H

#include <stddef.h>

/* They take UTF-8. Windows has no empty variables, so an empty value unsets one. */
int setenv(const char *name, const char *value, int overwrites);
int unsetenv(const char *name);

char *stpcpy(char *to, const char *text);
char *strsep(char **rest, const char *separators);
long nrand48(unsigned short state[3]);
double exp10(double power);
float exp10f(float power);

/* UTF-8 as Windows' own calls want it, until the end of the block. */
enum { LONGEST_WIDE = 4096 };
#define WIDE(text) widen(text, (wchar_t[LONGEST_WIDE]){0})
wchar_t *widen(const char *text, wchar_t wide[LONGEST_WIDE]);

#endif
