/* The program that ambi_add_kernels() runs for LINK. It takes what `ambi compile` takes for modules:
 *
 *     ambi-link FILE.spv... -o OUT.spv */
#include "tools/compile/host.h"
#include "tools/link/files.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc < 4 || strcmp(argv[argc - 2], "-o") != 0)
        compile_fail("this program is for ambi_add_kernels(); use 'ambi compile'");
    const char *const *names = (const char *const *)argv + 1;
    size_t count = (size_t)argc - 3;
    blob *modules = calloc(count, sizeof *modules);
    if (!modules) compile_fail("out of memory");
    for (size_t i = 0; i < count; i++) modules[i] = host_read(names[i]);

    blob linked = link_files(names, modules, count);
    host_replace(argv[argc - 1], &linked);
    blob_free(&linked);
    for (size_t i = 0; i < count; i++) blob_free(&modules[i]);
    free(modules);
    return EXIT_SUCCESS;
}
