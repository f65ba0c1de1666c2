/* Building modules, and native binaries. */
#include "rig.h"

#include "doubles.spv.h"
#include "spirv/ir/spirv_tools.h"

#define LARGE_OFFSETS "-ze-opt-greater-than-4GB-buffer-required"

#define STORE_CONSTANT(stored)                                                                                         \
    "OpCapability Addresses\n"                                                                                         \
    "OpCapability Kernel\n"                                                                                            \
    "OpMemoryModel Physical64 OpenCL\n"                                                                                \
    "OpEntryPoint Kernel %main \"store_constant\"\n"                                                                   \
    "OpDecorate %constant SpecId 5\n"                                                                                  \
    "%void = OpTypeVoid\n"                                                                                             \
    "%int = OpTypeInt 32 0\n"                                                                                          \
    "%pointer = OpTypePointer CrossWorkgroup %int\n"                                                                   \
    "%signature = OpTypeFunction %void %pointer\n"                                                                     \
    "%constant = OpSpecConstant %int 1\n"                                                                              \
    "%main = OpFunction %void None %signature\n"                                                                       \
    "%out = OpFunctionParameter %pointer\n"                                                                            \
    "%entry = OpLabel\n"                                                                                               \
    "OpStore %out " stored "\n"                                                                                        \
    "OpReturn\n"                                                                                                       \
    "OpFunctionEnd\n"

static const char valid_text[] = STORE_CONSTANT("%constant");
static const char mistyped_text[] = STORE_CONSTANT("%out");

static ze_module_desc_t assemble(const char *text, spv_target_env version) {
    static spv_binary binary;
    spv_context context = spvContextCreate(version);
    CHECK(spvTextToBinary(context, text, strlen(text), &binary, NULL) == SPV_SUCCESS);
    spvContextDestroy(context);
    return (ze_module_desc_t){.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                              .inputSize = binary->wordCount * sizeof *binary->code,
                              .pInputModule = (const uint8_t *)binary->code};
}

static ze_module_handle_t make_module(ze_module_desc_t desc) {
    ze_module_handle_t module;
    OK(try_module(desc, &module));
    return module;
}

static ze_module_desc_t native_desc_of(ze_module_handle_t module) {
    size_t size;
    OK(zeModuleGetNativeBinary(module, &size, NULL));
    uint8_t *binary = host_memory(size);
    OK(zeModuleGetNativeBinary(module, &size, binary));
    return (ze_module_desc_t){ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_NATIVE, size, binary, NULL, NULL};
}

static int run_store_constant(ze_module_handle_t module, int *out) {
    ze_kernel_handle_t kernel = make_kernel_of(module, "store_constant");
    set_pointer(kernel, 0, out);
    launch(rig.list, kernel, 1);
    finish(rig.list);
    rig.group = COPY_GROUP; /* which reaches all of any allocation */
    rig.list = make_immediate_list(0);
    int value = read_int(out);
    rig.group = COMPUTE_GROUP;
    rig.list = make_immediate_list(0);
    return value;
}

TWINS(modules, fails_the_validator, DEFAULTS, "module: the SPIR-V is not valid: *OpStore") {
    make_module(assemble(wrong ? mistyped_text : valid_text, SPV_ENV_UNIVERSAL_1_0));
}

TWINS(modules, cut_short, DEFAULTS, "module: the SPIR-V is not valid") {
    ze_module_desc_t desc = assemble(valid_text, SPV_ENV_UNIVERSAL_1_0);
    desc.inputSize -= wrong ? 16 : 0;
    make_module(desc);
}

TWINS(modules, not_spirv, DEFAULTS, "module: *not a SPIR-V module") {
    ze_module_desc_t desc = assemble(valid_text, SPV_ENV_UNIVERSAL_1_0);
    if (wrong) desc.pInputModule = (const uint8_t *)valid_text;
    make_module(desc);
}

TWINS(modules, newer_than_the_device, DEFAULTS, "module: the module is SPIR-V 1.3, and the device reports 1.2") {
    make_module(assemble(valid_text, wrong ? SPV_ENV_UNIVERSAL_1_3 : SPV_ENV_UNIVERSAL_1_2));
}

TWINS(modules, destroyed_before_its_kernel, DEFAULTS, "leak: the module is destroyed before its kernel") {
    ze_module_handle_t module = make_module(assemble(valid_text, SPV_ENV_UNIVERSAL_1_0));
    ze_kernel_handle_t kernel = make_kernel_of(module, "store_constant");
    if (!wrong) destroy(kernel);
    destroy(module);
}

SCENARIO(modules, a_native_binary_keeps_its_constants, DEFAULTS) {
    ze_module_desc_t desc = assemble(valid_text, SPV_ENV_UNIVERSAL_1_0);
    uint32_t id = 6;
    desc.pConstants = &(ze_module_constants_t){1, &id, (const void *[]){&(int){42}}};
    ze_module_handle_t module;
    CHECK(try_module(desc, &module) == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    id = 5;
    module = make_module(native_desc_of(make_module(desc)));
    CHECK(run_store_constant(module, device_memory(4)) == 42);
    CHECK(rig.simulator->counts().native_modules == 1);
}

SCENARIO(modules, a_damaged_native_binary_is_an_error, DEFAULTS) {
    ze_module_desc_t desc = native_desc_of(make_module(assemble(valid_text, SPV_ENV_UNIVERSAL_1_0)));
    ze_module_handle_t module;
    for (ze_module_desc_t cut = desc; (cut.inputSize /= 2) > 0;)
        CHECK(try_module(cut, &module) == ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    ((uint8_t *)desc.pInputModule)[desc.inputSize - 1] ^= 1;
    CHECK(try_module(desc, &module) == ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
}

/* The option is part of the binary: giving it when the binary is loaded is too late. */
TWINS(modules, over_4_gib_without_the_option, DEFAULTS, "large-buffer: ") {
    ze_module_desc_t desc = assemble(valid_text, SPV_ENV_UNIVERSAL_1_0);
    desc.pBuildFlags = wrong ? "-g" : "-g " LARGE_OFFSETS;
    desc = native_desc_of(make_module(desc));
    desc.pBuildFlags = LARGE_OFFSETS;
    int *memory = device_memory(5 * GIB);
    CHECK(run_store_constant(make_module(desc), memory + GIB) == 1);
}

SCENARIO(modules, doubles_run_on_the_discrete_device, DEFAULTS) {
    ze_module_handle_t module = make_module(desc_of_compiled(doubles_spv, doubles_spv_size));
    ze_kernel_desc_t missing = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "double"};
    ze_kernel_handle_t kernel;
    CHECK(zeKernelCreate(module, &missing, &kernel) == ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
    const char *name;
    OK(zeModuleGetKernelNames(module, &(uint32_t){1}, &name));
    kernel = make_kernel_of(module, name);
    double *value = shared_memory(sizeof *value);
    *value = 3;
    set_pointer(kernel, 0, value);
    launch(rig.list, kernel, 1);
    finish(rig.list);
    CHECK(*value == 1.5);
}

SCENARIO(modules, doubles_do_not_build_on_the_integrated_device, INTEGRATED) {
    ze_module_desc_t desc = desc_of_compiled(doubles_spv, doubles_spv_size);
    ze_module_handle_t module;
    ze_module_build_log_handle_t log;
    CHECK(zeModuleCreate(rig.context, rig.device, &desc, &module, &log) == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    char text[256];
    OK(zeModuleBuildLogGetString(log, &(size_t){sizeof text}, text));
    CHECK(strstr(text, "double"));
    OK(zeModuleBuildLogDestroy(log));
}
