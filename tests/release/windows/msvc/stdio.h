#pragma once

#ifdef __cplusplus
extern "C" {
#endif
typedef struct stream FILE;
FILE *__acrt_iob_func(unsigned number);
int fprintf(FILE *stream, const char *format, ...);
#ifdef __cplusplus
}
#endif

#define stderr __acrt_iob_func(2)
#define printf(...) fprintf(__acrt_iob_func(1), __VA_ARGS__)
