/* Makes the simulator its own ze_loader.dll, since Debian has no loader for Windows. It has the calls that Ambi needs.
 */
#include <level_zero/ze_ddi.h>

/* Every argument in Level Zero is an integer or a pointer, and no call has more than twelve. On x64 Windows each takes
 * one word, and the caller removes them, so one signature passes on any call. */
typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l

#define FORWARD(symbol, Table, table, Name)                                                                            \
    __declspec(dllexport) ze_result_t forward_##symbol(PARAMETERS) __asm__(#symbol);                                   \
    ze_result_t forward_##symbol(PARAMETERS) {                                                                         \
        ze_##table##_dditable_t calls;                                                                                 \
        zeGet##Table##ProcAddrTable(ZE_API_VERSION_1_4, &calls);                                                       \
        return ((ze_result_t(*)(PARAMETERS))(void (*)(void))calls.pfn##Name)(a, b, c, d, e, f, g, h, i, j, k, l);      \
    }
#define CALL(Table, table, Name) FORWARD(ze##Table##Name, Table, table, Name)

FORWARD(zeInit, Global, global, Init)
FORWARD(zeKernelSetGlobalOffsetExp, KernelExp, kernel_exp, SetGlobalOffsetExp)
CALL(Driver, driver, Get)
CALL(Driver, driver, GetApiVersion)
CALL(Driver, driver, GetProperties)
CALL(Driver, driver, GetExtensionProperties)
CALL(Device, device, Get)
CALL(Device, device, GetProperties)
CALL(Device, device, GetComputeProperties)
CALL(Device, device, GetModuleProperties)
CALL(Device, device, GetMemoryProperties)
CALL(Device, device, GetImageProperties)
CALL(Device, device, GetCommandQueueGroupProperties)
CALL(Context, context, Create)
CALL(Context, context, Destroy)
CALL(Context, context, MakeMemoryResident)
CALL(Context, context, EvictMemory)
CALL(Mem, mem, AllocDevice)
CALL(Mem, mem, AllocHost)
CALL(Mem, mem, AllocShared)
CALL(Mem, mem, Free)
CALL(Mem, mem, GetAllocProperties)
CALL(Mem, mem, GetAddressRange)
CALL(Image, image, Create)
CALL(Image, image, Destroy)
CALL(Sampler, sampler, Create)
CALL(Sampler, sampler, Destroy)
CALL(Module, module, Create)
CALL(Module, module, Destroy)
CALL(Module, module, GetNativeBinary)
CALL(ModuleBuildLog, module_build_log, GetString)
CALL(ModuleBuildLog, module_build_log, Destroy)
CALL(Kernel, kernel, Create)
CALL(Kernel, kernel, Destroy)
CALL(Kernel, kernel, GetProperties)
CALL(Kernel, kernel, SetArgumentValue)
CALL(Kernel, kernel, SetGroupSize)
CALL(Kernel, kernel, SetIndirectAccess)
CALL(EventPool, event_pool, Create)
CALL(EventPool, event_pool, Destroy)
CALL(Event, event, Create)
CALL(Event, event, Destroy)
CALL(Event, event, HostReset)
CALL(Event, event, HostSynchronize)
CALL(Event, event, QueryKernelTimestamp)
CALL(CommandList, command_list, Create)
CALL(CommandList, command_list, CreateImmediate)
CALL(CommandList, command_list, Close)
CALL(CommandList, command_list, Destroy)
CALL(CommandList, command_list, AppendBarrier)
CALL(CommandList, command_list, AppendWaitOnEvents)
CALL(CommandList, command_list, AppendLaunchKernel)
CALL(CommandList, command_list, AppendMemoryCopy)
CALL(CommandList, command_list, AppendMemoryCopyRegion)
CALL(CommandList, command_list, AppendMemoryFill)
CALL(CommandList, command_list, AppendImageCopyFromMemory)
CALL(CommandList, command_list, AppendImageCopyToMemory)
