/* Function pointers, which few drivers have. A function's address is a number made from its name, so it is the same in
 * every build and every file. A call through a pointer becomes a call of a dispatcher: a switch over the functions of
 * that type whose address is taken anywhere in the linked program.
 *
 * A later link may add to those. So a file that stays linkable has its dispatchers as imports, and exports a wrapper
 * for each function whose address it takes. */
#include "spirv/ir/builder.h"
#include "spirv/ir/clone.h"
#include "spirv/read/reader.h"

#include <inttypes.h>
#include <string.h>

#define DISPATCHER_NAME "ambi.indirect_call"
#define WRAPPER_PREFIX "ambi.address_of."

/* ---- Addresses ---- */

/* It has 32 bits, which survive a cast to any address space. C++ wants the lowest clear. */
static uint32_t number_for(const char *key) {
    return ((uint32_t)ir_hash(key, strlen(key)) | 4) & ~UINT32_C(3);
}

/* Gives false if the function is there already. */
static bool add_target(reader *in, const char *key, definition *function) {
    ir_arena *arena = &in->module->arena;
    void **slot = ir_table_slot(arena, &in->reading->targets_by_key, key, strlen(key));
    if (*slot) return false;
    *slot = function;
    IR_PUSH(arena, in->reading->targets, ((ir_call_target){number_for(key), function}));
    return true;
}

static void export_wrapper(ir_function *inner, const char *key) {
    ir_module *module = inner->module;
    ir_function *wrapper = ir_wrap_function(inner);
    wrapper->name = ir_format(&module->arena, WRAPPER_PREFIX "%s", key);
    wrapper->linkage = IR_LINK_ONCE;
    IR_PUSH(&module->arena, module->exports, wrapper);
}

void read_wrapped_target(reader *in, definition *declared) {
    const char *name = declared->about->link_name;
    if (declared->about->function && name && read_after_prefix(name, WRAPPER_PREFIX))
        add_target(in, name + strlen(WRAPPER_PREFIX), declared);
}

ir_value *read_function_address(reader *in, cursor *at, const ir_type *type) {
    ir_module *module = in->module;
    definition *function = read_id(in, at);
    if (!function->about->function || type->kind != IR_POINTER)
        read_fail(in, at, "needs a function and a pointer type");
    if (!in->hash) in->hash = ir_hash(in->binary.words, in->binary.count * sizeof *in->binary.words);
    const char *key = function->about->symbol ? function->about->link_name
                                              : ir_format(&module->arena, "%" PRIx64 ".%" PRIu32, in->hash, at->at[-1]);

    /* A table of virtual functions has one of these where there is nothing to call. */
    bool is_gap = strcmp(key, "__cxa_pure_virtual") == 0 || strcmp(key, "__cxa_deleted_virtual") == 0;
    if (!is_gap && add_target(in, key, function) && module->stays_linkable)
        export_wrapper(read_linked_function(function)->about->function, key);

    ir_value *address = ir_new_value(module, IR_OP_ADDRESS, type, 0, NULL);
    address->flags = IR_HAS_ADDRESS;
    address->literal = number_for(key);
    return address;
}

/* ---- Calls ---- */

static bool are_alike(const ir_type *a, const ir_type *b) {
    if (a->kind != IR_POINTER || b->kind != IR_POINTER) return a == b;
    if (a->storage == b->storage) return true;
    return (a->storage == SpvStorageClassGeneric || b->storage == SpvStorageClassGeneric) &&
           a->storage != SpvStorageClassUniformConstant && b->storage != SpvStorageClassUniformConstant;
}

/* A dispatcher's first parameter is the pointer. */
static bool can_dispatch_to(const ir_function *dispatcher, const ir_function *target) {
    bool fits = target->parameters.count + 1 == dispatcher->parameters.count;
    for (uint32_t i = 0; fits && i < target->parameters.count; i++)
        fits = are_alike(target->parameters.items[i]->type, dispatcher->parameters.items[i + 1]->type);
    return fits && are_alike(target->result, dispatcher->result);
}

static void build_dispatch(reader *in, ir_function *dispatcher) {
    ir_module *module = in->module;
    ir_builder entry = ir_at_end(ir_add_block(dispatcher)), unknown = ir_at_end(ir_add_block(dispatcher));
    ir_build_kernel_fault(&unknown, SPIRV_BAD_CALL, "");
    ir_build(&unknown, SpvOpUnreachable, NULL, 0, NULL);

    IR_LIST(uint64_t) cases = {0};
    ir_table seen = {0};
    for (uint32_t i = 0; i < in->reading->targets.count; i++) {
        ir_call_target target = in->reading->targets.items[i];
        definition *function = read_linked_function(target.function);
        if (!can_dispatch_to(dispatcher, function->about->function)) continue;
        void **earlier = ir_table_slot(&module->arena, &seen, &target.number, sizeof target.number);
        if (*earlier) {
            ir_refuse(dispatcher, "calls through a pointer, and two functions' names give one address; rename one");
            continue;
        }
        *earlier = function;
        read_want_function(function);
        if (read_is_unresolved(function)) in->reading->unresolved = function->about->link_name;
        ir_builder taken = ir_at_end(ir_add_block(dispatcher));
        ir_build_return(&taken, ir_build_call(&taken, function->about->function, dispatcher->parameters.items + 1));
        IR_PUSH(&module->arena, cases, target.number);
    }
    ir_value *address = IR_BUILD(&entry, SpvOpConvertPtrToU, ir_size_type(module), dispatcher->parameters.items[0]);
    ir_build_switch(&entry, ir_build_resize(&entry, ir_int_type(module, 32), address, false), cases.count + 1,
                    dispatcher->blocks.items + 1, cases.items ? cases.items : IR_NEW(&module->arena, uint64_t, 1));
}

/* Producers guess what a pointer points to, so that is no part of a function's type here. */
static const ir_type *without_pointee(ir_module *module, const ir_type *type) {
    return type->kind == IR_POINTER ? ir_byte_pointer_type(module, type->storage) : type;
}

void read_indirect_call(reader *in, const cursor *at, ir_value *call) {
    ir_module *module = in->module;
    if (!call->operand_count || call->operands[0]->type->kind != IR_POINTER) read_fail(in, at, "needs a pointer");
    ir_type wanted = {
        .kind = IR_FUNCTION, .element = without_pointee(module, call->type), .length = call->operand_count};
    wanted.members = IR_NEW(&module->arena, const ir_type *, call->operand_count);
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (call->operands[i]->type->kind == IR_VOID) read_fail(in, at, "has an argument of type void");
        wanted.members[i] = without_pointee(module, call->operands[i]->type);
    }
    wanted.members[0] = ir_byte_pointer_type(module, SpvStorageClassCrossWorkgroup);
    const ir_type *type = ir_intern_type(module, wanted);

    ir_builder builder = ir_before(call);
    ir_value *address = IR_BUILD(&builder, SpvOpConvertPtrToU, ir_size_type(module), call->operands[0]);
    call->operands[0] = IR_BUILD(&builder, SpvOpConvertUToPtr, type->members[0], address);
    void **slot = ir_table_slot(&module->arena, &in->reading->dispatchers, &type->id, sizeof type->id);
    if (!*slot) {
        ir_function *dispatcher = *slot = ir_new_function(module, type->element);
        dispatcher->name = ir_format(&module->arena, DISPATCHER_NAME ".%" PRIu32, type->id);
        dispatcher->is_dispatcher = true;
        for (uint32_t i = 0; i < type->length; i++) ir_add_parameter(dispatcher, type->members[i]);
        if (!module->stays_linkable) build_dispatch(in, dispatcher);
    }
    call->callee = *slot;
}

bool read_is_dispatcher(const definition *callee) {
    return callee->about->lacks_body && read_after_prefix(callee->about->link_name, DISPATCHER_NAME);
}
