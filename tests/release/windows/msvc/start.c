/* What MSVC's libraries link into every program. */
#include <stdarg.h>
#include <stdio.h>

int __stdio_common_vfprintf(unsigned long long options, FILE *stream, const char *format, void *locale, va_list list);
void exit(int status);
int main(void);

int _fltused;

int fprintf(FILE *stream, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = __stdio_common_vfprintf(0, stream, format, 0, list);
    va_end(list);
    return length;
}

void mainCRTStartup(void) {
    exit(main());
}
