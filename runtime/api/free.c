#include <ambi/base.h>
#include <stdlib.h>

void ambi_free(void *memory) {
    free(memory);
}
