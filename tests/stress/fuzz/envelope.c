/* The binaries that the layer gives to applications, coming back. Below the layer is a driver that does nothing. */
#include "tests/stress/fuzz/damage.h"
#include "tools/layer/layer.h"

#include "constants.spv.h"

#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *layer;
static char handles[3];

#define CONTEXT ((cl_context)(void *)&handles[0])
#define DEVICE ((cl_device_id)(void *)&handles[1])
#define PROGRAM ((cl_program)(void *)&handles[2])

static cl_int CL_API_CALL get_devices(cl_context context, cl_context_info name, size_t capacity, void *value,
                                      size_t *size) {
    (void)context, (void)name;
    return reply_bytes((query_reply){capacity, value, size}, &(cl_device_id){DEVICE}, sizeof(cl_device_id));
}

static cl_program CL_API_CALL take_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                          cl_int *status) {
    (void)context, (void)count, (void)texts, (void)sizes;
    return with_status(PROGRAM, CL_SUCCESS, status);
}

static cl_program CL_API_CALL refuse_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                            const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                            cl_int *status) {
    (void)context, (void)count, (void)devices, (void)sizes, (void)binaries;
    *statuses = CL_INVALID_BINARY;
    return with_status(NULL, CL_INVALID_BINARY, status);
}

static cl_int CL_API_CALL release(cl_program program) {
    (void)program;
    return CL_SUCCESS;
}

/* Version 1, as it is stored. The constants, the options and then the module follow. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint16_t binary_type, divides_exactly;
    uint32_t constant_count, options_size;
    uint64_t code_size;
} header;

typedef struct {
    uint32_t id, size;
    uint64_t bits;
} constant;

static void add_seeds(void) {
    static const cl_icd_dispatch below = {.clGetContextInfo = get_devices,
                                          .clCreateProgramWithSource = take_source,
                                          .clCreateProgramWithBinary = refuse_binary,
                                          .clReleaseProgram = release};
    cl_uint count = sizeof below / sizeof(void *);
    REQUIRE_THAT(clInitLayer(count, &below, &count, &layer) == CL_SUCCESS, "the layer does not start");

    static const constant constants[] = {{1, 4, 7}, {2, 1, 1}, {3, 8, UINT64_MAX}};
    static const char options[] = "-cl-mad-enable";
    for (uint32_t used = 0; used <= LENGTH(constants); used += LENGTH(constants)) {
        header start = {
            "AmbiSPV",         1,    used ? CL_PROGRAM_BINARY_TYPE_EXECUTABLE : CL_PROGRAM_BINARY_TYPE_LIBRARY,
            used > 0,          used, used ? sizeof options - 1 : 0,
            constants_spv_size};
        char seed[4096], *end = mempcpy(seed, &start, sizeof start);
        end = mempcpy(end, constants, used * sizeof *constants);
        end = mempcpy(mempcpy(end, options, start.options_size), constants_spv, constants_spv_size);
        fuzz_seed(seed, (size_t)(end - seed));
    }
}

static size_t change(char *bytes, size_t size, size_t capacity, uint64_t *random) {
    static const unsigned char edges[] = {0, 1, 2, 3, 4, 8, 16, 0x80, 0xff};
    header start;
    if (size < sizeof start) return size;
    memcpy(&start, bytes, sizeof start);
    size_t before = start.code_size < size - sizeof start ? size - start.code_size : sizeof start;
    if (fuzz_random(random) % 2) {
        ((unsigned char *)bytes)[fuzz_random(random) % before] = PICK(edges, random);
        return size;
    }
    start.code_size = damage_module(bytes + before, size - before, capacity - before, random);
    memcpy(bytes, &start, sizeof start);
    return before + start.code_size;
}

/* Loads a binary and asks for it again. NULL if it is refused; the caller frees it. */
static unsigned char *reload(const unsigned char *binary, size_t *size) {
    cl_int status, own_status;
    cl_program program =
        layer->clCreateProgramWithBinary(CONTEXT, 1, &(cl_device_id){DEVICE}, size, &binary, &own_status, &status);
    REQUIRE_THAT(status == (program ? CL_SUCCESS : CL_INVALID_BINARY) && own_status == status, "the status is %d",
                 status);
    if (!program) return NULL;
    layer->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL);
    unsigned char *again = malloc(*size);
    REQUIRE_THAT(layer->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof again, &again, NULL) == CL_SUCCESS,
                 "a loaded program has no binary");
    layer->clReleaseProgram(program);
    return again;
}

/* The first round may drop a repeated constant, bits that one has no room for, and options after a 0. */
static bool try_input(const char *bytes, size_t size) {
    size_t first_size = size;
    unsigned char *first = reload((const unsigned char *)bytes, &first_size);
    if (!first) return false;
    header start;
    memcpy(&start, bytes, sizeof start);
    REQUIRE_THAT(first_size <= size && memcmp(first, bytes, offsetof(header, constant_count)) == 0 &&
                     memcmp(first + first_size - start.code_size, bytes + size - start.code_size, start.code_size) == 0,
                 "the binary has changed");
    size_t second_size = first_size;
    unsigned char *second = reload(first, &second_size);
    REQUIRE_THAT(second && second_size == first_size && memcmp(first, second, first_size) == 0,
                 "the binary goes on changing");
    free(first);
    free(second);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = change, .quick_runs = 5000};
