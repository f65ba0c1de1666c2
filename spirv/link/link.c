/* Decides which definition each name stands for, and which kernels the program has. A clash inside one binary is never
 * an error, since that binary loads on its own. */
#include "spirv/link/link.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ir_module *module;
    ir_reading *reading;
    ir_table definitions;  /* ir_symbol, by name */
    ir_table kernel_homes; /* ir_binary, by a kernel's name */
} linker;

/* ---- Symbols ---- */

static void **definition_of(linker *self, const char *name) {
    return ir_table_slot(&self->module->arena, &self->definitions, name, strlen(name));
}

/* Producers export their own lists and helpers from every file. Constructors are named after source files, whose names
 * need not differ. */
static bool is_private(const char *name) {
    return !*name || strncmp(name, "llvm.", strlen("llvm.")) == 0 ||
           strncmp(name, "spirv.llvm_", strlen("spirv.llvm_")) == 0 || ir_is_constructor_name(name);
}

static _Noreturn void fail_twice(const linker *self, const char *what, const char *name, const ir_binary *first,
                                 const ir_binary *second) {
    ir_fail(&self->module->arena, SPIRV_INVALID, "cannot link: %s'%.200s' is defined twice, in %s and in %s", what,
            name, first->name, second->name);
}

/* The first definition of a name counts, but an export goes before those that are link-once. */
static void define(linker *self, ir_symbol *symbol) {
    if (symbol->linkage == IR_IMPORTED || is_private(symbol->name)) return;
    void **slot = definition_of(self, symbol->name);
    const ir_symbol *earlier = *slot;
    if (!earlier || (earlier->linkage == IR_LINK_ONCE && symbol->linkage == IR_EXPORTED))
        *slot = symbol;
    else if (symbol->linkage == IR_EXPORTED && earlier->binary != symbol->binary)
        fail_twice(self, "", symbol->name, earlier->binary, symbol->binary);
}

/* A function that has a body keeps it, as C's `inline` may have another in each file. Variables become one. */
static void resolve(linker *self, ir_symbol *symbol) {
    const ir_symbol *definition = *definition_of(self, symbol->name);
    bool gives_way = symbol->linkage == IR_IMPORTED || (symbol->linkage == IR_LINK_ONCE && !symbol->function);
    if (!definition || definition == symbol || !gives_way) return;
    const char *mismatch = link_find_mismatch(&self->module->arena, symbol, definition);
    if (!mismatch)
        symbol->target = definition;
    else if (symbol->binary != definition->binary)
        ir_fail(&self->module->arena, SPIRV_INVALID, "cannot link: %s and %s give '%.200s' different types: %s",
                symbol->binary->name, definition->binary->name, symbol->name, mismatch);
}

/* Leaves in the IR what a later link needs to know. */
static void keep_linkage(linker *self, const ir_symbol *symbol) {
    ir_module *module = self->module;
    bool is_export = *definition_of(self, symbol->name) == symbol;
    if (!is_export && (symbol->linkage != IR_IMPORTED || symbol->target)) return;
    if (symbol->function) {
        symbol->function->linkage = symbol->linkage;
        if (is_export) IR_PUSH(&module->arena, module->exports, symbol->function);
    } else if (!symbol->is_refused) {
        symbol->variable->literal = symbol->linkage;
        if (is_export) IR_PUSH(&module->arena, module->public_values, symbol->variable);
    }
}

/* ---- Kernels ---- */

/* clang's own backend gives a kernel no linkage, but its symbol tells: only a template's has the result's type, v for
 * void, between the E that ends its name and its parameters. L and _GLOBAL__N mark what is private to a file. */
static bool names_shared_template(const char *symbol) {
    const char *result = strstr(symbol, "Ev");
    return strncmp(symbol, "_Z", 2) == 0 && symbol[2] != 'L' && !strstr(symbol, "_GLOBAL__N") && result && result[2];
}

/* A template's kernel is in every file that uses it, and only the first is kept. */
static void drop_repeated_kernels(linker *self, const ir_binary *binary, uint32_t first) {
    ir_module *module = self->module;
    uint32_t count = first;
    for (uint32_t i = first; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        void **home = ir_table_slot(&module->arena, &self->kernel_homes, kernel->name, strlen(kernel->name));
        if (!*home || kernel->is_constructor) *home = (void *)binary;
        const ir_symbol *symbol = *definition_of(self, kernel->name);
        if (*home == binary)
            module->kernels.items[count++] = kernel;
        else if (symbol ? symbol->linkage != IR_LINK_ONCE : !names_shared_template(kernel->name))
            fail_twice(self, "the kernel ", kernel->name, *home, binary);
    }
    module->kernels.count = count;
}

typedef struct {
    ir_kernel *kernel;
    uint64_t priority;
    uint32_t place;
} constructor;

static int compare_constructors(const void *left, const void *right) {
    const constructor *a = left, *b = right;
    if (a->priority != b->priority) return a->priority < b->priority ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* They run in the order of the list: by priority, and then as the binaries were given. */
static void sort_constructors(ir_module *module, uint32_t first) {
    ir_kernel **kernels = module->kernels.items;
    IR_LIST(constructor) found = {0};
    for (uint32_t i = first; i < module->kernels.count; i++) {
        if (kernels[i]->is_constructor)
            IR_PUSH(&module->arena, found, ((constructor){kernels[i], ir_constructor_priority(kernels[i]->name), i}));
    }
    if (found.count) qsort(found.items, found.count, sizeof *found.items, compare_constructors);
    for (uint32_t i = first, next = 0; next < found.count; i++) {
        if (kernels[i]->is_constructor) kernels[i] = found.items[next++].kernel;
    }
}

/* Gives the functions of the kernels that are to be read, and refuses the other kernels. */
static ir_functions choose_kernel(ir_module *module, uint32_t first, uint32_t chosen) {
    ir_functions functions = {0};
    for (uint32_t i = first; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->is_constructor || i - first == chosen)
            IR_PUSH(&module->arena, functions, kernel->function);
        else
            kernel->refusal = IR_NOT_ASKED_FOR;
    }
    return functions;
}

void ir_link(ir_module *module, const ir_binary *binaries, size_t count, ir_reading *reading,
             const uint32_t *only_kernel) {
    linker self = {.module = module, .reading = reading};
    uint32_t first_kernel = module->kernels.count, first_function = module->functions.count;
    ir_reader **readers = IR_NEW(&module->arena, ir_reader *, count);
    for (size_t i = 0; i < count; i++) readers[i] = ir_read_symbols(module, &binaries[i], reading);
    ir_functions all = {0};
    for (uint32_t i = first_function; i < module->functions.count; i++)
        IR_PUSH(&module->arena, all, module->functions.items[i]);

    for (uint32_t i = 0; i < reading->symbols.count; i++) define(&self, reading->symbols.items[i]);
    for (uint32_t i = 0; i < reading->symbols.count; i++) resolve(&self, reading->symbols.items[i]);

    for (size_t i = 0; i < count; i++) {
        uint32_t first = module->kernels.count;
        ir_read_kernels(readers[i]);
        drop_repeated_kernels(&self, &binaries[i], first);
    }
    sort_constructors(module, first_kernel);
    for (uint32_t i = 0; module->stays_linkable && i < reading->symbols.count; i++)
        keep_linkage(&self, reading->symbols.items[i]);

    ir_read_bodies(reading, only_kernel ? choose_kernel(module, first_kernel, *only_kernel) : all);
}
