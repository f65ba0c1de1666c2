#include "tools/compile/cuda.h"

#include "tools/compile/edits/constants.h"
#include "tools/compile/edits/copies.h"
#include "tools/compile/edits/cuda_values.h"
#include "tools/compile/edits/member_pointers.h"

#include <string.h>

/* Unoptimised C++ keeps its pointers in structs, where their address spaces are lost. Inlining and scalar replacement
 * cure that. The other passes write code that the backend gets wrong or that is slower on a GPU, and the driver has its
 * own. clang has no way to name the passes that run, only those that do not. */
static const char optimiser_options[] =
    "-O1 -emit-llvm -S -fno-discard-value-names -mllvm -inline-threshold=2500 -mllvm -opt-disable="
    "alignment-from-assumptions,bdce,constmerge,deadargelim,div-rem-pairs,float2int,globalopt,indvars,inferattrs,"
    "instcombine,ipsccp,libcalls-shrinkwrap,licm,loop-deletion,loop-distribute,loop-idiom,loop-instsimplify,"
    "loop-load-elim,loop-rotate,loop-simplifycfg,loop-sink,loop-unroll,loop-unroll-full,loop-vectorize,memcpyopt,"
    "reassociate,rel-lookup-table-converter,sccp,simple-loop-unswitch,simplifycfg,transform-warning,vector-combine";

run_result cuda_prepare(const toolchain *tools, blob *code, unsigned math) {
    define_cuda_values(code);
    copy_from_constant_memory(code);
    choose_members_by_halves(code);
    run_result result = toolchain_run_on_code(tools, code, optimiser_options);
    if (!result.succeeded) return result;
    state_cuda_rounding(&result.output, math);
    align_copies(&result.output);
    simplify_constants(&result.output);
    return result;
}

#define LIBRARY "it uses one of NVIDIA's libraries, which only NVIDIA's toolkit has"
#define TEXTURES "textures and surfaces are not supported; read through a pointer"
#define CLUSTERS "clusters of blocks are not supported"

/* A message fits a row if it has the complaint, followed by one of the words. */
static const struct {
    const char *complaint, *words, *reason;
} causes[] = {
    {"'",
     "cub/ cuda/ cuda_awbarrier cuda_fp4 cuda_fp6 cuda_fp8 cublas cudnn cufft curand cusolver cusparse cute/ cutlass/ "
     "nccl. npp. nvfunctional nvml. nvrtc nvToolsExt nvtx thrust/",
     LIBRARY},
    {"unknown type name '", "cudaTexture cudaSurface cudaArray cudaChannelFormat", TEXTURES},
    {"use of undeclared identifier '", "cudaReadMode tex1D tex2D tex3D surf1D surf2D surf3D", TEXTURES},
    {"no template named '", "texture surface", TEXTURES},
    {"'", "cluster_group' this_cluster'", CLUSTERS},
    {" ", "__cluster_dims__(", CLUSTERS},
    {"put constraint ", "'", "it has inline PTX, which SPIR-V cannot hold; write it in C++ or with intrinsics"},
    {"identifier '", "__cvta_", "addresses for inline PTX are not supported; use the pointer itself"},
    {"kernel launch from ", "__", "a kernel cannot launch another"},
    {"requires 128 bit ", "size", "kernels have no __int128; __umul64hi() gives the high half of a product"},
    {"error in backend: array ", "allocation", "kernels have no alloca(); use an array of a fixed size"},
};

const char *cuda_explain(const char *messages) {
    const char *reason = NULL;
    for (size_t i = 0; i < LENGTH(causes) && !reason; i++) {
        strings words = {0}, texts = {0};
        strings_add_words(&words, causes[i].words);
        for (size_t w = 0; w < words.count; w++)
            if (strstr(messages, strings_add(&texts, "%s%s", causes[i].complaint, words.items[w])))
                reason = causes[i].reason;
        strings_free(&words);
        strings_free(&texts);
    }
    return reason;
}
