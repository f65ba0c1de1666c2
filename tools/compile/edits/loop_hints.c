#include "tools/compile/edits/loop_hints.h"

#include "tools/compile/edits/lines.h"

#include <stdlib.h>
#include <string.h>

enum { UNROLL = 0x1, DONT_UNROLL = 0x2, PARTIAL_COUNT = 0x100 }; /* SPIR-V's loop controls */

#define LOOP_TAG ", !llvm.loop !"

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

static void append_line(blob *text, const char *line) {
    blob_append(text, line, strlen(line));
    blob_append(text, "\n", 1);
}

void keep_loop_hints(blob *code) {
    if (!strstr(code->data, "\"llvm.loop.unroll.")) return;
    strings lines = split_lines(code), storage = {0};
    metadata index = index_metadata(&lines);
    blob_free(code);
    *code = (blob){0};
    span function = {"", 0}, block = {"", 0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *loop = starts_with(line, "  br ") ? strstr(line, LOOP_TAG) : NULL;
        if (starts_with(line, "define ")) function = span_until(strchr(line, '@'), "(");
        if (line[0] != ' ' && line[strcspn(line, ": ")] == ':') block = span_until(line, ":");
        const char *controls = loop ? controls_of(&index, loop + strlen(LOOP_TAG), &storage) : NULL;
        if (controls) {
            span target = span_until(strstr(line, "label ") + strlen("label "), ",");
            append_line(code, strings_add(&storage,
                                          "  call void (...) @llvm.spv.loop.merge(ptr blockaddress(%.*s, %.*s), "
                                          "ptr blockaddress(%.*s, %%%.*s), %s)",
                                          function.length, function.start, target.length, target.start, function.length,
                                          function.start, block.length, block.start, controls));
        }
        append_line(code, line);
    }
    append_line(code, "declare void @llvm.spv.loop.merge(...)");
    free(index.lines);
    strings_free(&storage);
    strings_free(&lines);
}
