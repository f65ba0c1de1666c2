/* Writes large modules by repeating one step. */
#include "tests/unit/spirv/shapes.h"

const char *const shape_names[SHAPE_COUNT] = {"many kernels", "one block", "many blocks", "one switch",
                                              "generic pointers"};

static const struct {
    const char *start, *step, *end;
} bodies[SHAPE_COUNT] = {
    [MANY_KERNELS] = {"", "", ""},
    [ONE_BLOCK] = {"%x0 = OpLoad %i64 %in\n",
                   "%p# = OpPtrAccessChain %global_i64 %in %x#  %y# = OpLoad %i64 %p#  %x$ = OpIMul %i64 %y# %x#\n",
                   "OpStore %out %x#"},
    [MANY_BLOCKS] = {"%x0 = OpLoad %i64 %in\n",
                     "%v# = OpVariable %private_i64 Function %i64_1  %c# = OpULessThan %bool %x# %i64_9  OpBranch %h#\n"
                     "%h# = OpLabel  OpBranchConditional %c# %t# %j#\n"
                     "%t# = OpLabel  %y# = OpLoad %i64 %v#  OpStore %v# %x#  OpSwitch %y# %j# 0 %h# 1 %exit\n"
                     "%j# = OpLabel  %x$ = OpPhi %i64 %x# %h# %y# %t#\n",
                     "OpStore %out %x#  OpBranch %exit  %exit = OpLabel"},
    [ONE_SWITCH] = {"", "%b# = OpLabel  OpStore %out %x  OpBranch %b$\n", "%b# = OpLabel"},
    [GENERIC_POINTERS] =
        {"%g0 = OpPtrCastToGeneric %generic_i64 %in  %v = OpVariable %private_i64 Function\n"
         "%own = OpPtrCastToGeneric %generic_i64 %v\n",
         "%y# = OpLoad %i64 %g#  %c# = OpIEqual %bool %y# %i64_1  %g$ = OpSelect %generic_i64 %c# %g# %own\n",
         "OpStore %g# %i64_1"},
};

test_binary make_shape(test_shape shape, unsigned steps) {
    test_source around = {0};
    if (shape == MANY_KERNELS) {
        around.header = repeat("OpEntryPoint Kernel %k# \"k#\"\n", steps);
        around.functions = repeat("%k# = OpFunction %void None %test_type  %a# = OpFunctionParameter %global_i64\n"
                                  "%b# = OpFunctionParameter %global_i64  %l# = OpLabel  %x# = OpLoad %i64 %b#\n"
                                  "%y# = OpIMul %i64 %x# %x#  OpStore %a# %y#  OpReturn  OpFunctionEnd\n",
                                  steps);
    }
    test_text body;
    text_open(&body);
    if (shape == ONE_SWITCH)
        fprintf(body.file, "%%x = OpLoad %%i64 %%in  %%w = OpUConvert %%i32 %%x  OpSwitch %%w %%b0 %s\n",
                repeat("# %b$ ", steps));
    fprintf(body.file, "%s%s", bodies[shape].start, repeat(bodies[shape].step, steps));
    write_step(body.file, bodies[shape].end, steps);
    return assemble_kernel(around, text_close(&body));
}
