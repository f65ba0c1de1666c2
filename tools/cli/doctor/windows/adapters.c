#include "tools/cli/doctor/windows/adapters.h"

#include "tools/support/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

/* These need windows.h first. */
#include <cfgmgr32.h>
#include <regstr.h>
#include <setupapi.h>

#define DISPLAY_CLASS "{4d36e968-e325-11ce-bfc1-08002be10318}"
#define ACCELERATOR_CLASS "{f01a9d53-3ff6-48d2-9f97-c8a7004be10c}"
#define COMPONENT_CLASS "{5c4c3332-344d-483c-8739-259e934c9cc8}"

typedef struct {
    HDEVINFO set;
    SP_DEVINFO_DATA data;
} device;

/* `text` has zeros, and keeps two at its end, as a list of texts needs. */
static void read_text(device *from, DWORD property, char text[ADAPTER_TEXT_SIZE]) {
    SetupDiGetDeviceRegistryPropertyA(from->set, &from->data, property, NULL, (BYTE *)text, ADAPTER_TEXT_SIZE - 2,
                                      NULL);
}

static DWORD read_number(device *from, DWORD property) {
    DWORD number = 0;
    SetupDiGetDeviceRegistryPropertyA(from->set, &from->data, property, NULL, (BYTE *)&number, sizeof number, NULL);
    return number;
}

/* A GPU that has no driver at all has no class in Windows, but still has its class on the bus. */
static bool is_in_pci_display_class(device *from) {
    char ids[ADAPTER_TEXT_SIZE] = "";
    read_text(from, SPDRP_COMPATIBLEIDS, ids);
    for (const char *id = ids; *id; id += strlen(id) + 1)
        if (strncmp(id, "PCI\\CC_03", strlen("PCI\\CC_03")) == 0) return true;
    return false;
}

static unsigned long find_problem(device *from) {
    if (read_number(from, SPDRP_CONFIGFLAGS) & CONFIGFLAG_DISABLED) return CM_PROB_DISABLED;
    ULONG status = 0, problem = 0;
    CM_Get_DevNode_Status(&status, &problem, from->data.DevInst, 0);
    return status & DN_HAS_PROBLEM ? problem : status & DN_NEED_RESTART ? CM_PROB_NEED_RESTART : 0;
}

static void find_on_bus(device *from, adapter *found) {
    char id[MAX_DEVICE_ID_LEN + 1] = "";
    SetupDiGetDeviceInstanceIdA(from->set, &from->data, id, sizeof id, NULL);
    const char *vendor = strstr(id, "PCI\\VEN_"), *model = strstr(id, "&DEV_");
    if (vendor != id || !model) return;
    found->vendor = strtoul(vendor + strlen("PCI\\VEN_"), NULL, 16);
    found->model = strtoul(model + strlen("&DEV_"), NULL, 16);
    DWORD bus, place = read_number(from, SPDRP_ADDRESS);
    if (!SetupDiGetDeviceRegistryPropertyA(from->set, &from->data, SPDRP_BUSNUMBER, NULL, (BYTE *)&bus, sizeof bus,
                                           NULL))
        return;
    snprintf(found->address, sizeof found->address, "%04lx:%02lx:%02lx.%lx", bus >> 8 & 0xffff, bus & 0xff,
             place >> 16 & 0xff, place & 0xf);
}

/* Of a list of texts, the loaders take the first. */
static void read_value(const char *key, const char *name, char text[ADAPTER_TEXT_SIZE]) {
    DWORD size = ADAPTER_TEXT_SIZE;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, NULL, text, &size))
        *text = '\0';
}

static void find_compute_drivers(device *from, adapter *found) {
    char driver[ADAPTER_TEXT_SIZE] = "";
    read_text(from, SPDRP_DRIVER, driver);
    if (!*driver) return;
    snprintf(found->key, sizeof found->key, "SYSTEM\\CurrentControlSet\\Control\\Class\\%.200s", driver);
    read_value(found->key, "OpenCLDriverName", found->opencl_driver);
    read_value(found->key, "LevelZeroDriverPath", found->level_zero_driver);
}

/* Returns whether the device is one of those wanted. */
static bool describe(device *from, adapter *found) {
    char class[ADAPTER_TEXT_SIZE] = "";
    read_text(from, SPDRP_CLASSGUID, class);
    *found = (adapter){.is_gpu = _stricmp(class, DISPLAY_CLASS) == 0 || is_in_pci_display_class(from)};
    if (!found->is_gpu && _stricmp(class, ACCELERATOR_CLASS) != 0 && _stricmp(class, COMPONENT_CLASS) != 0)
        return false;
    found->problem = find_problem(from);
    read_text(from, SPDRP_DEVICEDESC, found->name);
    read_text(from, SPDRP_SERVICE, found->service);
    find_on_bus(from, found);
    find_compute_drivers(from, found);
    return true;
}

const adapter *list_adapters(unsigned *count) {
    static adapter *adapters; /* with room for one more */
    static unsigned adapter_count;
    if (!adapters) {
        adapters = allocate(sizeof *adapters);
        device each = {SetupDiGetClassDevsA(NULL, NULL, NULL, DIGCF_ALLCLASSES | DIGCF_PRESENT),
                       {.cbSize = sizeof each.data}};
        for (DWORD i = 0; SetupDiEnumDeviceInfo(each.set, i, &each.data); i++)
            if (describe(&each, &adapters[adapter_count]))
                adapters = allocated(realloc(adapters, (++adapter_count + 1) * sizeof *adapters));
        SetupDiDestroyDeviceInfoList(each.set);
    }
    *count = adapter_count;
    return adapters;
}
