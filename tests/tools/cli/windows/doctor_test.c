/* `ambi doctor`, on machines made of keys in the registry of a private prefix. Wine's OpenCL.dll reads none of them,
 * and offers the host's PoCL. */
#include "tests/tools/cli/findings.h"

#include <stdio.h>
#include <stdlib.h>

#define KEY(path) "[HKEY_LOCAL_MACHINE\\" path "]\n"
#define VENDORS "SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define BUS "SYSTEM\\CurrentControlSet\\Enum\\PCI"
#define CLASSES "SYSTEM\\CurrentControlSet\\Control\\Class\\"
#define DISPLAY "{4d36e968-e325-11ce-bfc1-08002be10318}"
#define COMPONENT "{5c4c3332-344d-483c-8739-259e934c9cc8}"

/* In C:\é, as a .reg file has it. */
#define DRIVER(name) "\"C:\\\\é\\\\" name "\""

static FILE *machine;

/* It starts with no GPU and no registered driver. */
static void build_machine(void) {
    enter_folder();
    unsetenv("AMBI_BACKEND");
    char *folder = NULL;
    cr_assert_gt(asprintf(&folder, "%s/drive_c/é", shell(0, "printf %%s \"${WINE%%/*}\"").out), 0);
    setenv("DRIVERS", folder, 1);
    free(folder);
    shell(0, "rm -rf \"$DRIVERS\"; mkdir \"$DRIVERS\"; cp \"$FAKES\"/*.dll \"$DRIVERS\"");
    machine = fopen("machine", "w");
    cr_assert_not_null(machine);
    fputs("Windows Registry Editor Version 5.00\n[-HKEY_LOCAL_MACHINE\\" VENDORS "]\n[-HKEY_LOCAL_MACHINE\\" BUS "]\n",
          machine);
}

static void leave_machine(void) {
    if (machine) fclose(machine);
    leave_folder();
}

TestSuite(doctor, .init = build_machine, .fini = leave_machine);

/* `values` are the device's, and `driver_values` those of its driver's key. */
static void add_device(const char *class, const char *vendor, int number, const char *values,
                       const char *driver_values) {
    fprintf(machine, KEY(BUS "\\VEN_%s&DEV_1234\\%d"), vendor, number);
    fprintf(machine, "\"ClassGUID\"=\"%s\"\n\"DeviceDesc\"=\"card %d\"\n", class, number);
    fprintf(machine, "\"Driver\"=\"%s\\\\010%d\"\n%s\n", class, number, values);
    fprintf(machine, "[-HKEY_LOCAL_MACHINE\\" CLASSES "%s\\010%d]\n", class, number);
    fprintf(machine, KEY(CLASSES "%s\\010%d") "%s\n", class, number, driver_values);
}

static const json_t *examine(int status, const char *settings, const char *options) {
    fflush(machine);
    shell(0, "iconv -f UTF-8 -t UTF-16 machine >machine.reg && \"$WINE\" reg import machine.reg");
    const char *printed = shell(status, "%s ambi doctor --json %s", settings, options).out;
    static const char *const linux_words[] = {"apt",  "LD_LIBRARY", ".icd",    ".so",
                                              "/etc", "/dev/",      "export ", "container"};
    for (size_t i = 0; i < sizeof linux_words / sizeof *linux_words; i++) {
        const char *word = strstr(printed, linux_words[i]);
        cr_expect(!word || strncmp(word, "apter", 5) == 0, "Linux's %s is in:\n%s", linux_words[i], printed);
    }
    return printed_json();
}

/* ---- Loaders and drivers ---- */

Test(doctor, a_sound_machine_has_no_findings) {
    fputs(KEY(VENDORS) DRIVER("faulty.dll") "=dword:00000000\n", machine);
    const json_t *report = examine(0, "", "");
    expect_json(report, "findings", "[]");
    expect_text(text_of(report, "system"), "Windows ");
    expect_json(report, "drivers/0/path", DRIVER("faulty.dll"));
    expect_json(report, "choice/device/id", "\"opencl:0\"");
}

Test(doctor, a_machine_without_a_graphics_driver) {
    add_device(DISPLAY, "8086", 1, "\"Service\"=\"BasicDisplay\"", "");
    shell(0, "cp \"$FAKES/faulty.dll\" ze_loader.dll");
    const json_t *report = examine(1, "WINEDLLOVERRIDES=opencl=", "");
    expect_finding(report, "no-loader", "OpenCL.dll", "System32");
    expect_finding(report, "no-loader", "ze_loader.dll", "Intel's graphics driver");
    expect_finding(report, "no-registered-driver", VENDORS, "CPU Runtime");
    expect_finding(report, "no-kernel-driver", "Basic Display Adapter", "Intel's site");
    expect_json(report, "choice/device", "null");
}

/* The numbers that mark a 64-bit DLL become those of a 32-bit one. */
Test(doctor, drivers_that_do_not_load) {
    shell(0,
          "cd \"$DRIVERS\"; cp \"$SOURCE/LICENSE\" text.dll; cp \"$BUILD/bin/ambi.dll\" other.dll;"
          "perl -0777 -pe 's/PE\\0\\0\\x64\\x86(.{18})\\x0b\\x02/PE\\0\\0\\x4c\\x01$1\\x0b\\x01/s' faulty.dll >old.dll;"
          "rm faulty.dll");
    static const char *const names[] = {"gone", "text", "other", "old", "needy"};
    fputs(KEY(VENDORS) DRIVER("off.dll") "=dword:00000001\n" DRIVER("word.dll") "=\"0\"\n", machine);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        fprintf(machine, DRIVER("%s.dll") "=dword:00000000\n", names[i]);
    const json_t *report = examine(1, "", "");
    expect_finding(report, "missing-library", "C:\\é\\gone.dll", VENDORS);
    expect_finding(report, "not-loadable", "text.dll", "Reinstall");
    expect_finding(report, "not-a-driver", "other.dll", "Reinstall");
    expect_finding(report, "not-loadable", "it is for 32-bit programs", "64-bit Windows");
    expect_finding(report, "missing-dependency", "needs faulty.dll", "PATH");
    expect_finding(report, "driver-disabled", "word.dll", "as administrator");

    /* The command has only words that sh and PowerShell read alike, but for the key's backslashes. */
    const char *command = text_of(expect_finding(report, "driver-disabled", "off.dll", ""), "command");
    write_file("cure", command, strlen(command));
    shell(1,
          "sed -i -E \"s/HKLM[^ ]*/'&'/\" cure && eval '\"$WINE\"' \"$(cat cure)\" >&2 || exit 2; ambi doctor --json");
    expect_finding(printed_json(), "missing-library", "off.dll", "");
}

Test(doctor, a_driver_that_takes_the_process_down) {
    static const char *const faults[][4] = {
        {"FAKE_FAULT=trap", "", "crash", "crashes (exception 0xc000001d). It printed:\nfake driver: giving up"},
        {"FAKE_FAULT=exit", "", "crash", "ends the process (status 3)"},
        {"FAKE_FAULT=hang AMBI_BACKEND=ze", "--timeout 2", "hang", "hangs (no answer in 2 s)"},
    };
    fputs(KEY(VENDORS) DRIVER("faulty.dll") "=dword:00000000\n", machine);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const json_t *report = examine(1, faults[i][0], faults[i][1]);
        expect_json(expect_finding(report, faults[i][2], faults[i][3], "its value there to 1"), "command",
                    "\"$env:AMBI_BACKEND='level_zero'\"");
    }
}

/* Wine runs every program as administrator. */
Test(doctor, variables_that_hide_devices_or_are_ignored) {
    const json_t *report = examine(1, "AMBI_BACKEND=ze OCL_ICD_FILENAMES='C:\\gone.dll'", "");
    expect_json(expect_finding(report, "hidden-by-variable", "AMBI_BACKEND='ze' hides", ""), "command",
                "\"$env:AMBI_BACKEND=$null\"");
    expect_finding(report, "ignored-variable", "OCL_ICD_FILENAMES", "Run as administrator");
    expect_json(report, "drivers", "[]");
}

Test(doctor, a_remote_session_the_compatibility_pack_and_the_cache) {
    shell(0, "cp \"$FAKES/faulty.dll\" \"$DRIVERS/OpenCLOn12.dll\"");
    fputs(KEY(VENDORS) DRIVER("OpenCLOn12.dll") "=dword:00000000\n", machine);
    examine(0, "AMBI_CACHE=on AMBI_CACHE_DIR='new\\cache'", "");
    cr_expect_eq(json_array_size(json_object_get(printed_json(), "findings")), 1);
    shell(0, "test ! -e new && cp \"$BUILD\"/bin/ambi.exe \"$BUILD\"/bin/ambi.dll . && AMBI_CACHE=on "
             "AMBI_CACHE_DIR='kernels.spv\\cache' \"$WINE\" cmd /c 'set SESSIONNAME=RDP-Tcp#0& ambi doctor --json'");
    const json_t *report = printed_json();
    expect_finding(report, "direct3d-driver", "Direct3D 12", "AMBI_DEVICE");
    expect_finding(report, "remote-session", "Remote Desktop", "at the machine itself");
    expect_finding(report, "no-cache", "a file is in its way", "AMBI_CACHE_DIR");
}

/* ---- GPUs ---- */

Test(doctor, adapters_and_the_drivers_that_they_register) {
    shell(0, "cp \"$FAKES/faulty.dll\" \"$DRIVERS/nvopencl64.dll\"");
    add_device(DISPLAY, "10DE", 1, "\"Service\"=\"nvlddmkm\"", "\"OpenCLDriverName\"=" DRIVER("nvopencl64.dll"));
    add_device(DISPLAY, "1002", 2, "\"Service\"=\"amdwddmg\"", "");
    add_device(DISPLAY, "8086", 3, "\"Service\"=\"igfx\"", "\"LevelZeroDriverPath\"=" DRIVER("ze_intel_gpu64.dll"));
    add_device(COMPONENT, "8086", 4, "", "\"OpenCLDriverName\"=hex(7):69,00,67,00,64,00,72,00,63,00,6c,00,00,00,00,00");
    add_device(DISPLAY, "8086", 5, "\"ConfigFlags\"=dword:00000001", "\"OpenCLDriverName\"=" DRIVER("unused.dll"));
    add_device(DISPLAY, "1A03", 6, "", ""); /* a server's console, which computes nothing */
    const json_t *report = examine(1, "", "");
    cr_expect_eq(json_array_size(json_object_get(report, "gpus")), 4);
    cr_expect_eq(json_array_size(json_object_get(report, "drivers")), 3);
    expect_finding(report, "not-offered", "NVIDIA GPU (card 1)", "nvidia-smi");
    expect_finding(report, "no-compute-driver", "AMD GPU", "AMD's site");
    expect_finding(report, "missing-library", "ze_intel_gpu64.dll", DISPLAY "\\0103");
    expect_finding(report, "missing-library", "driver igdrcl,", COMPONENT "\\0104");
    expect_finding(report, "adapter-disabled", "Intel GPU (card 5)", "Device Manager");
    expect_text(shell(1, "ambi doctor").out, "NVIDIA [10de:1234], kernel driver nvlddmkm, card 1\n");
}

/* ---- The self-test ---- */

Test(doctor, the_self_test_passes) {
    const json_t *report = examine(0, "", "--self-test");
    cr_expect_geq(count_results(report, "passed"), 20); /* Wine's OpenCL has no addresses */
}
