#include "tools/cli/doctor/gpus.h"

#include "base/vendors.h"
#include "tools/cli/doctor/system.h"

static size_t count_gpus(const json_t *devices, const gpu_vendor *vendor) {
    size_t count = 0, index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        count += device_is_gpu(device) && json_integer_value(json_object_get(device, "vendor_id")) == vendor->id;
    }
    return count;
}

static size_t count_offered(const examination *exam, const gpu_vendor *vendor, const char *backend) {
    size_t count = 0, index;
    json_t *driver;
    json_array_foreach(exam->drivers, index, driver) {
        if (strcmp(json_get_text(driver, "backend"), backend) == 0)
            count += count_gpus(json_object_get(driver, "devices"), vendor);
    }
    return count;
}

/* One that loads, if there is a choice. */
static const json_t *find_compute_driver(const examination *exam, const gpu_vendor *vendor) {
    const json_t *found = NULL;
    size_t index;
    json_t *driver;
    json_array_foreach(exam->drivers, index, driver) {
        bool is_vendors = false;
        for (const char *const *part = vendor->libraries; *part; part++)
            is_vendors |= strstr(json_get_text(driver, "library"), *part) != NULL;
        if (is_vendors && (!found || json_object_get(driver, "devices"))) found = driver;
    }
    return found;
}

static void report_no_compute_driver(examination *exam, const gpu_vendor *vendor, const char *title) {
    const json_t *driver = find_compute_driver(exam, vendor);
    if (!driver)
        add_finding(exam, PROBLEM, "no-compute-driver", format_text("%s has no compute driver.", title),
                    format_text("%s", vendor->compute_remedy));
    else if (json_object_get(driver, "devices")) /* one that does not load has its own finding */
        add_finding(exam, PROBLEM, "not-offered",
                    format_text("%s is not offered by its driver, %s.", title, json_get_text(driver, "library")),
                    format_text("%s", vendor->unoffered_remedy));
}

static size_t count_most_offered(const examination *exam, const gpu_vendor *vendor) {
    size_t level_zero = count_offered(exam, vendor, "level_zero"), opencl = count_offered(exam, vendor, "opencl");
    return level_zero > opencl ? level_zero : opencl;
}

severity severity_for_gpu(const examination *exam, const gpu_vendor *vendor) {
    return count_most_offered(exam, vendor) > 0 ? NOTE : PROBLEM;
}

void check_compute_driver(examination *exam, const gpu_vendor *vendor, const char *title, size_t place) {
    size_t offered = count_most_offered(exam, vendor), level_zero = count_offered(exam, vendor, "level_zero");
    if (count_gpus(exam->hidden, vendor) > 0) return;
    if (offered == 0)
        report_no_compute_driver(exam, vendor, title);
    else if (place == offered)
        add_finding(exam, NOTE, "not-offered",
                    format_text("The bus has more %s GPUs than the %zu that the drivers offer.", vendor->name, offered),
                    format_text("%s%s", advice.fewer_gpus, vendor->unoffered_remedy));
    else if (place == 0 && level_zero == 0 && vendor->id == INTEL_VENDOR_ID)
        add_finding(exam, NOTE, "no-level-zero",
                    format_text("%s is offered by OpenCL but not by Level Zero, so Ambi uses OpenCL.", title),
                    format_text("%s", vendor->compute_remedy));
}
