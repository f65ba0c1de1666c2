/* Lists a flat kernel's accesses to buffers: the argument that each goes through, its offset, and its guards. */
#include "spirv/analysis/analysis.h"
#include "spirv/fusion/formulas.h"

typedef struct {
    IR_LIST(buffer_access) accesses;
    ir_values instructions; /* the instruction of each access */
    uint32_t repeats;       /* how many accesses repeat an instruction, for a later iteration */
} access_list;

value_facts *facts_of(analyzer *self, ir_value *value) {
    if (value->mark == self->mark) return value->scratch;
    value_facts *known = value->scratch = IR_NEW(&self->function->module->arena, value_facts, 1);
    value->mark = self->mark;
    known->origin = value->op == SpvOpVariable                ? ORIGIN_OWN_MEMORY
                    : value->block || value->op == SpvOpUndef ? ORIGIN_NONE_YET
                                                              : ORIGIN_UNKNOWN;
    return known;
}

/* ---- Origins ---- */

static int64_t derive_origin(analyzer *self, const ir_value *pointer) {
    ir_op op = pointer->op;
    if (op != SpvOpPhi && op != SpvOpSelect && !ir_op_is_access_chain(op) && !ir_op_is_pointer_cast(op))
        return ORIGIN_UNKNOWN;
    int64_t origin = ORIGIN_NONE_YET;
    bool has_source = false;
    for (uint32_t i = 0; i < pointer->operand_count; i++) {
        if (pointer->operands[i]->type->kind != IR_POINTER) continue;
        int64_t other = facts_of(self, pointer->operands[i])->origin;
        if (other != ORIGIN_NONE_YET) origin = origin == ORIGIN_NONE_YET || origin == other ? other : ORIGIN_UNKNOWN;
        has_source = true;
    }
    return has_source ? origin : ORIGIN_UNKNOWN;
}

static void find_origins(analyzer *self) {
    const ir_values *parameters = &self->function->parameters;
    for (uint32_t i = 0; i < parameters->count; i++) facts_of(self, parameters->items[i])->origin = i;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        IR_FOR_INSTRUCTIONS (instruction, self->function) {
            if (instruction->type->kind != IR_POINTER) continue;
            int64_t origin = derive_origin(self, instruction);
            has_changed |= origin != facts_of(self, instruction)->origin;
            facts_of(self, instruction)->origin = origin;
        }
    }
}

static bool writes_through(const ir_value *instruction, uint32_t operand) {
    bool is_copy = instruction->op == SpvOpCopyMemory || instruction->op == SpvOpCopyMemorySized;
    return ir_op_has(instruction->op, IR_OP_WRITES) && !(is_copy && operand == 1);
}

static void find_overwritten_structs(analyzer *self) {
    IR_FOR_INSTRUCTIONS (instruction, self->function) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (instruction->operands[i]->type->kind != IR_POINTER || !writes_through(instruction, i)) continue;
            int64_t origin = facts_of(self, instruction->operands[i])->origin;
            for (uint32_t argument = 0; argument < self->function->parameters.count; argument++)
                self->is_overwritten[argument] |= origin == argument || origin == ORIGIN_UNKNOWN;
        }
    }
}

/* ---- Accesses ---- */

/* The vload and vstore families. */
static void measure_indexed(analyzer *self, const ir_value *instruction, buffer_access *access) {
    ir_op op = instruction->op;
    const ir_type *type = access->writes ? instruction->operands[0]->type : instruction->type;
    bool is_aligned = op == IR_STD(Vloada_halfn) || op == IR_STD(Vstorea_halfn) || op == IR_STD(Vstorea_halfn_r);
    uint64_t count = is_aligned && ir_components(type) == 3 ? 4 : ir_components(type);
    access->size = count * (op == IR_STD(Vloadn) || op == IR_STD(Vstoren) ? ir_scalar_of(type)->size : 2);
    const formula *index = formula_of(self, instruction->operands[instruction->operand_count - 2], 0);
    access->offset = formula_advance(self, access->offset, index, SpvOpUConvert, access->size);
}

static void measure(analyzer *self, const ir_value *instruction, const ir_type *pointer, buffer_access *access) {
    ir_op op = instruction->op;
    const ir_type *type = pointer->element;
    access->size = type->size;
    access->is_simple = (op == SpvOpLoad || op == SpvOpStore) && pointer->storage == SpvStorageClassCrossWorkgroup &&
                        ir_is_number(type) && ir_components(type) != 3 && !(type->uses & IR_USES_ODD_WIDTHS);
    if (op >= IR_STD(Vloadn) && op <= IR_STD(Vstorea_halfn_r)) measure_indexed(self, instruction, access);
    if (op == SpvOpSubgroupBlockReadINTEL || op == SpvOpSubgroupBlockWriteINTEL) access->offset = NULL;
    if (op != SpvOpCopyMemorySized) return;
    access->size = instruction->operands[2]->literal;
    if (instruction->operands[2]->op != SpvOpConstant) access->offset = NULL;
}

/* Gives the access the counted loops that it is in, and returns how often they run it. */
static uint32_t find_loops_around(const analyzer *self, const ir_block *block, buffer_access *access) {
    uint32_t times = 1, count = 0;
    for (const ir_block *header = block; header && count < FUSION_MAX_NESTING; header = header->dominator) {
        uint32_t iterations = self->blocks[header->index].iterations;
        if (!iterations || !ir_dominates(self->blocks[header->index].body, block)) continue;
        access->iterations[count++].loop = header->index;
        times *= iterations;
    }
    return times;
}

/* An access whose address changes with the iterations of counted loops is listed once for each iteration. */
static void add_iterations(const analyzer *self, access_list *list, ir_value *instruction, buffer_access access) {
    uint32_t times = 1;
    if (access.offset && access.offset->has_iteration) {
        access.is_simple = false;
        buffer_access counted = access;
        times = find_loops_around(self, instruction->block, &counted);
        if (list->repeats + times <= FUSION_MAX_KERNEL_ACCESSES)
            access = counted;
        else
            times = 1;
    }
    list->repeats += times - 1;
    for (uint32_t time = 0; time < times; time++) {
        for (uint32_t i = 0, rest = time; i < FUSION_MAX_NESTING && access.iterations[i].loop; i++) {
            uint32_t iterations = self->blocks[access.iterations[i].loop].iterations;
            access.iterations[i].iteration = rest % iterations;
            rest /= iterations;
        }
        IR_PUSH(self->results, list->accesses, access);
        IR_PUSH(&self->function->module->arena, list->instructions, instruction);
    }
}

static void give_up(spirv_summary *summary, const char *refusal) {
    summary->has_other_accesses = true;
    if (!summary->refusal) summary->refusal = refusal;
}

static void add_access(analyzer *self, access_list *list, ir_value *instruction, uint32_t operand) {
    ir_value *pointer = instruction->operands[operand];
    int64_t origin = facts_of(self, pointer)->origin;
    if (origin == ORIGIN_OWN_MEMORY || ir_points_to(pointer->type, SpvStorageClassFunction)) return;
    if (ir_points_to(pointer->type, SpvStorageClassWorkgroup)) return;
    if (origin < 0) {
        give_up(self->summary, "uses a pointer that does not plainly come from one argument");
        return;
    }
    const ir_value *parameter = self->function->parameters.items[origin];
    if ((parameter->flags & IR_BY_VALUE) || ir_points_to(parameter->type, SpvStorageClassWorkgroup)) return;
    buffer_access access = {.argument = (uint32_t)origin, .offset = formula_of(self, pointer, 0)};
    access.loop = self->blocks[instruction->block->index].loop;
    access.guard = self->blocks[instruction->block->index].guard;
    access.writes = writes_through(instruction, operand);
    measure(self, instruction, pointer->type, &access);
    add_iterations(self, list, instruction, access);
}

ir_values fusion_find_accesses(ir_function *flat, spirv_summary *summary) {
    ir_module *module = flat->module;
    analyzer self = {.function = flat, .results = module->results, .summary = summary, .mark = ir_new_mark(module)};
    summary->occurs_in_formulas = IR_NEW(module->results, bool, flat->parameters.count);
    self.is_overwritten = IR_NEW(&module->arena, bool, flat->parameters.count);
    find_origins(&self);
    find_overwritten_structs(&self);
    find_guards_and_loops(&self);
    list_loops(&self);

    access_list list = {0};
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        if (!ir_op_has(instruction->op, IR_OP_READS | IR_OP_WRITES)) continue;
        uint32_t count = instruction->op == SpvOpStore ? 1 : instruction->operand_count;
        for (uint32_t i = 0; i < count; i++) {
            if (instruction->operands[i]->type->kind == IR_POINTER) add_access(&self, &list, instruction, i);
        }
    }
    if (list.accesses.count - list.repeats > FUSION_MAX_KERNEL_ACCESSES)
        give_up(summary, "has too many accesses to memory");
    summary->accesses = list.accesses.items;
    summary->access_count = list.accesses.count;
    list_plain_writes(&self, list.instructions.items);
    return list.instructions;
}
