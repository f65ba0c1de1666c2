/* What the sources for Windows share. */
#ifndef AMBI_BASE_OS_SHARED_WINDOWS_H
#define AMBI_BASE_OS_SHARED_WINDOWS_H

#include "base/os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Text that is not UTF-8 is taken to be in the program's code page, as main()'s arguments are. The caller frees the
 * result, which is NULL if memory is short. */
wchar_t *os_widen(const char *text);

/* To UTF-8. False if it does not fit. */
bool os_narrow(const wchar_t *wide, char *text, size_t size);

/* Whether the thread's function has returned in that time. */
bool os_await_return(os_thread thread, DWORD milliseconds);

#endif
