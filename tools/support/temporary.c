#include "tools/support/temporary.h"

#include "tools/support/failure.h"
#include "tools/support/temporary_system.h"

#include <stdlib.h>

typedef struct temporary {
    struct temporary *next;
    const char *path;
} temporary;

/* Both change only while signals are held. */
static temporary *temporaries;
static pid_t writer;

void temporary_add(const char *path) {
    temporary *added = allocate(sizeof *added);
    hold_signals();
    *added = (temporary){temporaries, path};
    temporaries = added;
    release_signals();
}

void temporary_keep(const char *path) {
    hold_signals();
    temporary **place = &temporaries;
    while ((*place)->path != path) place = &(*place)->next;
    temporary *kept = *place;
    *place = kept->next;
    release_signals();
    free(kept);
}

void temporary_remove(const char *path) {
    hold_signals();
    remove_tree(path);
    temporary_keep(path);
    release_signals();
}

void temporary_set_writer(pid_t child) {
    hold_signals();
    writer = child;
    release_signals();
}

void temporary_remove_all(void) {
    if (writer) end_child(writer);
    for (const temporary *each = temporaries; each; each = each->next) remove_tree(each->path);
}
