/* A DLL that ends any process that loads it. */
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
    (void)library, (void)reason, (void)reserved;
    return TerminateProcess(GetCurrentProcess(), PLANTED_STATUS);
}
