/* Writes out the module that is embedded in it, once Ambi has read it. */
#include "the answer.spv.h"

#include <ambi/ambi.h>
#include <stdio.h>

int main(void) {
    ambi_module *module = NULL;
    if (ambi_module_load(NULL, the_answer_spv, the_answer_spv_size, NULL, &module) != AMBI_OK) return 1;
    ambi_module_release(module);
    return fwrite(the_answer_spv, the_answer_spv_size, 1, stdout) == 1 ? 0 : 1;
}
