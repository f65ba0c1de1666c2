/* Runs kernels from source and from SPIR-V on one device, and compares their output bit for bit. */
#include "tests/stress/generator/batch.h"

#include "spirv/ir/spirv_tools.h"
#include "spirv/spirv.h"
#include "tests/stress/generator/producer.h"
#include "tests/stress/generator/source.h"
#include "tests/stress/generator/strays.h"

#include <CL/cl.h>
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_PLATFORMS = 16, LOG_EXCERPT = 2000 };

/* What a kernel wrote: for each slot, a hash of all work-items' values. */
typedef struct {
    uint64_t slots[OUTPUT_SLOTS];
} result;

typedef struct {
    const batch_options *options;
    batch_report *report;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    stray_rig rig;
    unsigned count;
    uint32_t seeds[BATCH_SIZE];
    bool is_left_out[BATCH_SIZE], lacks_module[BATCH_SIZE];
    result from_source[BATCH_SIZE], expected[BATCH_SIZE];
} batch;

/* Neighbouring kernels of a batch, which share a module. */
typedef struct {
    unsigned first, count;
} span;

__attribute__((format(printf, 3, 4))) static void fail(batch *b, span kernels, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("FAIL %s: ", b->report->stage);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
    b->report->failures++;
    for (unsigned i = 0; i < kernels.count; i++) b->report->has_failed[kernels.first + i] = true;
}

/* ---- OpenCL ---- */

static void require(cl_int status, const char *what) {
    if (status != CL_SUCCESS) errx(EXIT_FAILURE, "%s: OpenCL error %d", what, status);
}

static cl_device_id find_device(void) {
    static const cl_device_type preferences[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    require(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count), "listing platforms");
    cl_device_id device;
    for (size_t choice = 0; choice < sizeof preferences / sizeof *preferences; choice++)
        for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
            if (clGetDeviceIDs(platforms[i], preferences[choice], 1, &device, NULL) == CL_SUCCESS) return device;
    errx(EXIT_FAILURE, "there is no OpenCL device");
}

static void open_device(batch *b) {
    cl_int status;
    b->device = find_device();
    clGetDeviceInfo(b->device, CL_DEVICE_NAME, sizeof b->report->device, b->report->device, NULL);
    b->context = clCreateContext(NULL, 1, &b->device, NULL, NULL, &status);
    require(status, "creating a context");
    b->queue = clCreateCommandQueue(b->context, b->device, 0, &status);
    require(status, "creating a queue");
}

static bool build(batch *b, span kernels, cl_program program, bool optimises) {
    cl_int status = clBuildProgram(program, 1, &b->device, optimises ? "-w" : "-w -cl-opt-disable", NULL, NULL);
    if (status == CL_SUCCESS) return true;
    size_t size = 0;
    clGetProgramBuildInfo(program, b->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) clGetProgramBuildInfo(program, b->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fail(b, kernels, "the build failed with %d\n%.*s", status, LOG_EXCERPT, log ? log : "");
    free(log);
    return false;
}

static cl_mem bind_buffer(batch *b, cl_kernel kernel, cl_uint index, void *contents, size_t size) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(b->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, contents, &status);
    require(status, "creating a buffer");
    require(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "setting an argument");
    return buffer;
}

static result run(batch *b, cl_program program, unsigned index) {
    static unsigned char output[OUTPUT_BYTES];
    char name[16];
    snprintf(name, sizeof name, "k%" PRIu32, b->seeds[index]);
    cl_int status;
    b->report->running = (int)index;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (kernel) {
        unsigned char input[INPUT_BYTES];
        generate_input(b->seeds[index], input);
        memset(output, 0, OUTPUT_BYTES);
        cl_mem input_buffer = bind_buffer(b, kernel, 0, input, INPUT_BYTES);
        cl_mem output_buffer = bind_buffer(b, kernel, 1, output, OUTPUT_BYTES);
        const size_t items = WORK_ITEMS, group = GROUP_SIZE;
        status = clEnqueueNDRangeKernel(b->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
        if (status == CL_SUCCESS)
            status = clEnqueueReadBuffer(b->queue, output_buffer, CL_TRUE, 0, OUTPUT_BYTES, output, 0, NULL, NULL);
        clReleaseMemObject(input_buffer);
        clReleaseMemObject(output_buffer);
        clReleaseKernel(kernel);
    }
    require(status, name);
    b->report->running = NO_KERNEL;

    result hashes = {0};
    for (size_t slot = 0; slot < OUTPUT_BYTES / SLOT_BYTES; slot++) {
        uint64_t *hash = &hashes.slots[slot % OUTPUT_SLOTS];
        *hash = XXH64(output + slot * SLOT_BYTES, SLOT_BYTES, *hash);
    }
    return hashes;
}

/* OUTPUT_SLOTS if there is none. */
static unsigned first_difference(result a, result b) {
    unsigned slot = 0;
    while (slot < OUTPUT_SLOTS && a.slots[slot] == b.slots[slot]) slot++;
    return slot;
}

static bool is_same(result a, result b) {
    return first_difference(a, b) == OUTPUT_SLOTS;
}

/* NULL after a failure, as below. */
static cl_program build_source(batch *b, span kernels) {
    char *text = generate_program(b->seeds, b->count, false);
    cl_int status;
    cl_program program = clCreateProgramWithSource(b->context, 1, (const char **)&text, NULL, &status);
    require(status, "creating a program");
    free(text);
    if (build(b, kernels, program, true)) return program;
    clReleaseProgram(program);
    return NULL;
}

static cl_program build_module(batch *b, span kernels, const void *code, size_t size, bool optimises) {
    cl_int status;
    cl_program program = clCreateProgramWithIL(b->context, code, size, &status);
    if (!program) {
        fail(b, kernels, "clCreateProgramWithIL failed with %d", status);
        return NULL;
    }
    if (build(b, kernels, program, optimises)) return program;
    clReleaseProgram(program);
    return NULL;
}

/* Writes the record from b->expected, or reads it into there. */
static void transfer_record(batch *b) {
    char path[PATH_MAX];
    find_record(b->seeds, b->count, b->options->folder, path);
    bool writes = b->options->records;
    FILE *file = fopen(path, writes ? "wb" : "rb");
    size_t size = b->count * sizeof *b->expected;
    if (!file || (writes ? fwrite(b->expected, size, 1, file) : fread(b->expected, size, 1, file)) != 1 ||
        fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static bool run_source(batch *b, span kernels) {
    snprintf(b->report->stage, sizeof b->report->stage, "the source");
    cl_program program = build_source(b, kernels);
    if (!program) return false;
    for (unsigned i = 0; i < kernels.count; i++)
        if (!b->is_left_out[i] && !b->report->source_faults[i]) b->expected[i] = b->from_source[i] = run(b, program, i);
    clReleaseProgram(program);
    if (b->options->records || b->options->uses_record) transfer_record(b);
    for (unsigned i = 0; i < kernels.count; i++)
        b->report->miscompiled += !b->is_left_out[i] && !is_same(b->from_source[i], b->expected[i]);
    b->report->is_past_source = true;
    return true;
}

/* A defined kernel has one result, so a side that changes when the driver's optimiser is off is miscompiled. */
static const char *find_suspect(batch *b, unsigned index, result actual, const void *code, size_t size) {
    if (is_same(actual, b->from_source[index])) return "the source gives the module's result on this device";
    cl_program program = build_module(b, (span){index, 1}, code, size, false);
    bool recovers = program && is_same(run(b, program, index), b->expected[index]);
    if (program) clReleaseProgram(program);
    return recovers ? "the module is right with the driver's optimiser off"
                    : "the module is wrong with the driver's optimiser off too";
}

static void compare(batch *b, cl_program program, unsigned index, const void *code, size_t size) {
    result actual = run(b, program, index);
    b->report->comparisons++;
    unsigned slot = first_difference(actual, b->expected[index]);
    if (slot < OUTPUT_SLOTS)
        fail(b, (span){index, 1}, "k%" PRIu32 " differs at output + %u; %s", b->seeds[index], slot * SLOT_BYTES,
             find_suspect(b, index, actual, code, size));
}

static void run_module(batch *b, span kernels, const void *code, size_t size) {
    cl_program program = build_module(b, kernels, code, size, true);
    if (!program) return;
    for (unsigned i = kernels.first; i < kernels.first + kernels.count; i++)
        if (!b->is_left_out[i]) compare(b, program, i, code, size);
    clReleaseProgram(program);
}

/* ---- The SPIR-V writer ---- */

static void validate(batch *b, span kernels, const spirv_output *written) {
    spv_context validator = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(validator, written->code, written->size / sizeof(uint32_t), &diagnostic) != SPV_SUCCESS)
        fail(b, kernels, "the written module is invalid: %s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(validator);
}

/* NULL after a failure. */
static spirv_output *rewrite(batch *b, span kernels, const produced_module *produced) {
    static const spirv_target target = {
        .features = SPIRV_FEATURE_FP64, .address_bits = 64, .spirv_version = SPIRV_VERSION(1, 2)};
    const spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = &target};
    spirv_module *module = NULL;
    spirv_output *written = NULL;
    spirv_error error;
    if (spirv_read(produced->code, produced->size, &module, &error) != SPIRV_OK) {
        fail(b, kernels, "the module is refused: %s", error.message);
        return NULL;
    }
    if (spirv_emit(module, &options, &written, &error) == SPIRV_OK) {
        for (uint32_t i = 0; i < spirv_reflect(module)->kernel_count; i++)
            if (!written->kernels[i].entry)
                fail(b, kernels, "the writer left out a kernel: %s", written->kernels[i].refusal);
        validate(b, kernels, written);
    } else {
        fail(b, kernels, "the module cannot be written: %s", error.message);
    }
    spirv_module_free(module);
    return written;
}

/* ---- Planted accesses ---- */

static void run_planted(batch *b, span kernels, const produced_module *module) {
    strays_load(&b->rig, module);
    for (unsigned i = kernels.first; i < kernels.first + kernels.count; i++) {
        if (b->is_left_out[i]) continue;
        b->report->running = (int)i;
        const char *problem = strays_try(&b->rig, b->seeds[i]);
        b->report->running = NO_KERNEL;
        b->report->comparisons++;
        if (problem) fail(b, (span){i, 1}, "k%" PRIu32 ": %s", b->seeds[i], problem);
    }
}

/* ---- Producers ---- */

/* False if the producer gave up. */
static bool check_module(batch *b, span kernels, producer which, bool optimises) {
    produced_module module =
        produce(which, optimises, b->seeds + kernels.first, kernels.count, b->options->plants, b->options->folder);
    if (!module.code) return false;
    snprintf(b->report->stage, sizeof b->report->stage, "%s", module.path);
    if (!b->options->only_produces && b->options->plants) {
        run_planted(b, kernels, &module);
    } else if (!b->options->only_produces) {
        spirv_output *written = rewrite(b, kernels, &module);
        if (!b->options->rewrites)
            run_module(b, kernels, module.code, module.size);
        else if (written)
            run_module(b, kernels, written->code, written->size);
        if (written) spirv_output_free(written);
    }
    free(module.code);
    return true;
}

/* Both producers give up on a few kernels in a hundred, so those are singled out by halving. */
static void check_producer(batch *b, span kernels, producer which, bool optimises) {
    if (check_module(b, kernels, which, optimises)) return;
    if (kernels.count > 1) {
        unsigned half = kernels.count / 2;
        check_producer(b, (span){kernels.first, half}, which, optimises);
        check_producer(b, (span){kernels.first + half, kernels.count - half}, which, optimises);
    } else if (optimises && check_module(b, kernels, which, false)) {
        b->report->unoptimised++;
    } else if (optimises || b->options->plants) {
        b->lacks_module[kernels.first] = true;
    }
}

/* Batches take turns with the producers. Few are optimised, since that often has to be tried again by halves. */
static void check_planted(batch *b, span all, unsigned turn) {
    enum { TURNS = 8 };
    if (!b->options->only_produces) snprintf(b->report->device, sizeof b->report->device, "%s", strays_open(&b->rig));
    check_producer(b, all, turn % PRODUCER_COUNT, turn % TURNS == 1 || turn % TURNS == 2);
    strays_close(&b->rig);
}

static bool check_against_source(batch *b, span all, unsigned turn) {
    if (!b->options->only_produces) open_device(b);
    if (!b->options->only_produces && (!run_source(b, all) || b->options->records)) return false;
    for (producer which = 0; which < PRODUCER_COUNT; which++) {
        check_producer(b, all, which, true);
        if (turn % PRODUCER_COUNT == which) check_producer(b, all, which, false);
    }
    return true;
}

void check_batch(uint32_t first_seed, unsigned count, const batch_options *options, batch_report *report) {
    batch *b = calloc(1, sizeof *b);
    if (!b) err(EXIT_FAILURE, "checking a batch");
    b->options = options;
    b->report = report;
    b->count = count;
    memcpy(b->is_left_out, report->has_failed, sizeof b->is_left_out);
    for (unsigned i = 0; i < count; i++) b->seeds[i] = first_seed + i;

    span all = {0, count};
    if (options->plants) check_planted(b, all, first_seed / BATCH_SIZE);
    if (options->plants || check_against_source(b, all, first_seed / BATCH_SIZE)) {
        for (unsigned i = 0; i < count; i++) {
            report->unproduced += b->lacks_module[i];
            report->agreed += !options->only_produces && !b->lacks_module[i] && !b->report->has_failed[i];
        }
    }
    if (b->queue) clReleaseCommandQueue(b->queue);
    if (b->context) clReleaseContext(b->context);
    free(b);
}
