/* The functions of CUDA's runtime, for host code that stands in a file with kernels. That code is never translated, so
 * most take any arguments. Naming a template kernel in a call instantiates it. */
#pragma once
#pragma clang system_header

#include "driver_types.h"

#define CUDART_VERSION 12090

/* clang makes one of these of <<<...>>>. */
extern "C" cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);

const char *cudaGetErrorName(cudaError_t), *cudaGetErrorString(cudaError_t);
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth);
cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height);
cudaPos make_cudaPos(size_t x, size_t y, size_t z);

cudaError_t cudaDeviceReset(), cudaDeviceSynchronize(), cudaGetLastError(), cudaPeekAtLastError(), cudaProfilerStart(),
    cudaProfilerStop(), cudaThreadExit(), cudaThreadSynchronize();

/* Smart pointers are passed to these, and hold their addresses. */
cudaError_t cudaFree(void *), cudaFreeHost(void *), cudaMemset(void *, int, size_t),
    cudaMemsetAsync(void *, int, size_t, ...);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind),
    cudaMemcpyAsync(void *, const void *, size_t, ...);
template <class T> cudaError_t cudaMemcpyToSymbol(const T &, const void *, ...) { return {}; }
template <class T> cudaError_t cudaMemcpyToSymbolAsync(const T &, const void *, ...) { return {}; }
template <class T> cudaError_t cudaMemcpyFromSymbol(void *, const T &, ...) { return {}; }
template <class T> cudaError_t cudaMemcpyFromSymbolAsync(void *, const T &, ...) { return {}; }

cudaError_t cudaChooseDevice(...), cudaCtxResetPersistingL2Cache(...), cudaDeviceCanAccessPeer(...),
    cudaDeviceDisablePeerAccess(...), cudaDeviceEnablePeerAccess(...), cudaDeviceGetAttribute(...),
    cudaDeviceGetCacheConfig(...), cudaDeviceGetDefaultMemPool(...), cudaDeviceGetLimit(...),
    cudaDeviceGetPCIBusId(...), cudaDeviceGetSharedMemConfig(...), cudaDeviceGetStreamPriorityRange(...),
    cudaDeviceSetCacheConfig(...), cudaDeviceSetLimit(...), cudaDeviceSetSharedMemConfig(...),
    cudaDriverGetVersion(...), cudaEventCreate(...), cudaEventCreateWithFlags(...), cudaEventDestroy(...),
    cudaEventElapsedTime(...), cudaEventQuery(...), cudaEventRecord(...), cudaEventRecordWithFlags(...),
    cudaEventSynchronize(...), cudaFreeAsync(...), cudaFuncGetAttributes(...), cudaFuncSetAttribute(...),
    cudaFuncSetCacheConfig(...), cudaFuncSetSharedMemConfig(...), cudaGetDevice(...), cudaGetDeviceCount(...),
    cudaGetDeviceFlags(...), cudaGetDeviceProperties(...), cudaGetSymbolAddress(...), cudaGetSymbolSize(...),
    cudaGraphAddChildGraphNode(...), cudaGraphAddDependencies(...), cudaGraphAddEmptyNode(...),
    cudaGraphAddHostNode(...), cudaGraphAddKernelNode(...), cudaGraphAddMemcpyNode(...), cudaGraphAddMemsetNode(...),
    cudaGraphClone(...), cudaGraphCreate(...), cudaGraphDestroy(...), cudaGraphExecDestroy(...),
    cudaGraphExecKernelNodeSetParams(...), cudaGraphExecUpdate(...), cudaGraphGetNodes(...), cudaGraphInstantiate(...),
    cudaGraphInstantiateWithFlags(...), cudaGraphKernelNodeSetParams(...), cudaGraphLaunch(...), cudaGraphUpload(...),
    cudaHostAlloc(...), cudaHostGetDevicePointer(...), cudaHostRegister(...), cudaHostUnregister(...),
    cudaInitDevice(...), cudaLaunchCooperativeKernel(...), cudaLaunchHostFunc(...), cudaLaunchKernel(...),
    cudaMalloc(...), cudaMalloc3D(...), cudaMallocAsync(...), cudaMallocFromPoolAsync(...), cudaMallocHost(...),
    cudaMallocManaged(...), cudaMallocPitch(...), cudaMemAdvise(...), cudaMemGetInfo(...), cudaMemPoolSetAttribute(...),
    cudaMemPoolTrimTo(...), cudaMemPrefetchAsync(...), cudaMemcpy2D(...), cudaMemcpy2DAsync(...), cudaMemcpy3D(...),
    cudaMemcpy3DAsync(...), cudaMemcpyPeer(...), cudaMemcpyPeerAsync(...), cudaMemset2D(...), cudaMemset2DAsync(...),
    cudaMemset3D(...), cudaMemset3DAsync(...), cudaOccupancyAvailableDynamicSMemPerBlock(...),
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(...), cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(...),
    cudaOccupancyMaxPotentialBlockSize(...), cudaOccupancyMaxPotentialBlockSizeVariableSMem(...),
    cudaOccupancyMaxPotentialBlockSizeWithFlags(...), cudaPointerGetAttributes(...), cudaRuntimeGetVersion(...),
    cudaSetDevice(...), cudaSetDeviceFlags(...), cudaStreamAddCallback(...), cudaStreamAttachMemAsync(...),
    cudaStreamBeginCapture(...), cudaStreamCreate(...), cudaStreamCreateWithFlags(...),
    cudaStreamCreateWithPriority(...), cudaStreamDestroy(...), cudaStreamEndCapture(...), cudaStreamGetFlags(...),
    cudaStreamGetPriority(...), cudaStreamQuery(...), cudaStreamSynchronize(...), cudaStreamWaitEvent(...),
    cudaThreadSetCacheConfig(...);
