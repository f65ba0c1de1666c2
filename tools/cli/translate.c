/* ambi translate */
#include "tools/cli/module_file.h"
#include "tools/support/failure.h"

#include <stdio.h>
#include <stdlib.h>

int command_translate(const command_line *line) {
    module_file file = module_file_open(line);
    const ambi_device_info *device = NULL;
    must(ambi_device_select(NULL, &device));

    ambi_module *specialised = file.constant_count ? module_file_load(&file, NULL) : NULL;
    char *text = NULL;
    if (ambi_module_translate(specialised ? specialised : file.module, device, &text) != AMBI_OK)
        fail("%s: %s", file.path, ambi_error_message());
    fputs(text, stdout);

    free(text);
    ambi_module_release(specialised);
    module_file_close(&file);
    return EXIT_SUCCESS;
}
