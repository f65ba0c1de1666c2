/* The first OpenCL CPU device, which has to take any host address as an SVM pointer, as PoCL 3.1 does. */
#include "opencl.h"

#include "backends/opencl/target.h"
#include "call.h"
#include "support.h"

#include <pthread.h>
#include <xxhash.h>

static sim_opencl instance;

void opencl_check(cl_int status, const char *call) {
    if (status != CL_SUCCESS) give_up("%s failed with %d", call, status);
}

static cl_device_id find_cpu_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &count) != CL_SUCCESS) count = 0;
    for (cl_uint i = 0; i < count && i < COUNT_OF(platforms); i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS) return device;
    }
    give_up("kernels run on PoCL, and there is no OpenCL CPU device; install pocl-opencl-icd, check OCL_ICD_VENDORS");
}

static void open_device(void) {
    cl_int status;
    instance.device = find_cpu_device();
    instance.context = clCreateContext(NULL, 1, &instance.device, NULL, NULL, &status);
    opencl_check(status, "clCreateContext");
    instance.queue = clCreateCommandQueue(instance.context, instance.device, 0, &status);
    opencl_check(status, "clCreateCommandQueue");
    instance.target = opencl_describe_target((device_queries){clGetDeviceInfo, clGetPlatformInfo, instance.device});
    instance.target.max_group_size = 1024; /* the larger profile's; emulated sub-groups take local memory for so many */
}

const sim_opencl *opencl(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_device);
    return &instance;
}

/* ---- Building ---- */

static char *build_log(cl_program built) {
    size_t size = 0;
    clGetProgramBuildInfo(built, opencl()->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate_zeroed(size + 1);
    clGetProgramBuildInfo(built, opencl()->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* Even with its own cache, PoCL takes longer over a build than a test that repeats one takes over all the rest. */
enum { BUILDS_KEPT = 8 };

static struct {
    uint64_t key;
    cl_program built;
} kept_builds[BUILDS_KEPT]; /* under the simulator's lock */

static cl_program find_build(uint64_t key) {
    cl_program found = NULL;
    lock_simulator();
    for (size_t i = 0; i < BUILDS_KEPT && !found; i++) found = kept_builds[i].key == key ? kept_builds[i].built : NULL;
    if (found) clRetainProgram(found);
    unlock_simulator();
    return found;
}

static void keep_build(uint64_t key, cl_program built) {
    static size_t builds;
    clRetainProgram(built);
    lock_simulator();
    size_t oldest = builds++ % BUILDS_KEPT;
    cl_program dropped = kept_builds[oldest].built;
    kept_builds[oldest].key = key;
    kept_builds[oldest].built = built;
    unlock_simulator();
    if (dropped) clReleaseProgram(dropped);
}

cl_program opencl_build(const char *source, const char *options, char **log) {
    uint64_t key = XXH3_64bits_withSeed(source, strlen(source), XXH3_64bits(options, strlen(options)));
    cl_program built = find_build(key);
    if (built) return built;
    cl_int status;
    built = clCreateProgramWithSource(opencl()->context, 1, &source, NULL, &status);
    opencl_check(status, "clCreateProgramWithSource");
    if (clBuildProgram(built, 1, &opencl()->device, options, NULL, NULL) == CL_SUCCESS) {
        keep_build(key, built);
        return built;
    }
    *log = build_log(built);
    clReleaseProgram(built);
    return NULL;
}
