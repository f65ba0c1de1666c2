/* The types of CUDA's runtime, for host code that stands in a file with kernels. That code is checked but never
 * translated, so neither the enumerations' values nor the structs' layouts mean anything. */
#pragma once
#pragma clang system_header

#define __DRIVER_TYPES_H__ /* sources test for it */

typedef enum cudaError {
    cudaSuccess,
    cudaErrorAssert,
    cudaErrorCooperativeLaunchTooLarge,
    cudaErrorCudartUnloading,
    cudaErrorDevicesUnavailable,
    cudaErrorIllegalAddress,
    cudaErrorInitializationError,
    cudaErrorInsufficientDriver,
    cudaErrorInvalidConfiguration,
    cudaErrorInvalidDevice,
    cudaErrorInvalidDeviceFunction,
    cudaErrorInvalidDevicePointer,
    cudaErrorInvalidMemcpyDirection,
    cudaErrorInvalidPitchValue,
    cudaErrorInvalidResourceHandle,
    cudaErrorInvalidSymbol,
    cudaErrorInvalidValue,
    cudaErrorLaunchFailure,
    cudaErrorLaunchOutOfResources,
    cudaErrorLaunchTimeout,
    cudaErrorMemoryAllocation,
    cudaErrorMisalignedAddress,
    cudaErrorMissingConfiguration,
    cudaErrorNoDevice,
    cudaErrorNoKernelImageForDevice,
    cudaErrorNotPermitted,
    cudaErrorNotReady,
    cudaErrorNotSupported,
    cudaErrorPeerAccessAlreadyEnabled,
    cudaErrorPeerAccessNotEnabled,
    cudaErrorUnknown,
} cudaError_t;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
typedef struct cudaArray *cudaArray_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseUnsetAccessedBy,
};
enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};
enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault, cudaSharedmemCarveoutMaxShared, cudaSharedmemCarveoutMaxL1 };
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};
enum cudaLimit {
    cudaLimitStackSize,
    cudaLimitPrintfFifoSize,
    cudaLimitMallocHeapSize,
    cudaLimitMaxL2FetchGranularity,
    cudaLimitPersistingL2CacheSize
};
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed
};

enum cudaDeviceAttr {
    cudaDevAttrAsyncEngineCount,
    cudaDevAttrCanMapHostMemory,
    cudaDevAttrClockRate,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrComputeMode,
    cudaDevAttrConcurrentKernels,
    cudaDevAttrConcurrentManagedAccess,
    cudaDevAttrCooperativeLaunch,
    cudaDevAttrEccEnabled,
    cudaDevAttrGlobalMemoryBusWidth,
    cudaDevAttrIntegrated,
    cudaDevAttrKernelExecTimeout,
    cudaDevAttrL2CacheSize,
    cudaDevAttrManagedMemory,
    cudaDevAttrMaxBlockDimX,
    cudaDevAttrMaxBlockDimY,
    cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxBlocksPerMultiprocessor,
    cudaDevAttrMaxGridDimX,
    cudaDevAttrMaxGridDimY,
    cudaDevAttrMaxGridDimZ,
    cudaDevAttrMaxRegistersPerBlock,
    cudaDevAttrMaxRegistersPerMultiprocessor,
    cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlockOptin,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor,
    cudaDevAttrMaxThreadsPerBlock,
    cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrMemoryClockRate,
    cudaDevAttrMemoryPoolsSupported,
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrPageableMemoryAccess,
    cudaDevAttrTotalConstantMemory,
    cudaDevAttrUnifiedAddressing,
    cudaDevAttrWarpSize,
};

/* Flags, and other plain numbers. */
enum : int {
    cudaCpuDeviceId,
    cudaDeviceBlockingSync,
    cudaDeviceMapHost,
    cudaDeviceScheduleAuto,
    cudaDeviceScheduleBlockingSync,
    cudaDeviceScheduleSpin,
    cudaDeviceScheduleYield,
    cudaEventBlockingSync,
    cudaEventDefault,
    cudaEventDisableTiming,
    cudaEventInterprocess,
    cudaHostAllocDefault,
    cudaHostAllocMapped,
    cudaHostAllocPortable,
    cudaHostAllocWriteCombined,
    cudaHostRegisterDefault,
    cudaHostRegisterMapped,
    cudaHostRegisterPortable,
    cudaMemAttachGlobal,
    cudaMemAttachHost,
    cudaMemAttachSingle,
    cudaOccupancyDefault,
    cudaStreamNonBlocking,
};
#define cudaStreamDefault 0 /* sources pass it as a stream too */

typedef struct CUuuid_st {
    char bytes[16];
} cudaUUID_t;

struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    size_t memPitch, reservedSharedMemPerBlock, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor,
        textureAlignment, texturePitchAlignment, totalConstMem, totalGlobalMem;
    int maxGridSize[3], maxThreadsDim[3], maxTexture1D, maxTexture2D[2], maxTexture3D[3];
    int asyncEngineCount, canMapHostMemory, clockRate, computeMode, computePreemptionSupported, concurrentKernels,
        concurrentManagedAccess, cooperativeLaunch, cooperativeMultiDeviceLaunch, deviceOverlap, ECCEnabled, integrated,
        isMultiGpuBoard, kernelExecTimeoutEnabled, l2CacheSize, major, managedMemory, maxBlocksPerMultiProcessor,
        maxThreadsPerBlock, maxThreadsPerMultiProcessor, memoryBusWidth, memoryClockRate, minor, multiProcessorCount,
        pageableMemoryAccess, pciBusID, pciDeviceID, pciDomainID, persistingL2CacheMaxSize, regsPerBlock,
        regsPerMultiprocessor, streamPrioritiesSupported, tccDriver, unifiedAddressing, warpSize;
};

struct cudaFuncAttributes {
    size_t constSizeBytes, localSizeBytes, sharedSizeBytes;
    int binaryVersion, maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
};

struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};
struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
};
struct cudaExtent {
    size_t width, height, depth;
};
struct cudaPos {
    size_t x, y, z;
};
struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};

struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};
struct cudaMemsetParams {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};
struct cudaHostNodeParams {
    cudaHostFn_t fn;
    void *userData;
};
