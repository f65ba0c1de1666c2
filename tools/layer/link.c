/* The linker works on words. It gives each input its own range of ids, merges equal types and constants, resolves
 * symbols, and writes the instructions out section by section.
 *
 * An imported function becomes a stub that calls the exported one. Compilers with untyped pointers guess what a
 * parameter points to, and two modules seldom guess alike; the stub is where those pointers are cast. For the same
 * reason an imported variable may become a cast of the exported one.
 */
#include "tools/layer/link.h"

#include "spirv/ir/spirv_tools.h"

#include <byteswap.h>
#include <spirv/unified1/spirv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

enum { HEADER_WORDS = 5, HEADER_VERSION = 1, HEADER_GENERATOR = 2, HEADER_BOUND = 3, MAX_BOUND = 0x3fffff };

/* The reader mends this producer's faults by its number, so a link must not hide it. */
enum { LLVM_BACKEND = 43 };

typedef enum {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_INSTRUCTION_SETS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_EXECUTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_CASTS,
    SECTION_DECLARATIONS,
    SECTION_DEFINITIONS,
    SECTION_DROPPED,
} section;

typedef struct {
    uint32_t *words;
    uint16_t count;
    uint16_t opcode;
    uint32_t result; /* 0 if it has none */
    section section;
    UT_hash_handle hh; /* in whichever table its opcode belongs to */
} instruction;

typedef struct {
    instruction *definition;
    uint32_t replacement; /* the id that takes this one's place, or 0 */
    uint32_t target;      /* what an import reaches through a stub or a cast, or 0 */
    bool is_packed;
    const spirv_constant_value *value;
} id_info;

/* Every array has room for the worst case, so nothing grows. */
typedef struct {
    uint32_t *words;
    bool *is_id; /* for each of `words` */
    size_t word_count;
    instruction *instructions;
    size_t instruction_count;
    id_info *ids;
    uint32_t bound;
    uint32_t version;
    uint32_t generator;

    const link_input *input; /* the one being read */
    uint32_t id_offset;
    bool in_functions;

    uint32_t *output;
    size_t output_count;

    spirv_status status;
    spirv_error *error;
} linker;

__attribute__((format(printf, 3, 4))) static void fail(linker *l, spirv_status status, const char *format, ...) {
    if (l->status != SPIRV_OK) return;
    l->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->error->message, sizeof l->error->message, format, arguments);
    va_end(arguments);
}

static uint32_t resolve(const linker *l, uint32_t id) {
    return l->ids[id].replacement ? l->ids[id].replacement : id;
}

static bool is_decoration(const instruction *in, SpvDecoration decoration) {
    return in->opcode == SpvOpDecorate && in->words[2] == (uint32_t)decoration;
}

static bool defines(const linker *l, uint32_t id, SpvOp opcode) {
    return l->ids[id].definition && l->ids[id].definition->opcode == opcode;
}

/* ---- Reading ---- */

static section section_of(uint16_t opcode, bool in_functions) {
    if (in_functions) return SECTION_DEFINITIONS;
    switch (opcode) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension: return SECTION_EXTENSIONS;
    case SpvOpExtInstImport: return SECTION_INSTRUCTION_SETS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint: return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension: return SECTION_SOURCES;
    case SpvOpName:
    case SpvOpMemberName: return SECTION_NAMES;
    case SpvOpModuleProcessed: return SECTION_DROPPED;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: return SECTION_DECORATIONS;
    default: return SECTION_GLOBALS;
    }
}

static bool is_id_operand(spv_operand_type_t type) {
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID || type == SPV_OPERAND_TYPE_RESULT_ID ||
           type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static void note_decoration(linker *l, instruction *in) {
    if (is_decoration(in, SpvDecorationCPacked)) l->ids[in->words[1]].is_packed = true;
    if (in->opcode == SpvOpGroupDecorate && l->ids[in->words[1]].is_packed)
        for (uint16_t i = 2; i < in->count; i++) l->ids[in->words[i]].is_packed = true;
    if (!is_decoration(in, SpvDecorationSpecId)) return;
    in->section = SECTION_DROPPED;
    for (uint32_t i = 0; i < l->input->constant_count; i++)
        if (l->input->constants[i].id == in->words[3]) l->ids[in->words[1]].value = &l->input->constants[i];
}

static void fix_constant(instruction *in, const spirv_constant_value *value) {
    if (in->opcode == SpvOpSpecConstant) {
        in->opcode = SpvOpConstant;
        if (value) in->words[3] = (uint32_t)value->bits;
        if (value && in->count > 4) in->words[4] = (uint32_t)(value->bits >> 32);
    } else if (in->opcode == SpvOpSpecConstantTrue || in->opcode == SpvOpSpecConstantFalse) {
        bool truth = value ? value->bits != 0 : in->opcode == SpvOpSpecConstantTrue;
        in->opcode = truth ? SpvOpConstantTrue : SpvOpConstantFalse;
    }
    in->words[0] = (uint32_t)in->count << SpvWordCountShift | in->opcode;
}

static spv_result_t read_instruction(void *data, const spv_parsed_instruction_t *parsed) {
    linker *l = data;
    if (parsed->opcode == SpvOpFunction) l->in_functions = true;
    instruction *in = &l->instructions[l->instruction_count++];
    *in = (instruction){.words = l->words + l->word_count,
                        .count = parsed->num_words,
                        .opcode = parsed->opcode,
                        .result = parsed->result_id ? parsed->result_id + l->id_offset : 0,
                        .section = section_of(parsed->opcode, l->in_functions)};
    memcpy(in->words, parsed->words, in->count * sizeof(uint32_t));
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        uint16_t at = parsed->operands[i].offset;
        if (!is_id_operand(parsed->operands[i].type)) continue;
        if (in->words[at] >= l->bound - l->id_offset) return SPV_ERROR_INVALID_ID;
        in->words[at] += l->id_offset;
        l->is_id[l->word_count + at] = true;
    }
    l->word_count += in->count;

    if (in->result) l->ids[in->result].definition = in;
    note_decoration(l, in);
    fix_constant(in, l->ids[in->result].value);
    return SPV_SUCCESS;
}

/* Word `index` of an input, whatever its alignment and byte order. */
static uint32_t input_word(const link_input *input, size_t index) {
    uint32_t magic, word;
    memcpy(&magic, input->code, sizeof magic);
    memcpy(&word, (const char *)input->code + index * sizeof word, sizeof word);
    return magic == SpvMagicNumber ? word : bswap_32(word);
}

static void read_input(linker *l, const link_input *input) {
    /* The output is still unused, and large enough to hold the input in this machine's byte order. */
    uint32_t *words = l->output;
    size_t available = input->size / sizeof(uint32_t), count = HEADER_WORDS;
    for (size_t i = 0; i < available; i++) words[i] = input_word(input, i);
    while (count < available && words[count] >> SpvWordCountShift) count += words[count] >> SpvWordCountShift;

    l->input = input;
    l->in_functions = false;
    l->id_offset = l->bound;
    l->bound += words[HEADER_BOUND];
    if (words[HEADER_VERSION] > l->version) l->version = words[HEADER_VERSION];
    if (l->generator >> 16 != LLVM_BACKEND) l->generator = words[HEADER_GENERATOR];
    spv_result_t result =
        count > available ? SPV_ERROR_INVALID_BINARY : spirv_tools_parse(words, count, read_instruction, l);
    if (result == SPV_ERROR_OUT_OF_MEMORY)
        fail(l, SPIRV_NO_MEMORY, "out of memory");
    else if (result != SPV_SUCCESS)
        fail(l, SPIRV_INVALID, "cannot link: an input is not well-formed SPIR-V");
}

/* ---- Merging what the inputs repeat ---- */

/* Adds `in` to a table under `key`, or returns the instruction that is there already. */
static instruction *find_or_add(linker *l, instruction **table, instruction *in, const void *key, size_t size) {
    instruction *found;
    HASH_FIND(hh, *table, key, size, found);
    if (found) return found;
    HASH_ADD_KEYPTR(hh, *table, key, size, in);
    if (!in->hh.tbl) fail(l, SPIRV_NO_MEMORY, "out of memory");
    return NULL;
}

static bool is_mergeable(const instruction *in) {
    bool is_type = in->opcode >= SpvOpTypeVoid && in->opcode <= SpvOpTypePipe;
    return is_type || in->opcode == SpvOpConstant || in->section <= SECTION_MEMORY_MODEL;
}

/* Its words with the ids resolved. The result id gives way to the one decoration that changes a type. */
static void write_key(const linker *l, const instruction *in, uint32_t *key) {
    const bool *is_id = l->is_id + (in->words - l->words);
    for (uint16_t i = 0; i < in->count; i++) {
        uint32_t word = in->words[i];
        key[i] = !is_id[i] ? word : word == in->result ? l->ids[word].is_packed : resolve(l, word) + 2;
    }
}

static void merge_duplicates(linker *l) {
    instruction *table = NULL;
    bool has_memory_model = false;
    for (instruction *in = l->instructions; in < l->instructions + l->instruction_count; in++) {
        if (!is_mergeable(in)) continue;
        uint32_t *key = l->output + (in->words - l->words); /* the output is still unused */
        write_key(l, in, key);
        const instruction *first = find_or_add(l, &table, in, key, in->count * sizeof *key);
        if (first) {
            in->section = SECTION_DROPPED;
            l->ids[in->result].replacement = first->result;
        } else if (in->opcode == SpvOpMemoryModel) {
            if (has_memory_model) fail(l, SPIRV_INVALID, "cannot link 32-bit modules with 64-bit ones");
            has_memory_model = true;
        }
    }
    HASH_CLEAR(hh, table);
}

/* ---- Symbols: each is an OpDecorate with LinkageAttributes, or an OpEntryPoint; both have the name at word 3 ---- */

static const char *symbol_name(const instruction *symbol) {
    return (const char *)&symbol->words[3];
}

static bool has_linkage(const instruction *in, SpvLinkageType type) {
    return is_decoration(in, SpvDecorationLinkageAttributes) && in->words[in->count - 1] == (uint32_t)type;
}

static instruction *define_symbol(linker *l, instruction **table, instruction *symbol) {
    return find_or_add(l, table, symbol, symbol_name(symbol), strlen(symbol_name(symbol)));
}

static uint32_t type_of(const linker *l, const instruction *value) {
    return resolve(l, value->words[1]);
}

static bool can_pass(const linker *l, uint32_t from, uint32_t to) {
    return from == to || (defines(l, from, SpvOpTypePointer) && defines(l, to, SpvOpTypePointer) &&
                          l->ids[from].definition->words[2] == l->ids[to].definition->words[2]);
}

/* The parameter after `previous`, which may be the function itself; NULL after the last. */
static const instruction *next_parameter(const linker *l, const instruction *previous) {
    for (const instruction *in = previous + 1; in < l->instructions + l->instruction_count; in++) {
        if (in->opcode == SpvOpFunctionParameter) return in;
        if (in->opcode == SpvOpLabel || in->opcode == SpvOpFunctionEnd) break;
    }
    return NULL;
}

static bool signatures_agree(const linker *l, const instruction *mine, const instruction *theirs) {
    for (; mine && theirs; mine = next_parameter(l, mine), theirs = next_parameter(l, theirs))
        if (!can_pass(l, type_of(l, mine), type_of(l, theirs))) return false;
    return !mine && !theirs;
}

/* Makes `symbol`, an import or a repeated link-once definition, stand for `definition`. */
static void bind_symbol(linker *l, instruction *symbol, const instruction *definition) {
    instruction *mine = l->ids[symbol->words[1]].definition;
    const instruction *theirs = l->ids[definition->words[1]].definition;
    bool same_kind = mine && theirs && mine->opcode == theirs->opcode;
    symbol->section = SECTION_DROPPED;
    if (same_kind && mine->opcode == SpvOpFunction && signatures_agree(l, mine, theirs)) {
        /* A link-once function keeps its own body, which is the same by the rule that gives it the name. */
        if (has_linkage(symbol, SpvLinkageTypeImport)) l->ids[mine->result].target = theirs->result;
    } else if (same_kind && mine->opcode == SpvOpVariable && type_of(l, mine) == type_of(l, theirs)) {
        l->ids[mine->result].replacement = theirs->result;
        mine->section = SECTION_DROPPED;
    } else if (same_kind && mine->opcode == SpvOpVariable && can_pass(l, type_of(l, mine), type_of(l, theirs))) {
        l->ids[mine->result].target = theirs->result;
        mine->section = SECTION_CASTS;
    } else {
        fail(l, SPIRV_INVALID, "cannot link: two modules give '%s' different types", symbol_name(symbol));
    }
}

/* Constructors are named after source files, whose names need not differ. LLVM's own backend exports its list of them,
 * and more than once. */
static bool may_repeat(const char *name) {
    return spirv_is_constructor_name(name) || strncmp(name, "llvm.", 5) == 0;
}

static void resolve_symbols(linker *l) {
    instruction *symbols = NULL, *kernels = NULL, *found;
    instruction *end = l->instructions + l->instruction_count;
    for (instruction *in = l->instructions; in < end; in++) {
        bool is_symbol = in->opcode == SpvOpEntryPoint || has_linkage(in, SpvLinkageTypeExport);
        if (is_symbol && may_repeat(symbol_name(in))) continue;
        if (in->opcode == SpvOpEntryPoint && define_symbol(l, &kernels, in))
            fail(l, SPIRV_INVALID, "cannot link: the kernel '%s' is defined twice", symbol_name(in));
        if (has_linkage(in, SpvLinkageTypeExport) && (found = define_symbol(l, &symbols, in)) &&
            found->words[1] != in->words[1])
            fail(l, SPIRV_INVALID, "cannot link: '%s' is defined twice", symbol_name(in));
    }
    for (instruction *in = l->instructions; in < end; in++)
        if (has_linkage(in, SpvLinkageTypeLinkOnceODR) && (found = define_symbol(l, &symbols, in)) &&
            found->words[1] != in->words[1])
            bind_symbol(l, in, found);
    for (instruction *in = l->instructions; in < end; in++) {
        if (!has_linkage(in, SpvLinkageTypeImport)) continue;
        HASH_FIND(hh, symbols, symbol_name(in), strlen(symbol_name(in)), found);
        if (found) bind_symbol(l, in, found);
    }
    HASH_CLEAR(hh, symbols);
    HASH_CLEAR(hh, kernels);
}

/* ---- Writing ---- */

static bool is_cast(const linker *l, uint32_t id) {
    return l->ids[id].definition && l->ids[id].definition->section == SECTION_CASTS;
}

/* An entry point's interface lists variables, not casts of them. */
static void settle_interface(const linker *l, instruction *entry_point) {
    const bool *is_id = l->is_id + (entry_point->words - l->words);
    for (uint16_t i = 0; i < entry_point->count; i++)
        if (is_id[i] && is_cast(l, entry_point->words[i])) entry_point->words[i] = l->ids[entry_point->words[i]].target;
}

/* Drops what describes an id that is gone, and moves the functions that still have no body to the front. */
static void settle_sections(linker *l) {
    instruction *function = NULL;
    for (instruction *in = l->instructions; in < l->instructions + l->instruction_count; in++) {
        bool describes =
            in->section == SECTION_NAMES || in->section == SECTION_DECORATIONS || in->opcode == SpvOpTypeForwardPointer;
        if (describes && (l->ids[in->words[1]].replacement || is_cast(l, in->words[1]))) in->section = SECTION_DROPPED;
        if (in->opcode == SpvOpEntryPoint) settle_interface(l, in);

        if (in->opcode == SpvOpFunction) function = l->ids[in->result].target ? NULL : in;
        if (in->opcode == SpvOpLabel) function = NULL;
        if (in->opcode == SpvOpFunctionEnd)
            for (; function && function <= in; function++) function->section = SECTION_DECLARATIONS;
    }
}

static void put(linker *l, uint32_t word) {
    l->output[l->output_count++] = word;
}

static void put_opcode(linker *l, SpvOp opcode, uint32_t count) {
    put(l, count << SpvWordCountShift | opcode);
}

static void put_cast(linker *l, uint32_t type, uint32_t result, uint32_t value, uint32_t value_type) {
    put_opcode(l, type == value_type ? SpvOpCopyObject : SpvOpBitcast, 4);
    put(l, type);
    put(l, result);
    put(l, value);
}

static void put_stub(linker *l, const instruction *function) {
    const instruction *callee = l->ids[l->ids[function->result].target].definition;
    put_opcode(l, SpvOpLabel, 2);
    put(l, l->bound++);

    uint32_t first_argument = l->bound;
    const instruction *mine = function, *theirs = callee;
    while ((mine = next_parameter(l, mine)) && (theirs = next_parameter(l, theirs)))
        put_cast(l, type_of(l, theirs), l->bound++, mine->result, type_of(l, mine));

    uint32_t call = l->bound++;
    put_opcode(l, SpvOpFunctionCall, 4 + call - first_argument);
    put(l, type_of(l, callee));
    put(l, call);
    put(l, callee->result);
    for (uint32_t argument = first_argument; argument < call; argument++) put(l, argument);

    if (defines(l, type_of(l, function), SpvOpTypeVoid)) {
        put_opcode(l, SpvOpReturn, 1);
        return;
    }
    uint32_t result = l->bound++;
    put_cast(l, type_of(l, function), result, call, type_of(l, callee));
    put_opcode(l, SpvOpReturnValue, 2);
    put(l, result);
}

static void put_variable_cast(linker *l, const instruction *variable) {
    put_opcode(l, SpvOpSpecConstantOp, 5);
    put(l, type_of(l, variable));
    put(l, variable->result);
    put(l, SpvOpBitcast);
    put(l, l->ids[variable->result].target);
}

static void put_section(linker *l, section wanted) {
    const instruction *stub = NULL;
    for (const instruction *in = l->instructions; in < l->instructions + l->instruction_count; in++) {
        if (in->section != wanted) continue;
        if (wanted == SECTION_CASTS) {
            put_variable_cast(l, in);
            continue;
        }
        if (in->opcode == SpvOpFunction) stub = l->ids[in->result].target ? in : NULL;
        if (in->opcode == SpvOpFunctionEnd && stub) put_stub(l, stub);
        const bool *is_id = l->is_id + (in->words - l->words);
        for (uint16_t i = 0; i < in->count; i++) put(l, is_id[i] ? resolve(l, in->words[i]) : in->words[i]);
    }
}

/* The reader finds decorations that llvm-spirv misplaces by the gaps among the ids, so merging must leave none. */
static void put_merged_ids(linker *l) {
    for (uint32_t id = 1; id < l->bound; id++) {
        if (!l->ids[id].replacement) continue;
        put_opcode(l, SpvOpString, 3);
        put(l, id);
        put(l, 0);
    }
}

static void put_module(linker *l) {
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, l->version, l->generator};
    for (size_t i = 0; i < HEADER_WORDS; i++) put(l, header[i]);
    for (section next = SECTION_CAPABILITIES; next < SECTION_DROPPED; next++) {
        if (next == SECTION_SOURCES) put_merged_ids(l);
        put_section(l, next);
    }
    l->output[HEADER_BOUND] = l->bound;
}

static bool allocate(linker *l, const link_input *inputs, size_t count) {
    size_t words = HEADER_WORDS, bound = 1;
    for (size_t i = 0; i < count; i++) {
        words += inputs[i].size / sizeof(uint32_t);
        bound += input_word(&inputs[i], HEADER_BOUND);
    }
    if (bound > MAX_BOUND) {
        fail(l, SPIRV_UNSUPPORTED, "cannot link: the modules have more than %d ids together", MAX_BOUND);
        return false;
    }
    l->words = calloc(words, sizeof *l->words);
    l->is_id = calloc(words, sizeof *l->is_id);
    l->instructions = calloc(words, sizeof *l->instructions);
    l->ids = calloc(bound, sizeof *l->ids);
    l->output = calloc(words, 3 * sizeof *l->output); /* a stub's body is at most twice its declaration */
    if (l->words && l->is_id && l->instructions && l->ids && l->output) return true;
    fail(l, SPIRV_NO_MEMORY, "out of memory");
    return false;
}

spirv_status link_modules(const link_input *inputs, size_t count, void **code, size_t *size, spirv_error *error) {
    linker l = {.error = error};
    if (allocate(&l, inputs, count))
        for (size_t i = 0; i < count && l.status == SPIRV_OK; i++) read_input(&l, &inputs[i]);
    if (l.status == SPIRV_OK) merge_duplicates(&l);
    if (l.status == SPIRV_OK) resolve_symbols(&l);
    if (l.status == SPIRV_OK) {
        settle_sections(&l);
        put_module(&l);
        *code = l.output;
        *size = l.output_count * sizeof *l.output;
    } else {
        free(l.output);
    }
    free(l.words);
    free(l.is_id);
    free(l.instructions);
    free(l.ids);
    return l.status;
}
