/* Random control flow, mostly irreducible. Some drivers need it with one entry to each loop. */
#include "tests/unit/spirv/device/device.h"

#include <stdlib.h>
#include <string.h>

enum { TANGLES = 12, BLOCKS = 10, WAYS = 2, FUEL = 40, ITEMS = 64, MAX_LABELS = 512 };

/* Where a way leads from a block. BLOCKS is the next tangle. */
static unsigned way_from(unsigned tangle, unsigned block, unsigned way) {
    /* Blocks 1 and 3 are the entries. Without them 2 and 4 form no cycle, though the later leads to the earlier. */
    static const unsigned first[][WAYS] = {{1, 3}, {2, 2}, {1, 3}, {4, BLOCKS}, {2, 3}},
                          mirrored[][WAYS] = {{3, 1}, {2, 2}, {3, 1}, {4, BLOCKS}, {2, 3}};
    if (tangle < 2 && block < LENGTH(first)) return (tangle ? mirrored : first)[block][way];
    uint64_t mixed = ((tangle * BLOCKS + block) * WAYS + way + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (unsigned)((mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 40) % (way ? BLOCKS : BLOCKS + 1);
}

/* Each block adds itself to a trace, which then chooses the way. */
static uint64_t walk(uint64_t trace) {
    for (unsigned tangle = 0; tangle < TANGLES; tangle++) {
        for (unsigned block = 0, fuel = FUEL; block < BLOCKS;) {
            trace = trace * 31 + block;
            block = --fuel ? way_from(tangle, block, trace >> 7 & 1) : BLOCKS;
        }
    }
    return trace;
}

static void write_block(FILE *file, unsigned tangle, unsigned block) {
    const char *id = format("%%t%ub%u", tangle, block);
    fprintf(file, "%s = OpLabel  %s_old = OpLoad %%i64 %%trace  %s_times = OpIMul %%i64 %s_old %%i64_31\n", id, id, id,
            id);
    fprintf(file, "%s_new = OpIAdd %%i64 %s_times %%i64_%u  OpStore %%trace %s_new\n", id, id, block, id);
    fprintf(file, "%s_had = OpLoad %%i64 %%fuel  %s_left = OpISub %%i64 %s_had %%i64_1\n", id, id, id);
    fprintf(file, "OpStore %%fuel %s_left  %s_dry = OpIEqual %%bool %s_left %%i64_0\n", id, id, id);
    fprintf(file, "%s_bit = OpBitwiseAnd %%i64 %s_new %%i64_128\n", id, id);
    fprintf(file, "%s_way = OpSelect %%i64 %s_dry %%i64_1 %s_bit\n", id, id, id);
    fprintf(file, "OpSwitch %s_way %%t%ub%u 0 %%t%ub%u 128 %%t%ub%u\n", id, tangle, BLOCKS, tangle,
            way_from(tangle, block, 0), tangle, way_from(tangle, block, 1));
}

static test_binary assemble_tangles(void) {
    test_text body;
    text_open(&body);
    fputs("%trace = OpVariable %private_i64 Function  %fuel = OpVariable %private_i64 Function\n"
          "%ids = OpLoad %i64x3 %work_item  %id = OpCompositeExtract %i64 %ids 0  OpStore %trace %id\n",
          body.file);
    for (unsigned tangle = 0; tangle < TANGLES; tangle++) {
        fprintf(body.file, "OpStore %%fuel %%i64_%u  OpBranch %%t%ub0\n", FUEL, tangle);
        for (unsigned block = 0; block < BLOCKS; block++) write_block(body.file, tangle, block);
        fprintf(body.file, "%%t%ub%u = OpLabel\n", tangle, BLOCKS);
    }
    fputs("%last = OpLoad %i64 %trace  %place = OpPtrAccessChain %global_i64 %out %id  OpStore %place %last",
          body.file);
    test_source around = {"OpDecorate %work_item BuiltIn GlobalInvocationId",
                          "%input = OpTypePointer Input %i64x3  %work_item = OpVariable %input Input"};
    return assemble_kernel(around, text_close(&body));
}

/* ---- The printed code's own graph ---- */

typedef struct {
    bool leads[MAX_LABELS][MAX_LABELS];
} label_graph;

static unsigned label_number(const char *label) {
    unsigned number = (unsigned)strtoul(label + strlen("block"), NULL, 10);
    cr_assert_lt(number, MAX_LABELS);
    return number;
}

/* Moves a label's branches to the one other label that leads to it, if there is just one. */
static bool absorb(label_graph *graph, unsigned label) {
    unsigned parents = 0, parent = 0;
    for (unsigned from = 0; from < MAX_LABELS; from++) {
        if (from == label || !graph->leads[from][label]) continue;
        parents++;
        parent = from;
    }
    if (parents != 1) return false;
    for (unsigned to = 0; to < MAX_LABELS; to++) {
        graph->leads[parent][to] |= graph->leads[label][to];
        graph->leads[label][to] = false;
    }
    graph->leads[parent][label] = false;
    return true;
}

static bool is_reducible(const char *code) {
    label_graph *graph = keep(calloc(1, sizeof *graph));
    unsigned label = 0;
    for (const char *at = strstr(code, "kernel void"); *at; at++) {
        if (!strncmp(at, "\nblock", 6)) label = label_number(at + 1);
        if (!strncmp(at, "goto ", 5)) graph->leads[label][label_number(at + 5)] = true;
    }
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        for (label = 1; label < MAX_LABELS; label++) has_shrunk |= absorb(graph, label);
    }
    return !memchr(&graph->leads[0][1], true, MAX_LABELS - 1);
}

Test(tangles, loops_that_are_given_one_entry_go_the_same_way) {
    spirv_target target = *device_target();
    target.faults |= SPIRV_FAULT_BIT(SPIRV_FAULT_SEVERAL_ENTRIES);
    spirv_options options = {.format = SPIRV_FORMAT_OPENCL_C, .target = &target};
    test_program program = build_exactly(assemble_tangles(), options);
    cr_expect(is_reducible(program.output->code));

    uint64_t traces[ITEMS] = {0}, unused[1] = {0};
    RUN(&program, "test", RANGE(ITEMS, ITEMS), BUFFER(traces), BUFFER(unused));
    for (uint64_t item = 0; item < ITEMS; item++) cr_expect_eq(traces[item], walk(item));

    spirv_output *plain;
    spirv_error error;
    target.faults &= ~SPIRV_FAULT_BIT(SPIRV_FAULT_SEVERAL_ENTRIES);
    cr_assert_eq(spirv_emit(program.module, &options, &plain, &error), SPIRV_OK);
    cr_expect_not(is_reducible(plain->code), "there was nothing to untangle");
    spirv_output_free(plain);
    release(&program);
}
