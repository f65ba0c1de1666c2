/* Replaces loads from a flat kernel's structs, arrays and vectors by the values that were stored there. Unoptimised
 * code keeps those in memory and copies them for each call, which hides the indices, bounds and pointers in them.
 * ir_promote_variables() cannot do this, as it takes only variables that are accessed whole. */
#include "spirv/fusion/summary.h"
#include "spirv/pipeline.h"

enum { MAX_DEPTH = 8 }; /* of copies of copies, and of operations on vectors */

typedef struct {
    ir_value *base;
    int64_t offset;
    uint64_t size;
} place;

typedef struct {
    ir_value *instruction;
    place target;
} write;

/* The `scratch` of a variable or of a struct that is passed by value. */
typedef struct {
    IR_LIST(write) writes; /* in the order of the code */
    bool is_read;
    bool escapes; /* it may be reached in some other way than at a constant offset */
} storage;

typedef struct {
    ir_function *function;
    uint32_t tracked; /* the mark of values with a `storage`; instructions get later marks, in their order */
    bool has_changed;
} forwarder;

static place place_at(ir_value *pointer, uint64_t size) {
    place found = {.size = size};
    found.base = ir_base_pointer(ir_current(pointer), &found.offset);
    return found;
}

static storage *storage_of(const forwarder *self, const ir_value *base) {
    return base->mark == self->tracked ? base->scratch : NULL;
}

/* ---- What is done to each variable ---- */

/* The bytes that a plain access moves through its operand, or 0 for any other use. */
static uint64_t bytes_moved(const ir_value *access, uint32_t operand) {
    if (access->flags & IR_VOLATILE) return 0;
    switch (access->op) {
    case SpvOpLoad:
    case SpvOpStore: return operand == 0 ? access->operands[0]->type->element->size : 0;
    case SpvOpCopyMemory: return access->operands[0]->type->element->size;
    case SpvOpCopyMemorySized: return access->operands[2]->op == SpvOpConstant ? access->operands[2]->literal : 0;
    default: return 0;
    }
}

static void note_use(forwarder *self, ir_value *user, uint32_t operand) {
    place used = place_at(user->operands[operand], bytes_moved(user, operand));
    storage *held = storage_of(self, used.base);
    if (!held || (user->type->kind == IR_POINTER && place_at(user, 0).base == used.base)) return;
    uint64_t room = used.base->type->element->size;
    if (!used.size || used.size > room || (uint64_t)used.offset > room - used.size)
        held->escapes = true;
    else if (operand == 0 && user->op != SpvOpLoad)
        IR_PUSH(&self->function->module->arena, held->writes, ((write){user, used}));
    else
        held->is_read = true;
}

static void track(forwarder *self, ir_value *base) {
    base->mark = self->tracked;
    base->scratch = IR_NEW(&self->function->module->arena, storage, 1);
}

static void find_uses(forwarder *self) {
    ir_function *function = self->function;
    self->tracked = ir_new_mark(function->module);
    for (uint32_t i = 0; i < function->variables.count; i++) track(self, function->variables.items[i]);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (function->parameters.items[i]->flags & IR_BY_VALUE) track(self, function->parameters.items[i]);
    }
    IR_FOR_INSTRUCTIONS (instruction, function) {
        instruction->mark = ir_new_mark(function->module);
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (instruction->operands[i]->type->kind == IR_POINTER) note_use(self, instruction, i);
        }
    }
}

/* ---- What a place holds ---- */

/* The index of the part that holds an offset, or the count of parts. */
static uint64_t find_part(const ir_type *whole, uint64_t offset) {
    if (whole->kind != IR_STRUCT) return whole->element->size ? offset / whole->element->size : whole->length;
    uint64_t index = 0;
    while (index < whole->length && offset - whole->offsets[index] >= whole->members[index]->size) index++;
    return index;
}

/* NULL unless a part of that type starts there. A pointer may have another pointee. */
static ir_value *build_part_at(ir_builder *builder, ir_value *whole, uint64_t offset, const ir_type *type) {
    while (whole->type != type && ir_is_composite(whole->type)) {
        uint64_t index = find_part(whole->type, offset);
        if (index >= whole->type->length) return NULL;
        offset -= ir_part_offset(whole->type, index);
        whole = ir_build_extract(builder, whole, index);
    }
    bool fits = whole->type == type || (type->kind == IR_POINTER && ir_points_to(whole->type, type->storage));
    return fits && offset == 0 ? ir_build_bitcast(builder, type, whole) : NULL;
}

static ir_value *build_load_from(ir_builder *builder, place source, const ir_type *type) {
    ir_value *offset = ir_constant(builder->module, ir_size_type(builder->module), (uint64_t)source.offset);
    ir_value *load = ir_build_load(builder, ir_build_offset(builder, type, source.base, offset));
    uint64_t promises = (uint64_t)source.offset | type->alignment | source.base->type->element->alignment;
    load->alignment = (uint32_t)(promises & (0 - promises));
    return load;
}

static bool overlap(place a, place b) {
    return a.offset < b.offset + (int64_t)b.size && b.offset < a.offset + (int64_t)a.size;
}

/* Whether code after the reader can come back to it without passing the writer, which dominates it. */
static bool loop_starts_between(const ir_block *writer, const ir_block *reader) {
    for (uint32_t b = writer->index + 1; b <= reader->index; b++) {
        const ir_block *block = reader->function->blocks.items[b];
        if (block->predecessors.items[block->predecessors.count - 1]->index >= reader->index) return true;
    }
    return false;
}

/* Finds the last write to the place before `reader`; false if that depends on the path taken. `latest` is NULL if
 * nothing ever writes there. */
static bool find_latest_write(const storage *held, place source, const ir_value *reader, const write **latest) {
    *latest = NULL;
    for (uint32_t i = 0; i < held->writes.count; i++) {
        const write *each = &held->writes.items[i];
        if (!overlap(each->target, source)) continue;
        if (each->instruction->mark >= reader->mark)
            return *latest && !loop_starts_between((*latest)->instruction->block, reader->block);
        if (!ir_dominates(each->instruction->block, reader->block)) return false;
        *latest = each;
    }
    return true;
}

static bool is_all_zeros(const ir_value *constant) {
    if (constant->op != SpvOpConstantComposite) return ir_is_zero(constant);
    for (uint32_t i = 0; i < constant->operand_count; i++) {
        if (!ir_is_zero(constant->operands[i])) return false;
    }
    return true;
}

/* Variables get their first values as copies of constants, and their zeros from an array of bytes. */
static ir_value *build_integer_in_constant(ir_builder *builder, place source, const ir_type *type) {
    const ir_value *global = source.base;
    if (type->kind != IR_INT || !ir_points_to(global->type, SpvStorageClassUniformConstant)) return NULL;
    if (!global->operand_count || !ir_is_constant(global->operands[0])) return NULL;
    ir_value *whole = global->operands[0];
    if (source.offset < 0 || (uint64_t)source.offset + source.size > whole->type->size) return NULL;
    if (whole->type->holds_pointer || (whole->flags & IR_HAS_ADDRESS)) return NULL;
    return is_all_zeros(whole) ? ir_null(builder->module, type)
                               : build_part_at(builder, whole, (uint64_t)source.offset, type);
}

/* What the place holds when `reader` runs, or NULL. */
static ir_value *build_contents(const forwarder *self, ir_builder *builder, const ir_value *reader, place source,
                                const ir_type *type, uint32_t depth) {
    if (source.base->flags & IR_GLOBAL) return build_integer_in_constant(builder, source, type);
    const storage *held = storage_of(self, source.base);
    const write *latest;
    if (!held || held->escapes || depth > MAX_DEPTH || !find_latest_write(held, source, reader, &latest)) return NULL;
    if (!latest) return depth > 0 && (source.base->flags & IR_BY_VALUE) ? build_load_from(builder, source, type) : NULL;

    int64_t within = source.offset - latest->target.offset;
    if (within < 0 || (uint64_t)within + source.size > latest->target.size) return NULL;
    ir_value *from = ir_current(latest->instruction->operands[1]);
    if (latest->instruction->op == SpvOpStore) return build_part_at(builder, from, (uint64_t)within, type);
    place copied = place_at(from, source.size);
    copied.offset += within;
    return build_contents(self, builder, latest->instruction, copied, type, depth + 1);
}

/* ---- Parts of values ---- */

static bool works_on_each_integer(const ir_value *vector) {
    switch (vector->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical:
    case SpvOpUConvert:
    case SpvOpSConvert: return true;
    default: return false;
    }
}

/* Whether splitting an operation on vectors would reach the scalars that they were built from. Otherwise it would only
 * make more instructions. */
static bool is_made_of_parts(const ir_value *vector, uint32_t depth) {
    if (vector->op == SpvOpCompositeInsert || vector->op == SpvOpCompositeConstruct) return true;
    if (depth > MAX_DEPTH || (vector->op != SpvOpVectorShuffle && !works_on_each_integer(vector))) return false;
    for (uint32_t i = 0; i < vector->operand_count; i++) {
        if (is_made_of_parts(vector->operands[i], depth + 1)) return true;
    }
    return false;
}

static ir_value *build_part(const forwarder *self, ir_builder *builder, ir_value *whole, uint64_t index,
                            uint32_t depth);

/* The part in terms of what the whole was made from, or NULL. */
static ir_value *find_source_of_part(const forwarder *self, ir_builder *builder, ir_value *whole, uint64_t index,
                                     uint32_t depth) {
    while (whole->op == SpvOpCompositeInsert && whole->indices[0] != index) {
        whole = whole->operands[1];
        if (whole->op != SpvOpCompositeInsert) return build_part(self, builder, whole, index, depth);
    }
    const ir_type *type = ir_part_type(whole->type, index);
    if (whole->op == SpvOpCompositeInsert) return whole->index_count == 1 ? whole->operands[0] : NULL;
    if (whole->op == SpvOpLoad) {
        place source = place_at(whole->operands[0], type->size);
        source.offset += (int64_t)ir_part_offset(whole->type, index);
        return whole->mark > self->tracked && !(whole->flags & IR_VOLATILE)
                   ? build_contents(self, builder, whole, source, type, 1)
                   : NULL;
    }
    if (whole->op == SpvOpVectorShuffle && whole->indices[index] != UINT32_MAX) {
        uint64_t chosen = whole->indices[index], first_length = whole->operands[0]->type->length;
        bool is_second = chosen >= first_length;
        return build_part(self, builder, whole->operands[is_second], is_second ? chosen - first_length : chosen, depth);
    }
    if (!works_on_each_integer(whole) || !is_made_of_parts(whole, depth)) return NULL;
    ir_value *part = ir_copy_value(builder->module, whole);
    part->type = type;
    for (uint32_t i = 0; i < part->operand_count; i++)
        part->operands[i] = build_part(self, builder, whole->operands[i], index, depth);
    ir_insert(part, builder->block, builder->before);
    return part;
}

static ir_value *build_part(const forwarder *self, ir_builder *builder, ir_value *whole, uint64_t index,
                            uint32_t depth) {
    ir_value *found = depth < MAX_DEPTH ? find_source_of_part(self, builder, whole, index, depth + 1) : NULL;
    return found ? found : ir_build_extract(builder, whole, index);
}

/* ---- The rewrite ---- */

/* A helper function reaches a variable through a cast, which keeps it from becoming a value. */
static bool skip_casts(const forwarder *self, ir_value *access) {
    place target = place_at(access->operands[0], 0);
    if (target.base == access->operands[0] || target.offset || !storage_of(self, target.base)) return false;
    if (target.base->type->element != access->operands[0]->type->element) return false;
    access->operands[0] = target.base;
    return true;
}

static ir_value *forward(ir_builder *builder, ir_value *instruction, void *context) {
    forwarder *self = context;
    ir_op op = instruction->op;
    const ir_type *type = instruction->type;
    ir_value *found = NULL;
    if (op == SpvOpLoad || op == SpvOpStore) self->has_changed |= skip_casts(self, instruction);
    if (op == SpvOpLoad && !(instruction->flags & IR_VOLATILE))
        found = build_contents(self, builder, instruction, place_at(instruction->operands[0], type->size), type, 0);
    if (op == SpvOpCompositeExtract && instruction->index_count == 1 && type->kind != IR_FLOAT)
        found = find_source_of_part(self, builder, instruction->operands[0], instruction->indices[0], 0);
    self->has_changed |= found != NULL;
    return found;
}

static void drop_unread_writes(forwarder *self) {
    for (uint32_t v = 0; v < self->function->variables.count; v++) {
        const storage *held = self->function->variables.items[v]->scratch;
        for (uint32_t i = 0; !held->is_read && !held->escapes && i < held->writes.count; i++) {
            ir_remove(held->writes.items[i].instruction);
            self->has_changed = true;
        }
    }
}

bool fusion_forward_values(ir_function *flat) {
    forwarder self = {.function = flat};
    find_uses(&self);
    ir_rewrite_function(flat, forward, &self);
    drop_unread_writes(&self);
    return self.has_changed;
}
