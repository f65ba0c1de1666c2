/* `ambi doctor`, on machines made of a folder: root/etc, root/sys and root/dev. */
#include "tests/tools/cli/findings.h"

#include <stdio.h>

static const char doctor[] = "ambi doctor --root root";

/* The machine starts with PoCL and no GPU. */
static void build_machine(void) {
    enter_folder();
    shell(0, "mkdir -p root/etc/OpenCL root/sys/bus/pci/devices root/dev/dri; ln -s root/etc/OpenCL/vendors vendors;"
             "cp -r \"$OCL_ICD_VENDORS\" root/etc/OpenCL/vendors");
    unsetenv("OCL_ICD_VENDORS");
    unsetenv("AMBI_BACKEND");
    setenv("LD_AUDIT", BUILD_FOLDER "/tests/tools/cli/fakes/libhide.so", 1);
    setenv("FAKE_ABSENT", "libze_intel_gpu*", 1);
}

TestSuite(doctor, .init = build_machine, .fini = leave_folder);

/* `driver` and `node` may be "". */
static void add_gpu(const char *address, const char *vendor, const char *driver, const char *node) {
    shell(0,
          "cd root/sys/bus/pci/devices; mkdir %s; cd %s; echo 0x030000 >class; echo %s >vendor; echo 0x1234 >device;"
          "driver=%s node=%s; [ -z $driver ] || ln -s ../../drivers/$driver driver; mkdir -p drm/$node",
          address, address, vendor, driver, node);
}

static const json_t *examine(int status, const char *settings) {
    shell(status, "%s %s --json", settings, doctor);
    return printed_json();
}

/* The finding's command must bring a device back. */
static void expect_cure(const json_t *finding, const char *settings) {
    cr_assert_not_null(text_of(finding, "command"));
    shell(0, "export TMPDIR=\"$PWD\" OPENCL_VENDOR_PATH=vendors %s; %s; ambi devices", settings,
          text_of(finding, "command"));
}

/* ---- Loaders and drivers ---- */

Test(doctor, a_sound_machine_has_no_findings_and_the_report_ends_with_the_choice) {
    const json_t *report = examine(0, "");
    expect_json(report, "findings", "[]");
    expect_json(report, "drivers/0/devices/0/type", "\"CPU\"");
    expect_json(report, "choice/device/id", "\"opencl:0\"");
    shell(0, "%s | tail -n 1 | grep '^Ambi would choose .* (opencl:0): it is the only device.$'", doctor);
}

Test(doctor, the_choice_is_explained) {
    static const char *const cases[][2] = {
        {"ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\"", "(level_zero:0): it is the first discrete GPU"},
        {"ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" AMBI_SIM_PROFILE=integrated", "there is no discrete GPU"},
        {"ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" AMBI_DEVICE=cpu", "(opencl:0): AMBI_DEVICE=cpu asks for it"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_text(shell(0, "%s %s | tail -n 1", cases[i][0], doctor).out, cases[i][1]);
    expect_text(text_of(json_object_get(examine(1, "AMBI_DEVICE=abacus"), "choice"), "reason"), "abacus");
}

Test(doctor, no_loader) {
    const json_t *report = examine(1, "FAKE_ABSENT='@(libOpenCL|libze_)*'");
    expect_finding(report, "no-loader", "libOpenCL.so.1", "ocl-icd-libopencl1");
    expect_finding(report, "no-loader", "libze_loader.so.1", "libze1");
    expect_json(report, "choice/device", "null");

    /* Level Zero's loader is worth a word only if there is a driver for it. */
    expect_json(examine(0, "FAKE_ABSENT='libze_*'"), "findings", "[]");
    report = examine(0, "FAKE_ABSENT='libze_*' ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\"");
    expect_json(expect_finding(report, "no-loader", "libze", "libze1"), "severity", "\"note\"");
}

Test(doctor, a_driver_that_is_named_twice_counts_once) {
    cr_expect_eq(json_array_size(json_object_get(examine(0, "OCL_ICD_FILENAMES=libpocl.so.2"), "drivers")), 1);
}

Test(doctor, no_icd_file) {
    shell(0, "rm vendors/*");
    expect_finding(examine(1, ""), "no-icd-file", "root/etc/OpenCL/vendors", "pocl-opencl-icd");
}

Test(doctor, drivers_that_do_not_load) {
    shell(0, "cd vendors; echo libgone.so >\"$(printf 'gone\\377.icd')\"; : >empty.icd; echo libm.so.6 >other.icd;"
             "echo \"$FAKES/libneedy.so\" >needy.icd; echo \"$SOURCE/LICENSE\" >text.icd");
    const json_t *report = examine(1, "FAKE_ABSENT='@(libze_intel_gpu|libfaulty)*'");
    expect_finding(report, "missing-library", "libgone.so", "gone\\xff.icd");
    expect_finding(report, "bad-icd-file", "empty.icd is empty", "Reinstall");
    expect_finding(report, "not-a-driver", "libm.so.6", "other.icd");
    expect_finding(report, "missing-dependency", "needs libfaulty.so", "libfaulty.so");
    expect_finding(report, "not-loadable", "invalid ELF header", "Reinstall");
    expect_json(report, "choice/device/id", "\"opencl:0\"");
}

Test(doctor, an_opencl_driver_that_takes_the_process_down) {
    static const char *const faults[][3] = {
        {"FAKE_FAULT=crash", "crash", "faulty.icd, crashes (Aborted). It printed:\nfake driver: giving up"},
        {"FAKE_FAULT=exit", "crash", "faulty.icd, ends the process (status 3)"},
    };
    shell(0, "echo \"$FAKES/libfaulty.so\" >vendors/faulty.icd");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const json_t *report = examine(1, faults[i][0]);
        expect_json(report, "drivers/1/devices/0/type", "\"CPU\"");
        expect_cure(expect_finding(report, faults[i][1], faults[i][2], "leave it out"), faults[i][0]);
        shell(0, "echo \"$FAKES/libneedy.so\" >vendors/second.icd"); /* two sound drivers need another command */
    }
}

Test(doctor, a_driver_that_hangs) {
    shell(0, "rm vendors/*; echo \"$FAKES/libfaulty.so\" >vendors/faulty.icd");
    shell(1, "FAKE_FAULT=hang %s --json --timeout 0.5", doctor);
    const json_t *finding = expect_finding(printed_json(), "hang", "faulty.icd, hangs (no answer in 0.5 s)", "");
    expect_json(finding, "command", "\"export AMBI_BACKEND=level_zero\"");
}

Test(doctor, a_level_zero_driver_that_crashes) {
    static const char settings[] = "FAKE_FAULT=crash ZE_ENABLE_ALT_DRIVERS=\"$FAKES/libfaulty.so,$SIMULATOR\"";
    const json_t *report = examine(1, settings);
    expect_json(report, "drivers/1/devices/1/simulated", "true");
    expect_cure(expect_finding(report, "crash", "Level Zero driver", "leave it out"), settings);
}

Test(doctor, variables_that_hide_devices) {
    static const char backend[] = "AMBI_BACKEND=opencl ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" CUDA_VISIBLE_DEVICES=";
    const json_t *report = examine(1, backend);
    expect_finding(report, "hidden-by-variable", "AMBI_BACKEND='opencl' hides", "");
    cr_expect_eq(json_array_size(json_object_get(report, "findings")), 1, "an innocent variable was blamed");

    expect_cure(expect_finding(examine(1, "OCL_ICD_VENDORS=root"), "hidden-by-variable", "OCL_ICD_VENDORS", ""),
                "OCL_ICD_VENDORS=root");
    expect_finding(examine(1, "OCL_ICD_VENDORS=root AMBI_BACKEND=ze"), "hidden-by-variable", "together hide", "");
}

/* ---- GPUs ---- */

Test(doctor, gpus_without_a_kernel_driver) {
    add_gpu("0000:00:02.0", "0x8086", "", "");
    add_gpu("0000:01:00.0", "0x10de", "nouveau", "renderD128");
    add_gpu("0000:02:00.0", "0x1002", "vfio-pci", "");
    add_gpu("0000:03:00.0", "0x1a03", "ast", ""); /* a server's console, which computes nothing */
    const json_t *report = examine(1, "");
    cr_expect_eq(json_array_size(json_object_get(report, "gpus")), 3);
    expect_finding(report, "no-kernel-driver", "Intel GPU at 0000:00:02.0", "i915");
    expect_finding(report, "no-kernel-driver", "nouveau", "nvidia-driver");
    expect_finding(report, "passed-through", "AMD GPU", "vfio-pci");
}

Test(doctor, gpus_step_by_step_from_a_bare_container) {
    add_gpu("0000:00:02.0", "0x8086", "i915", "renderD128");
    add_gpu("0000:01:00.0", "0x10de", "nvidia", "");
    add_gpu("0000:02:00.0", "0x1002", "amdgpu", "renderD129");
    const json_t *report = examine(1, "");
    expect_finding(report, "node-missing", "/dev/dri/renderD128", "--device /dev/dri");
    expect_finding(report, "node-missing", "/dev/nvidiactl", "--gpus all");

    shell(0, "cd root/dev; touch dri/renderD128 dri/renderD129 nvidiactl");
    report = examine(1, "");
    expect_finding(report, "no-compute-driver", "Intel", "intel-opencl-icd");
    expect_finding(report, "no-compute-driver", "NVIDIA", "nvidia-opencl-icd");
    expect_finding(report, "no-compute-driver", "AMD", "mesa-opencl-icd");

    shell(0, "cp \"$FAKES/libfaulty.so\" libnvidia-opencl.so.1; echo ./libnvidia-opencl.so.1 >vendors/nvidia.icd");
    expect_finding(examine(1, ""), "not-offered", "NVIDIA", "nvidia-smi");
}

Test(doctor, a_gpu_that_works_has_no_finding) {
    add_gpu("0000:03:00.0", "0x8086", "xe", "renderD128");
    shell(0, "touch root/dev/dri/renderD128");
    expect_json(examine(0, "ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\""), "findings", "[]");
}

Test(doctor, a_render_node_that_the_user_may_not_open) {
    obey_file_modes();
    add_gpu("0000:00:02.0", "0x8086", "i915", "renderD128");
    shell(0, "touch root/dev/dri/renderD128; chmod 0 root/dev/dri/renderD128");
    const json_t *finding = expect_finding(examine(1, ""), "node-denied", "/dev/dri/renderD128", "Join the group");
    expect_text(text_of(finding, "command"), "usermod -aG");
}

/* ---- The self-test ---- */

Test(doctor, the_self_test_passes_on_opencl) {
    shell(0, "%s --self-test --json", doctor);
    cr_expect_eq(count_results(printed_json(), "passed"), 21);
}

Test(doctor, the_self_test_passes_on_level_zero_and_skips_what_the_device_lacks) {
    shell(0, "ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" AMBI_SIM_PROFILE=integrated %s --self-test --json", doctor);
    const json_t *report = printed_json();
    cr_expect_eq(count_results(report, "passed"), 20);
    expect_json(report, "self_test/14/detail", "\"The device has no fp64.\"");
}

Test(doctor, the_self_test_catches_a_driver_that_ignores_barriers) {
    outcome result = shell(1, "ZE_ENABLE_ALT_DRIVERS=\"$SIMULATOR\" AMBI_SIM_DROP_BARRIERS=1 %s --self-test", doctor);
    expect_text(result.out, "FAILED   dependent launches");
    expect_text(result.out, "FAILED   a replayed graph");
    expect_text(result.out, "Do not trust results");
}

/* In capture mode, Intel's driver accepts every call and moves no data. */
Test(doctor, every_check_of_the_self_test_can_fail) {
    shell(1,
          "FAKE_ABSENT= NEOReadDebugKeys=1 SetCommandStreamReceiver=1 UseAubStream=0 AUBDumpCaptureFileName=/dev/null "
          "ProductFamilyOverride=skl AMBI_BACKEND=level_zero %s --self-test --json",
          doctor);
    const json_t *report = printed_json();
    if (!json_object_get(report, "self_test")) cr_skip_test("Intel's Level Zero driver is not installed");
    cr_expect_eq(count_results(report, "failed"), 21);
    expect_text(text_of(json_array_get(json_object_get(report, "self_test"), 0), "detail"), "device memory: element");
}
