#include "tools/cli/doctor/linux/files.h"

#include "tools/support/files.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

char *read_first_line(const char *path) {
    byte_string contents = {0};
    errno = read_file(path, 1 << 16, &contents);
    if (errno) return NULL;
    const char *start = contents.data + strspn(contents.data, " \t");
    size_t length = strcspn(start, "\n");
    while (length > 0 && strchr(" \t\r", start[length - 1])) length--;
    char *line = allocated(strndup(start, length));
    free(contents.data);
    return line;
}

char **find_paths(const char *folder, const char *pattern) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    char **paths = allocate((size_t)(count > 0 ? count + 1 : 1) * sizeof *paths), **next = paths;
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            *next++ = format_text("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}

void free_paths(char **paths) {
    for (char **path = paths; *path; path++) free(*path);
    free(paths);
}
