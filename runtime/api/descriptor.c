#include "runtime/api/descriptor.h"

#include <string.h>

ambi_status descriptor_read(void *known, size_t known_size, const void *given, const char *type_name) {
    memset(known, 0, known_size);
    if (!given) return AMBI_OK;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > MAX_DESCRIPTOR_SIZE || size % sizeof size != 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the descriptor's `size` is %zu; set it to sizeof(%s)", size,
                    type_name);
    for (size_t i = known_size; i < size; i++)
        if (((const unsigned char *)given)[i])
            return fail(AMBI_ERROR_UNSUPPORTED, "the %s sets a field that Ambi %s does not have; use a newer library",
                        type_name, ambi_version());
    memcpy(known, given, size < known_size ? size : known_size);
    return AMBI_OK;
}

ambi_status descriptor_check_flags(uint64_t flags, uint64_t known, const char *type_name) {
    if (!(flags & ~known)) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "the %s sets flags 0x%llx that Ambi %s does not have; use a newer library",
                type_name, (unsigned long long)(flags & ~known), ambi_version());
}
