/* Random declarations, statements and functions.
 *
 * Everything is initialised before the first statement, so a goto skips nothing. Loops have fixed trip counts, and a
 * backward goto spends fuel. Barriers stand only where every work-item of a group arrives. Each block stirs `trace`, so
 * the result shows the path taken even where the values agree.
 */
#include "tests/stress/generator/source.h"

#include "tests/stress/generator/writer.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 3, MAX_FIELDS = 16, MAX_HELPERS = 2, MAX_POINTERS = 2, ARRAY_LENGTH = 3 };

/* A value inside the kernel's struct type. */
typedef struct {
    char path[24];
    value_type type;
    bool is_array;
    bool is_aligned;
} field;

typedef struct {
    value_type result, pointee, argument;
} helper;

typedef struct {
    writer w;
    uint32_t seed;
    const plant *planted; /* or NULL */
    field fields[MAX_FIELDS];
    unsigned field_count;
    helper helpers[MAX_HELPERS];
    unsigned helper_count; /* those written so far, which are all that may be called */
    value_type shared_type, table_type;

    /* Of the function being written: */
    const helper *function; /* NULL in the kernel */
    value_type pointees[MAX_POINTERS];
    unsigned pointer_count;
    unsigned variable_count;
    unsigned label_count, labels_placed, label_base; /* of the stretch since the last barrier */
    unsigned nesting, loop_depth, indent;
} generator;

static const value_type uint_type = {UINT, 1};

/* Only clang's own SPIR-V backend defines __SPIRV__. Version 22 takes the operand of every convert_ function between
 * integers to have the other sign than the result, so it gets the same values another way. */
static const char prelude[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define TAME(T) static __attribute__((overloadable)) T tame(T x) { return x == x ? x : (T)42; }\n"
    "#define TAME_ALL(T) TAME(T) TAME(T##2) TAME(T##3) TAME(T##4) TAME(T##8) TAME(T##16)\n"
    "TAME_ALL(float) TAME_ALL(double)\n"
    "#ifdef __SPIRV__\n"
    "#define CONVERT(T, x) __builtin_convertvector(x, T)\n"
    "#define SATURATE(T, L, x, low, high) convert_##T(clamp(x, (L)(low), (L)(high)))\n"
    "#else\n"
    "#define CONVERT(T, x) convert_##T(x)\n"
    "#define SATURATE(T, L, x, low, high) convert_##T##_sat(x)\n"
    "#endif\n";

/* Ways for a planted access to get its pointer. */
static const char prelude_for_plants[] =
    "typedef struct { int tag; global uchar *bytes; } holder;\n"
    "__attribute__((noinline)) global uchar *moved(global uchar *bytes, long by) { return bytes + by; }\n"
    "__attribute__((noinline)) uint held(const holder *from, long at) { return from->bytes[at]; }\n";

/* One line: `format` is expanded as by printf, and then as a template. */
__attribute__((format(printf, 4, 5))) static void line(generator *g, value_type type, unsigned depth,
                                                       const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(g->w.out, "%*s", (int)g->indent * 2, "");
    write_template(&g->w, text, type, depth);
    fputc('\n', g->w.out);
}

#define PLAIN(g, ...) line(g, uint_type, 1, __VA_ARGS__)

/* ---- Places ---- */

enum { READ_ONLY = 0, WRITABLE = 1, ADDRESSABLE = 2, VARIABLE = WRITABLE | ADDRESSABLE };

__attribute__((format(printf, 4, 5))) static void add_place(generator *g, value_type type, unsigned access,
                                                            const char *format, ...) {
    if (g->w.place_count == MAX_PLACES) errx(EXIT_FAILURE, "kernel %u has too many places", g->seed);
    place *added = &g->w.places[g->w.place_count++];
    *added = (place){.type = type, .is_writable = access & WRITABLE, .has_address = access & ADDRESSABLE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->text, sizeof added->text, format, arguments);
    va_end(arguments);
}

/* A place to write to, with an address and of `*type` if that is given. Each palette type has a variable. */
static const place *pick_target(generator *g, const value_type *type) {
    for (;;) {
        const place *candidate = &g->w.places[random_below(&g->w, g->w.place_count)];
        if (type ? candidate->has_address && same_type(candidate->type, *type) : candidate->is_writable)
            return candidate;
    }
}

static void add_record_places(generator *g, const char *record) {
    for (const field *f = g->fields; f < g->fields + g->field_count; f++)
        add_place(g, f->type, f->is_aligned ? VARIABLE : WRITABLE, f->is_array ? "%s.%s[$x %% 3]" : "%s.%s", record,
                  f->path);
}

/* ---- Statements ---- */

static void write_statement(generator *g);

static void write_block(generator *g) {
    g->nesting++;
    g->indent++;
    PLAIN(g, "trace = trace * 31 + %uU;", random_below(&g->w, 1000));
    for (unsigned left = 1 + random_below(&g->w, 2); left; left--) write_statement(g);
    g->indent--;
    g->nesting--;
}

static void write_assignment(generator *g) {
    const place *target = pick_target(g, NULL);
    value_type type = target->type;
    /* Oclgrind rewrites stores to single components, and forgets that a struct is packed. */
    if (type.width > 1 && target->has_address && one_in(&g->w, 3))
        line(g, type, 2, "%s.s%x = $l;", target->text, random_below(&g->w, type.width));
    else if (type.width > 3 && target->has_address && one_in(&g->w, 3))
        line(g, (value_type){type.element, type.width / 2}, 2, "%s.%s = $e;", target->text,
             one_in(&g->w, 2) ? "odd" : "lo");
    else if (one_in(&g->w, 2))
        line(g, type, 2, "%s %s $e;", target->text, is_float(type) ? "+=" : "^=");
    else
        line(g, type, 1 + random_below(&g->w, 3), "%s = $e;", target->text);
}

/* In a loop this becomes phis that read one another. */
static void write_swap(generator *g) {
    value_type type = favoured_type(&g->w);
    const place *first = pick_target(g, &type);
    const place *second = pick_target(g, &type);
    line(g, type, 0, "{ $T *a = &%s, *b = &%s, kept = *a; *a = *b; *b = kept; }", first->text, second->text);
}

static void write_pointer_change(generator *g) {
    unsigned index = random_below(&g->w, g->pointer_count);
    const place *first = pick_target(g, &g->pointees[index]);
    const place *second = pick_target(g, &g->pointees[index]);
    PLAIN(g, "p%u = $c ? &%s : &%s;", index, first->text, second->text);
}

/* Bytes of an integer. Those of a float could show a NaN, and a 3-vector has padding. */
static void write_byte_access(generator *g) {
    value_type type = favoured_type(&g->w);
    if (is_float(type)) {
        write_assignment(g);
        return;
    }
    const char *format =
        one_in(&g->w, 2) ? "((uchar *)&%s)[$x %% %u] ^= (uchar)$e;" : "trace += ((char *)&%s)[$x %% %u];";
    PLAIN(g, format, pick_target(g, &type)->text, element_bits(type) / 8 * type.width);
}

static void write_record_copy(generator *g) {
    switch (random_below(&g->w, 4)) {
    case 0: PLAIN(g, "records[$x %% 2] = record;"); break;
    case 1: PLAIN(g, "record = records[$x %% 2];"); break;
    case 2: PLAIN(g, "record = $c ? records[0] : records[1];"); break;
    default: PLAIN(g, "records[$x %% 2] = make%u(id, trace);", g->seed); break;
    }
}

static void write_call(generator *g) {
    if (!g->helper_count) {
        write_assignment(g);
        return;
    }
    unsigned index = random_below(&g->w, g->helper_count);
    const helper *callee = &g->helpers[index];
    const place *result = pick_target(g, &callee->result);
    const place *pointee = pick_target(g, &callee->pointee);
    /* The call may write to whatever the result goes to, so the two are separate statements. */
    line(g, callee->argument, 1, "{ %s result = f%u_%u(&%s, $e, record, id, trace); %s = result; }",
         type_name(callee->result), g->seed, index, pointee->text, result->text);
}

static void write_jump(generator *g) {
    if (g->loop_depth && one_in(&g->w, 2))
        PLAIN(g, "if ($c) %s;", one_in(&g->w, 2) ? "break" : "continue");
    else if (g->function && one_in(&g->w, 3))
        line(g, g->function->result, 1, "if ($c) return $e;");
    else if (g->label_count)
        PLAIN(g, "if ($c && fuel) { fuel--; goto label%u; }", g->label_base + random_below(&g->w, g->label_count));
    else
        write_assignment(g);
}

static void write_if(generator *g) {
    line(g, uint_type, 2, "if ($c) {");
    write_block(g);
    if (one_in(&g->w, 2)) {
        PLAIN(g, "} else {");
        write_block(g);
    }
    PLAIN(g, "}");
}

static void write_switch(generator *g) {
    /* min() hides the range. LLVM would otherwise narrow the selector to three bits, which llvm-spirv refuses. */
    static const char *const selectors[] = {"min((int)($e % 7) - 2, 3)", "min((uchar)($e % 6), (uchar)4)",
                                            "min((long)($e % 7) - 2, 3L)"};
    PLAIN(g, "switch (%s) {", selectors[random_below(&g->w, COUNT(selectors))]);
    for (int value = -1; value < 4; value += 1 + (int)random_below(&g->w, 3)) {
        PLAIN(g, value == 2 ? "default:" : "case %d:", value);
        write_block(g);
        if (!one_in(&g->w, 3)) PLAIN(g, "  break;");
    }
    PLAIN(g, "}");
}

/* Counters live as long as the function, and no loop changes another's, so a jump into a loop still ends. */
static void write_loop(generator *g) {
    unsigned counter = g->loop_depth++;
    unsigned trips = 2 + random_below(&g->w, 4);
    unsigned form = random_below(&g->w, 3);
    if (form == 0) PLAIN(g, "for (i%u = 0; i%u < %u; i%u++) {", counter, counter, trips, counter);
    if (form == 1) PLAIN(g, "for (i%u = $x %% 3; i%u < %u + id %% 2; i%u++) {", counter, counter, trips, counter);
    if (form == 2) PLAIN(g, "i%u = 0; do {", counter);
    write_block(g);
    if (form == 2)
        PLAIN(g, "} while (++i%u < %u && $c);", counter, trips);
    else
        PLAIN(g, "}");
    g->loop_depth--;
}

static void place_label(generator *g) {
    PLAIN(g, "label%u: trace += %uU;", g->label_base + g->labels_placed, 1 + random_below(&g->w, 99));
    g->labels_placed++;
}

static void write_statement(generator *g) {
    /* Those that nest come last. */
    static void (*const forms[])(generator *) = {
        write_assignment, write_assignment,     write_assignment,  write_assignment,  write_assignment,
        write_swap,       write_pointer_change, write_byte_access, write_record_copy, write_call,
        write_jump,       write_jump,           write_if,          write_if,          write_loop,
        write_loop,       write_switch,
    };
    enum { NESTING_FORMS = 5 };
    if (g->labels_placed < g->label_count && one_in(&g->w, 4)) place_label(g);
    bool may_nest = random_below(&g->w, MAX_NESTING) >= g->nesting;
    forms[random_below(&g->w, COUNT(forms) - (may_nest ? 0 : NESTING_FORMS))](g);
}

/* Statements whose gotos stay among themselves. */
static void write_stretch(generator *g, unsigned statements) {
    g->label_count = one_in(&g->w, 2) ? 1 + random_below(&g->w, 3) : 0;
    g->labels_placed = 0;
    while (statements--) write_statement(g);
    while (g->labels_placed < g->label_count) place_label(g);
    g->label_base += g->label_count;
}

/* Work-items trade a value through local memory, in the open or inside a function. */
static void write_exchange(generator *g) {
    const place *target = pick_target(g, &g->shared_type);
    if (one_in(&g->w, 2)) {
        line(g, g->shared_type, 1, "{ $T got = trade%u(shared, $e, $x); %s = got; }", g->seed, target->text);
        return;
    }
    line(g, g->shared_type, 1, "shared[id %% %d] = $e;", GROUP_SIZE);
    PLAIN(g, "barrier(CLK_LOCAL_MEM_FENCE);");
    PLAIN(g, "%s = shared[$x %% %d];", target->text, GROUP_SIZE);
    PLAIN(g, "barrier(CLK_LOCAL_MEM_FENCE);");
}

static void write_barrier_section(generator *g) {
    bool loops = one_in(&g->w, 2);
    if (loops) {
        PLAIN(g, "for (uint turn = 0; turn < 2 + get_group_id(0); turn++) {");
        g->indent++;
        write_stretch(g, 1);
    }
    write_exchange(g);
    if (loops) {
        g->indent--;
        PLAIN(g, "}");
    }
}

/* ---- Types and functions ---- */

static void write_fields(generator *g, const char *prefix, unsigned count, bool is_aligned) {
    for (unsigned i = 0; i < count; i++) {
        field *added = &g->fields[g->field_count];
        *added = (field){.is_aligned = is_aligned};
        added->type = one_in(&g->w, 3) ? (value_type){random_type(&g->w).element, 1} : favoured_type(&g->w);
        if (!is_aligned && added->type.width == 3) added->type.width = 4; /* see write_assignment() */
        added->is_array = one_in(&g->w, 4);
        snprintf(added->path, sizeof added->path, "%sm%u", prefix, g->field_count);
        line(g, added->type, 0, added->is_array ? "  $T m%u[3];" : "  $T m%u;", g->field_count++);
    }
}

static void write_record_type(generator *g) {
    PLAIN(g, "typedef struct {");
    write_fields(g, "", 1 + random_below(&g->w, 2), true);
    if (one_in(&g->w, 2)) {
        bool is_packed = one_in(&g->w, 2);
        PLAIN(g, "  struct %s{", is_packed ? "__attribute__((packed)) " : "");
        write_fields(g, "inner.", 2, !is_packed);
        PLAIN(g, "  } inner;");
        write_fields(g, "", random_below(&g->w, 2), true);
    }
    PLAIN(g, "} record%u;", g->seed);
}

static const char *random_inlining(generator *g) {
    return one_in(&g->w, 2) ? "__attribute__((noinline)) " : "";
}

static void begin_function(generator *g, const helper *function) {
    g->function = function;
    g->w.place_count = g->variable_count = g->pointer_count = g->label_base = 0;
    g->indent = 1;
    add_place(g, uint_type, READ_ONLY, "trace");
    add_place(g, g->table_type, READ_ONLY, "table%u[$x %% 4]", g->seed);
}

static void end_function(generator *g) {
    g->indent = 0;
    PLAIN(g, "}");
}

static void write_record_maker(generator *g) {
    PLAIN(g, "%srecord%u make%u(uint id, uint trace) {", random_inlining(g), g->seed, g->seed);
    begin_function(g, NULL);
    PLAIN(g, "record%u made = {0};", g->seed);
    for (const field *f = g->fields; f < g->fields + g->field_count; f++)
        line(g, f->type, 1, f->is_array ? "made.%s[$x %% 3] = $e;" : "made.%s = $e;", f->path);
    PLAIN(g, "return made;");
    end_function(g);
}

static void write_trade_function(generator *g) {
    line(g, g->shared_type, 0,
         "%s$T trade%u(local $T *shared, $T mine, uint partner) {\n"
         "  shared[get_local_id(0)] = mine;\n"
         "  barrier(CLK_LOCAL_MEM_FENCE);\n"
         "  $T theirs = shared[partner %% %d];\n"
         "  barrier(CLK_LOCAL_MEM_FENCE);\n"
         "  return theirs;\n"
         "}",
         random_inlining(g), g->seed, GROUP_SIZE);
}

/* What every function has beside `record`: a variable of each palette type at least, and pointers to some. */
static void write_variables(generator *g, unsigned count) {
    PLAIN(g, "uint i0 = 0, i1 = 0, i2 = 0, fuel = 6;");
    for (; g->variable_count < count; g->variable_count++) {
        value_type type = g->w.palette[g->variable_count % COUNT(g->w.palette)];
        line(g, type, g->variable_count < COUNT(g->w.palette) ? 0 : 1, "$T v%u = $e;", g->variable_count);
        add_place(g, type, VARIABLE, "v%u", g->variable_count);
    }
    PLAIN(g, "record%u records[2] = {record, record};", g->seed);
    add_record_places(g, "record");
    if (one_in(&g->w, 2)) add_record_places(g, "records[$x % 2]");
    add_place(g, uint_type, READ_ONLY, "i0");

    for (unsigned wanted = 1 + random_below(&g->w, MAX_POINTERS); g->pointer_count < wanted; g->pointer_count++) {
        value_type type = g->pointees[g->pointer_count] = favoured_type(&g->w);
        line(g, type, 0, "$T *p%u = &%s;", g->pointer_count, pick_target(g, &type)->text);
        add_place(g, type, VARIABLE, "(*p%u)", g->pointer_count);
    }
}

static void write_helper(generator *g) {
    helper *function = &g->helpers[g->helper_count];
    function->result = favoured_type(&g->w);
    function->pointee = favoured_type(&g->w);
    function->argument = favoured_type(&g->w);
    PLAIN(g, "%s%s f%u_%u(%s *pointer, %s argument, record%u record, uint id, uint trace) {", random_inlining(g),
          type_name(function->result), g->seed, g->helper_count, type_name(function->pointee),
          type_name(function->argument), g->seed);
    begin_function(g, function);
    add_place(g, function->pointee, VARIABLE, "(*pointer)");
    add_place(g, function->argument, VARIABLE, "argument");
    write_variables(g, COUNT(g->w.palette));
    write_stretch(g, 2);
    line(g, function->result, 2, "return $e;");
    end_function(g);
    g->helper_count++;
}

/* Reads of the input: whole, from behind, and as a vector that is aligned only to its element. */
static void add_input_places(generator *g) {
    for (unsigned slot = 0; slot < COUNT(g->w.palette); slot++) {
        value_type type = g->w.palette[slot];
        unsigned offset = slot * 2 * SLOT_BYTES;
        /* Few random bit patterns are floats of a size that survives addition. */
        bool scales = is_float(type) && !one_in(&g->w, 4);
        value_type stored = scales ? (value_type){SHORT, type.width} : type;
        const char *opening = scales ? "($E)0.37 * convert_$T(" : is_float(type) ? "tame(" : "(";
        const char *element = type_name((value_type){stored.element, 1});
        if (type.width > 1 && one_in(&g->w, 2))
            line(g, type, 0, "$T in%u = %svload$W(0, (global const %s *)(input + %u) + 1));", slot, opening, element,
                 offset);
        else
            line(g, type, 0, "$T in%u = %s((global const %s *)(input + %u))[-(int)($x %% 2)]);", slot, opening,
                 type_name(stored), offset + SLOT_BYTES);
        add_place(g, type, READ_ONLY, "in%u", slot);
        add_place(g, type, READ_ONLY, "in%u", slot); /* twice as likely as the others */
    }
}

static void write_output(generator *g, unsigned slot, value_type type, const char *value) {
    if (slot >= OUTPUT_SLOTS) errx(EXIT_FAILURE, "kernel %u has too many results", g->seed);
    const char *filter = is_float(type) ? "tame" : "";
    if (type.width == 1 || (type.width != 3 && one_in(&g->w, 2)))
        line(g, type, 0, "*(global $T *)(output + %u) = %s(%s);", slot * SLOT_BYTES, filter, value);
    else
        line(g, type, 0, "vstore$W(%s(%s), 0, (global $E *)(output + %u));", filter, value, slot * SLOT_BYTES);
}

/* It uses no random number, so the rest of the kernel is the same without it. */
static void write_plant(generator *g, unsigned stretch) {
    if (g->planted && g->planted->stretch == stretch)
        fprintf(g->w.out, "  if (id == item) %s\n", g->planted->statement);
}

static void write_kernel_body(generator *g) {
    PLAIN(g, "kernel void k%u(global const uchar *input, global uchar *output%s) {", g->seed,
          g->planted ? ", uint item, long distance" : "");
    begin_function(g, NULL);
    line(g, g->shared_type, 0, "local $T shared[%d];", GROUP_SIZE);
    PLAIN(g, "uint id = get_global_id(0);");
    PLAIN(g, "input += id * %d;", INPUT_SLOTS * SLOT_BYTES);
    PLAIN(g, "output += id * %d;", OUTPUT_SLOTS * SLOT_BYTES);
    PLAIN(g, "uint trace = id + *(global const uint *)input;");
    add_input_places(g);
    PLAIN(g, "record%u record = make%u(id, trace);", g->seed, g->seed);
    write_variables(g, COUNT(g->w.palette) + random_below(&g->w, 4));

    value_type array_type = favoured_type(&g->w);
    line(g, array_type, 0, "$T array[%d] = {$e, $k};", ARRAY_LENGTH);
    add_place(g, array_type, VARIABLE, "array[$x %% %d]", ARRAY_LENGTH);

    write_plant(g, 0);
    write_stretch(g, 3 + random_below(&g->w, 3));
    write_plant(g, 1);
    if (one_in(&g->w, 3)) write_barrier_section(g);
    write_stretch(g, 2);
    write_plant(g, 2);

    unsigned slot = 0;
    write_output(g, slot++, uint_type, "trace");
    for (unsigned i = 0; i < g->w.place_count; i++)
        if (g->w.places[i].is_writable) write_output(g, slot++, g->w.places[i].type, g->w.places[i].text);
    end_function(g);
}

static writer seeded_writer(uint32_t seed, FILE *out) {
    /* Neighbouring seeds have to start far apart. */
    uint64_t state = (seed + 1ULL) * 0x9e3779b97f4a7c15U;
    return (writer){.out = out, .random = (state ^ state >> 29) * 0xbf58476d1ce4e5b9U};
}

plant generate_plant(uint32_t seed) {
    static const plant kinds[] = {
        {.argument = 0, .length = 1, .statement = "trace += input[distance];"},
        {.argument = 0, .length = 4, .statement = "trace += *(global const uint *)((size_t)input + distance);"},
        {.argument = 0, .length = 12, .statement = "trace += vload3(0, (global const uint *)(input + distance)).z;"},
        {.argument = 0, .length = 1, .statement = "trace += (distance % 2 ? output : input)[distance];"},
        {.argument = 1, .length = 1, .statement = "{ holder from = {1, output}; trace += held(&from, distance); }"},
        {.argument = 1, .length = 2, .writes = true, .statement = "*(global ushort *)moved(output, distance) = trace;"},
        {.argument = 1, .length = 16, .writes = true, .statement = "*(global uint4 *)(output + distance) = trace;"},
        {.argument = 1,
         .length = 4,
         .writes = true,
         .statement = "trace += atomic_inc((global uint *)(output + distance));"},
    };
    enum { STEP = 16 };
    writer w = seeded_writer(seed ^ 0x80000000U, NULL);
    plant chosen = kinds[seed % COUNT(kinds)];
    int64_t size = chosen.argument ? OUTPUT_BYTES : INPUT_BYTES;
    int64_t excess = one_in(&w, 2) ? 0 : (int64_t)STEP * random_below(&w, 1U << random_below(&w, 28));
    chosen.offset = one_in(&w, 2) ? size + excess : -STEP - excess;
    chosen.item = random_below(&w, WORK_ITEMS);
    chosen.distance = chosen.offset - chosen.item * (size / WORK_ITEMS);
    chosen.stretch = random_below(&w, 3);
    return chosen;
}

static void write_kernel(uint32_t seed, bool plants, FILE *out) {
    plant planted = generate_plant(seed);
    generator g = {.w = seeded_writer(seed, out), .seed = seed, .planted = plants ? &planted : NULL};
    for (unsigned i = 0; i < COUNT(g.w.palette); i++) g.w.palette[i] = random_type(&g.w);
    g.shared_type = favoured_type(&g.w);
    g.table_type = favoured_type(&g.w);

    line(&g, g.table_type, 0, "\nconstant $T table%u[4] = {$k, $k, $k, $k};", seed);
    write_record_type(&g);
    write_record_maker(&g);
    write_trade_function(&g);
    for (unsigned left = random_below(&g.w, MAX_HELPERS + 1); left; left--) write_helper(&g);
    write_kernel_body(&g);
}

char *generate_program(const uint32_t *seeds, unsigned count, bool plants) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) err(EXIT_FAILURE, "generating kernels");
    fputs(prelude, out);
    if (plants) fputs(prelude_for_plants, out);
    for (unsigned i = 0; i < count; i++) write_kernel(seeds[i], plants, out);
    if (fclose(out) != 0) err(EXIT_FAILURE, "generating kernels");
    return text;
}

void generate_input(uint32_t seed, unsigned char input[INPUT_BYTES]) {
    writer w = seeded_writer(~seed, NULL);
    for (unsigned i = 0; i < INPUT_BYTES; i++) input[i] = (unsigned char)random_below(&w, 256);
    for (unsigned left = INPUT_BYTES / 16; left; left--) {
        unsigned size = 1U << random_below(&w, 4);
        unsigned char *value = input + (size_t)size * random_below(&w, INPUT_BYTES / size);
        memset(value, one_in(&w, 2) ? 0 : 0xff, size);
        if (one_in(&w, 2)) value[size - 1] ^= 0x80;
    }
}
