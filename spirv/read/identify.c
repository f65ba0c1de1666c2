/* Tells SPIR-V from the files that people mistake for it, and checks its header. */
#include "spirv/ir/limits.h"
#include "spirv/read/read.h"

#include <string.h>

enum { HEADER_WORDS = 5, SAMPLE_SIZE = 4096 };

#define HOW_TO_COMPILE "`ambi compile kernel.cl -o kernel.spv`"

static const struct {
    const char *start, *description;
} signatures[] = {
    {"BC\xc0\xde", "LLVM bitcode, not SPIR-V; convert it with `llvm-spirv kernel.bc -o kernel.spv`"},
    {"\xde\xc0\x17\x0b", "LLVM bitcode, not SPIR-V; convert it with `llvm-spirv kernel.bc -o kernel.spv`"},
    {"\177ELF", "an ELF binary, not SPIR-V; compile the kernel's source with " HOW_TO_COMPILE},
};

static const struct {
    const char *word, *description;
} texts[] = {
    {"OpCapability", "SPIR-V assembly text, not a binary; assemble it with `spirv-as kernel.spvasm -o kernel.spv`"},
    {"target triple", "LLVM IR text, not SPIR-V; convert it with llvm-as and llvm-spirv"},
    {"#version", "GLSL source text, not SPIR-V; write the kernel in OpenCL C and compile it with " HOW_TO_COMPILE},
    {".address_size", "PTX text, not SPIR-V; compile the kernel's OpenCL C source with " HOW_TO_COMPILE},
    {"kernel", "OpenCL C source text, not SPIR-V; compile it with " HOW_TO_COMPILE},
    {"", "text, not SPIR-V; if it is OpenCL C source, compile it with " HOW_TO_COMPILE},
};

static bool has_word(const unsigned char *bytes, size_t size, const char *word) {
    size_t length = strlen(word);
    for (size_t at = 0; at + length <= size; at++)
        if (length == 0 || (bytes[at] == (unsigned char)*word && memcmp(bytes + at, word, length) == 0)) return true;
    return false;
}

static const char *describe_other(const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < IR_LENGTH(signatures); i++) {
        if (size >= 4 && memcmp(bytes, signatures[i].start, 4) == 0) return signatures[i].description;
    }
    while (size && !bytes[size - 1]) size--;
    bool is_text = size > 0;
    for (size_t i = 0; i < size && i < SAMPLE_SIZE; i++)
        is_text &= bytes[i] >= ' ' || (bytes[i] >= '\t' && bytes[i] <= '\r');
    for (size_t i = 0; is_text && i < IR_LENGTH(texts); i++) {
        if (has_word(bytes, size, texts[i].word)) return texts[i].description;
    }
    return "not SPIR-V: it does not start with the magic number 0x07230203. Make a module with " HOW_TO_COMPILE;
}

/* Gives the length without any zeros after the last instruction. */
static size_t measure(const ir_arena *arena, const uint32_t *words, size_t count) {
    size_t end = HEADER_WORDS;
    while (end < count && words[end]) {
        size_t length = words[end] >> SpvWordCountShift;
        if (!length) break;
        if (length > count - end)
            ir_fail(arena, SPIRV_INVALID,
                    "the module is cut short: the instruction at byte %zu runs past its end; copy or build it again",
                    end * 4);
        end += length;
    }
    for (size_t i = end; i < count; i++) {
        if (words[i])
            ir_fail(arena, SPIRV_INVALID, "the module is damaged: the instruction at byte %zu has no length", end * 4);
    }
    return end;
}

ir_binary ir_identify(ir_arena *arena, const void *bytes, size_t size) {
    if (!bytes || !size) ir_fail(arena, SPIRV_INVALID, "the file is empty, not SPIR-V; make one with " HOW_TO_COMPILE);
    uint32_t magic = 0;
    if (size >= sizeof magic) memcpy(&magic, bytes, sizeof magic);
    if (magic != SpvMagicNumber && __builtin_bswap32(magic) != SpvMagicNumber)
        ir_fail(arena, SPIRV_INVALID, "the file is %s", describe_other(bytes, size));
    if (size > (size_t)IR_MAX_MODULE_MIB << 20)
        ir_fail(arena, SPIRV_UNSUPPORTED, "the module is larger than the limit of %d MiB", IR_MAX_MODULE_MIB);

    size_t count = size / 4;
    bool has_loose_bytes = false;
    for (size_t i = count * 4; i < size; i++) has_loose_bytes |= ((const char *)bytes)[i] != 0;
    if (count < HEADER_WORDS || has_loose_bytes)
        ir_fail(arena, SPIRV_INVALID,
                "the module is cut short: it ends after %zu bytes, inside %s; copy or build it again", size,
                count < HEADER_WORDS ? "its header" : "a word");

    uint32_t *words = ir_duplicate(arena, bytes, count, sizeof *words);
    for (size_t i = 0; magic != SpvMagicNumber && i < count; i++) words[i] = __builtin_bswap32(words[i]);
    uint32_t version = words[1], bound = words[3];
    if (version < SPIRV_VERSION(1, 0) || version > SPIRV_VERSION(1, 6) || (version & 0xff))
        ir_fail(arena, SPIRV_UNSUPPORTED, "the module has SPIR-V version %u.%u (0x%08x); Ambi reads 1.0 to 1.6",
                version >> 16, version >> 8 & 0xff, version);
    if (bound > IR_MAX_ID_BOUND)
        ir_fail(arena, SPIRV_UNSUPPORTED, "the module's id bound, %u, is over the limit of %d", bound, IR_MAX_ID_BOUND);
    return (ir_binary){.words = words, .count = measure(arena, words, count)};
}

const char *ir_producer_name(ir_arena *arena, ir_binary binary) {
    uint32_t tool = binary.words[2] >> 16, version = binary.words[2] & 0xffff;
    switch (tool) { /* the numbers are from Khronos's registry, spir-v.xml */
    case 0: return "a tool with no registered number, such as Ambi's linker";
    case 6: return ir_format(arena, "Khronos LLVM/SPIR-V Translator %u", version);
    case 7: return ir_format(arena, "Khronos SPIR-V Tools Assembler %u", version);
    case 17: return ir_format(arena, "Khronos SPIR-V Tools Linker %u", version);
    case IR_GENERATOR_LLVM_BACKEND: return ir_format(arena, "LLVM SPIR-V Backend %u", version);
    default: return ir_format(arena, "generator %u, version %u", tool, version);
    }
}
