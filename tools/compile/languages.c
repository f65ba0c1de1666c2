#include "tools/compile/languages.h"

/* clang offers every extension that it knows, so `#ifdef cl_amd_media_ops` would lead a portable source to code that
 * Ambi cannot run. These are taken away, and ambi/device/opencl_c.h sees to those that clang has no switch for. */
#define RUNNABLE                                                                                                       \
    "-Xclang -cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_device_side_avc_motion_estimation,"                \
    "-cl_khr_gl_msaa_sharing,-cl_khr_srgb_image_writes,-cles_khr_int64,-__opencl_c_device_enqueue,-__opencl_c_pipes"

/* Ambi runs Intel's sub-groups and mipmaps only in part, so they are kept for a source that cannot do without them.
 * Intel's functions are declared only in clang's long header. */
#define PARTIAL RUNNABLE " -include opencl-c.h"
#define PORTABLE                                                                                                       \
    RUNNABLE ",-cl_intel_subgroups,-cl_intel_subgroups_short,-cl_intel_subgroups_char,-cl_intel_subgroups_long,"       \
             "-cl_intel_subgroup_local_block_io,-cl_khr_mipmap_image,-cl_khr_mipmap_image_writes"

/* Some drivers default to OpenCL C 1.2 and others to 3.0, and sources are written for both. */
static const dialect opencl_c_dialects[] = {{"-cl-std=CL1.2 " PORTABLE, false},
                                            {"-cl-std=CL3.0 " PORTABLE, true},
                                            {"-cl-std=CL1.2 " PARTIAL, false},
                                            {"-cl-std=CL3.0 " PARTIAL, true},
                                            {0}};
static const dialect opencl_cpp_dialects[] = {{"-cl-std=CLC++ " PORTABLE, true}, {"-cl-std=CLC++ " PARTIAL, true}, {0}};

/* Newer versions of clang have made errors of these, which the compilers in drivers let pass. */
#define LENIENT "-Wno-error=incompatible-pointer-types -Wno-error=int-conversion -Wno-error=implicit-int"

/* Only the device's side, and nothing of a toolkit that may be installed. As to nvcc, -O0 is for host code. */
#define CUDA                                                                                                           \
    "-x cuda --offload=spirv64 --cuda-device-only -nogpuinc -nogpulib --cuda-path=/nonexistent -fdeclspec "            \
    "-fno-math-errno -fcomplex-arithmetic=improved -fno-strict-aliasing -fmacro-backtrace-limit=1 -U__CUDA_ARCH__ "    \
    "-D__CUDA_ARCH__=750 -Xclang -O2"

/* What nvcc lets pass, and warnings about host code, which is not translated. */
#define LIKE_NVCC                                                                                                      \
    "-fgpu-defer-diag -fno-strict-return -Wno-c++11-narrowing -Wno-register -Wno-invalid-constexpr "                   \
    "-Wno-non-pod-varargs "                                                                                            \
    "-Wno-missing-template-arg-list-after-template-kw -Wno-reserved-user-defined-literal -Wno-vla-cxx-extension "      \
    "-Wno-cuda-compat -Wno-unused-result -Wno-writable-strings"

static const dialect cuda_dialects[] = {{"-std=gnu++17", true}, {0}};

/* The first is the default. -fgnu89-inline is for a source that undoes what the header makes of `inline`. */
static const language languages[] = {
    {".cl", false, "-x cl -cl-kernel-arg-info -fgnu89-inline " LENIENT, "opencl_c.h", opencl_c_dialects},
    {".clcpp", false, "-x clcpp -cl-kernel-arg-info", "opencl_c.h", opencl_cpp_dialects},
    {".cu", true, CUDA " " LIKE_NVCC, "cuda.h", cuda_dialects},
};

const language *language_of(const char *path, const char *standard) {
    if (!ends_with(path, ".cu") && standard && (starts_with(standard, "CLC++") || starts_with(standard, "clc++")))
        path = ".clcpp";
    for (size_t i = 0; i < LENGTH(languages); i++)
        if (ends_with(path, languages[i].ending)) return &languages[i];
    return &languages[0];
}
