/* For LD_AUDIT: the dynamic linker does not find the libraries whose names match the pattern in FAKE_ABSENT, as if they
 * were not installed. */
#include <fnmatch.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) unsigned la_version(unsigned version) {
    return version;
}

__attribute__((visibility("default"))) char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    const char *pattern = getenv("FAKE_ABSENT");
    bool is_absent = pattern && flag != LA_SER_ORIG && fnmatch(pattern, basename(name), FNM_EXTMATCH) == 0;
    return is_absent ? "/nonexistent" : (char *)name;
}
