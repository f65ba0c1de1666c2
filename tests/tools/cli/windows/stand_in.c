/* Stands in for a compiler that is built for Windows. It has Wine start SCRIPT on Linux, with PROGRAM, the files that
 * are its standard streams, and its arguments as the C library has split them. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { STREAMS = 3, OWN_WORDS = 2 + STREAMS, PATH_SIZE = 4096 };

int main(int argc, char **argv) {
    static const DWORD streams[STREAMS] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    static char paths[STREAMS][PATH_SIZE];
    for (int i = 0; i < STREAMS; i++) GetFinalPathNameByHandleA(GetStdHandle(streams[i]), paths[i], PATH_SIZE, 0);

    char **words = calloc(OWN_WORDS + (size_t)argc, sizeof *words);
    memcpy(words, (char *[OWN_WORDS]){SCRIPT, PROGRAM, paths[0], paths[1], paths[2]}, OWN_WORDS * sizeof *words);
    memcpy(words + OWN_WORDS, argv + 1, (size_t)argc * sizeof *words);
    LONG(WINAPI * spawn)(char **, BOOL) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    int status = spawn(words, TRUE);
    free(words);
    return status;
}
