/* The tables in which the simulator has no entry. An old loader still refuses a driver that does not export them. */
#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

#define EMPTY_TABLE(getter, type)                                                                                      \
    ze_result_t getter##ProcAddrTable(ze_api_version_t version, type##_dditable_t *pDdiTable) {                        \
        (void)version;                                                                                                 \
        (void)pDdiTable;                                                                                               \
        return ZE_RESULT_SUCCESS;                                                                                      \
    }

EMPTY_TABLE(zeGetDeviceExp, ze_device_exp)
EMPTY_TABLE(zeGetImageExp, ze_image_exp)
EMPTY_TABLE(zeGetEventExp, ze_event_exp)
EMPTY_TABLE(zeGetPhysicalMem, ze_physical_mem)
EMPTY_TABLE(zeGetVirtualMem, ze_virtual_mem)
EMPTY_TABLE(zeGetFabricVertexExp, ze_fabric_vertex_exp)
EMPTY_TABLE(zeGetFabricEdgeExp, ze_fabric_edge_exp)
EMPTY_TABLE(zetGetDevice, zet_device)
EMPTY_TABLE(zetGetContext, zet_context)
EMPTY_TABLE(zetGetCommandList, zet_command_list)
EMPTY_TABLE(zetGetModule, zet_module)
EMPTY_TABLE(zetGetKernel, zet_kernel)
EMPTY_TABLE(zetGetMetricGroup, zet_metric_group)
EMPTY_TABLE(zetGetMetricGroupExp, zet_metric_group_exp)
EMPTY_TABLE(zetGetMetric, zet_metric)
EMPTY_TABLE(zetGetMetricStreamer, zet_metric_streamer)
EMPTY_TABLE(zetGetMetricQueryPool, zet_metric_query_pool)
EMPTY_TABLE(zetGetMetricQuery, zet_metric_query)
EMPTY_TABLE(zetGetTracerExp, zet_tracer_exp)
EMPTY_TABLE(zetGetDebug, zet_debug)
EMPTY_TABLE(zesGetDriver, zes_driver)
EMPTY_TABLE(zesGetDevice, zes_device)
EMPTY_TABLE(zesGetScheduler, zes_scheduler)
EMPTY_TABLE(zesGetPerformanceFactor, zes_performance_factor)
EMPTY_TABLE(zesGetPower, zes_power)
EMPTY_TABLE(zesGetFrequency, zes_frequency)
EMPTY_TABLE(zesGetEngine, zes_engine)
EMPTY_TABLE(zesGetStandby, zes_standby)
EMPTY_TABLE(zesGetFirmware, zes_firmware)
EMPTY_TABLE(zesGetMemory, zes_memory)
EMPTY_TABLE(zesGetFabricPort, zes_fabric_port)
EMPTY_TABLE(zesGetTemperature, zes_temperature)
EMPTY_TABLE(zesGetPsu, zes_psu)
EMPTY_TABLE(zesGetFan, zes_fan)
EMPTY_TABLE(zesGetLed, zes_led)
EMPTY_TABLE(zesGetRas, zes_ras)
EMPTY_TABLE(zesGetDiagnostics, zes_diagnostics)
