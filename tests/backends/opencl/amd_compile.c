/* amd-compile CHIP HEADERS FILE: takes OpenCL C to a code object with AMD's compiler library, in the steps that AMD's
 * driver takes. It needs no GPU. HEADERS is a folder with clang's opencl-c-base.h, which stands in for the library's
 * precompiled header: conda-forge's does not load. `tools/dev drivers` builds and runs this. */
#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MUST(call) must(call, #call)

static void must(amd_comgr_status_t status, const char *call) {
    if (status == AMD_COMGR_STATUS_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", call, status);
    exit(EXIT_FAILURE);
}

static amd_comgr_data_set_t read_source(const char *path) {
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "r");
    ssize_t size = file ? getdelim(&text, &room, '\0', file) : -1;
    if (size < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);

    amd_comgr_data_t source;
    amd_comgr_data_set_t set;
    MUST(amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &source));
    MUST(amd_comgr_set_data(source, (size_t)size, text));
    MUST(amd_comgr_set_data_name(source, "source.cl"));
    MUST(amd_comgr_create_data_set(&set));
    MUST(amd_comgr_data_set_add(set, source));
    free(text);
    return set;
}

static void print_log(amd_comgr_data_set_t output) {
    amd_comgr_data_t log;
    char text[4096];
    size_t size;
    MUST(amd_comgr_action_data_get_data(output, AMD_COMGR_DATA_KIND_LOG, 0, &log));
    MUST(amd_comgr_get_data(log, &size, NULL));
    if (size > sizeof text) size = sizeof text;
    MUST(amd_comgr_get_data(log, &size, text));
    fwrite(text, 1, size, stderr);
}

static amd_comgr_data_set_t run_step(amd_comgr_action_kind_t step, amd_comgr_action_info_t settings,
                                     amd_comgr_data_set_t input, const char **options, size_t option_count) {
    amd_comgr_data_set_t output;
    MUST(amd_comgr_create_data_set(&output));
    MUST(amd_comgr_action_info_set_option_list(settings, options, option_count));
    if (amd_comgr_do_action(step, settings, input, output) == AMD_COMGR_STATUS_SUCCESS) return output;
    print_log(output);
    exit(EXIT_FAILURE);
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("Usage: amd-compile CHIP HEADERS FILE\n", stderr);
        return EXIT_FAILURE;
    }
    char isa[64];
    snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", words[1]);
    amd_comgr_action_info_t settings;
    MUST(amd_comgr_create_action_info(&settings));
    MUST(amd_comgr_action_info_set_isa_name(settings, isa));
    MUST(amd_comgr_action_info_set_language(settings, AMD_COMGR_LANGUAGE_OPENCL_2_0));
    MUST(amd_comgr_action_info_set_logging(settings, true));

    const char *compiling[] = {"-O3",
                               "-cl-std=CL2.0",
                               "-cl-uniform-work-group-size",
                               "-I",
                               words[2],
                               "-include",
                               "opencl-c-base.h",
                               "-Xclang",
                               "-fdeclare-opencl-builtins"};
    const char *generating[] = {"-O3", "-mllvm", "-amdgpu-internalize-symbols"};
    const char *linking[] = {"-Wl,--no-undefined"};
    amd_comgr_data_set_t code = read_source(words[3]);
    code = run_step(AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, settings, code, compiling,
                    COUNT_OF(compiling));
    code = run_step(AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, settings, code, generating, COUNT_OF(generating));
    run_step(AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, settings, code, linking, COUNT_OF(linking));
    return EXIT_SUCCESS;
}
