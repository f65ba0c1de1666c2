/* Text as people save it on Windows. */
#ifndef AMBI_COMPILE_ENCODING_H
#define AMBI_COMPILE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the bytes start with UTF-16's byte-order mark, as does all that Windows PowerShell's > writes. */
bool is_utf_16(const char *bytes, size_t size);

/* Takes away a byte-order mark, and makes UTF-8 of UTF-16. Other text stays as it is. `*text` is from malloc, with a
 * NUL after its end, before and after. Returns false, with nothing changed, if memory runs out. */
bool recode_as_utf_8(char **text, size_t *size);

#endif
