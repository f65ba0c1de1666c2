#include "tools/compile/edits/loop_hints.h"

#include "tools/compile/edits/lines.h"

#include <stdlib.h>
#include <string.h>

enum { UNROLL = 0x1, DONT_UNROLL = 0x2, PARTIAL_COUNT = 0x100 }; /* SPIR-V's loop controls */

#define LOOP_TAG ", !llvm.loop !"
#define INTRINSIC "@llvm.spv.loop.merge"

/* The intrinsic's last arguments, or NULL for a loop without a hint. */
static const char *controls_of(const metadata *index, const char *loop, strings *storage) {
    static const char count[] = "\"llvm.loop.unroll.count\", i32 ";
    for (const char *at = metadata_numbered(index, loop); (at = strchr(at, '!')); at++) {
        const char *property = metadata_numbered(index, at + 1), *counted = strstr(property, count);
        if (counted) return strings_add(storage, "i32 %d, i32 %ld", PARTIAL_COUNT, atol(counted + strlen(count)));
        if (strstr(property, "\"llvm.loop.unroll.disable\"")) return strings_add(storage, "i32 %d", DONT_UNROLL);
        if (strstr(property, "\"llvm.loop.unroll.enable\"") || strstr(property, "\"llvm.loop.unroll.full\""))
            return strings_add(storage, "i32 %d", UNROLL);
    }
    return NULL;
}

typedef struct {
    metadata index;
    strings storage;
    const char *function, *block; /* the names of those that the line is in */
} hinting;

static bool hint_loop(blob *out, const char *line, void *context) {
    hinting *self = context;
    if (starts_with(line, "define "))
        self->function = strings_add(&self->storage, "%.*s", SPAN(span_until(strchr(line, '@'), "(")));
    if (line[0] != ' ' && line[strcspn(line, ": ")] == ':')
        self->block = strings_add(&self->storage, "%.*s", SPAN(span_until(line, ":")));
    const char *loop = starts_with(line, "  br ") ? strstr(line, LOOP_TAG) : NULL;
    const char *controls = loop ? controls_of(&self->index, loop + strlen(LOOP_TAG), &self->storage) : NULL;
    if (!controls) return false;
    span target = span_until(strstr(line, "label ") + strlen("label "), ",");
    blob_print(out, "  call void (...) " INTRINSIC "(ptr blockaddress(%s, %.*s), ptr blockaddress(%s, %%%s), %s)\n%s\n",
               self->function, SPAN(target), self->function, self->block, controls, line);
    return true;
}

void keep_loop_hints(blob *code) {
    if (!strstr(code->data, "\"llvm.loop.unroll.")) return;
    hinting self = {index_metadata(code), .function = "", .block = ""};
    rewrite_lines(code, hint_loop, &self);
    blob_print(code, "declare void " INTRINSIC "(...)\n");
    metadata_free(&self.index);
    strings_free(&self.storage);
}
