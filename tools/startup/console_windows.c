#include "tools/startup/console.h"

#include <fcntl.h>
#include <io.h>
#include <stdbool.h>
#include <windows.h>

static UINT users_code_page; /* 0 unless this process has changed it */

static bool is_console(DWORD stream) {
    DWORD mode;
    return GetConsoleMode(GetStdHandle(stream), &mode);
}

__attribute__((constructor)) static void prepare_streams(void) {
    for (int descriptor = 0; descriptor < 3; descriptor++) _setmode(descriptor, _O_BINARY);
    if (!is_console(STD_OUTPUT_HANDLE) && !is_console(STD_ERROR_HANDLE)) return;
    UINT code_page = GetConsoleOutputCP();
    if (code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) users_code_page = code_page;
}

void console_restore(void) {
    if (users_code_page) SetConsoleOutputCP(users_code_page);
}

static void NTAPI restore_at_end(void *module, DWORD event, void *reserved) {
    (void)module;
    (void)reserved;
    if (event == DLL_PROCESS_DETACH) console_restore();
}

/* Windows calls what is in this section also after _Exit() and Ctrl-C, which skip the functions of atexit(). */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK callback = restore_at_end;
