#include "tools/cli/doctor/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

json_t *describe_system(void) {
    struct utsname system = {0};
    uname(&system);
    return json_text_format("%s %s %s", system.sysname, system.release, system.machine);
}

void use_root(const char *root) {
    struct stat status;
    if (stat(root, &status) != 0 || !S_ISDIR(status.st_mode)) fail_usage("--root: '%s' is not a folder", root);
    char *folder = format_text("%s/etc/OpenCL/vendors", root);
    setenv("OPENCL_VENDOR_PATH", folder, 0);
    free(folder);
}

/* ---- Libraries ---- */

/* The dynamic linker's message starts with the name of the library that it could not find. */
static json_t *describe_load_error(const char *library, const char *error) {
    const char *end = strstr(error, ": cannot open shared object file: No such file");
    if (!end) return json_pack("{s:s, s:o}", "status", "not-loadable", "detail", json_text(error));
    char *missing = format_text("%.*s", (int)(end - error), error);
    json_t *answer = json_pack("{s:s, s:o}", "status", strcmp(missing, library) ? "missing-dependency" : "missing",
                               "detail", json_text(missing));
    free(missing);
    return answer;
}

void *library_open(const char *name, bool is_loader, json_t **description) {
    (void)is_loader;
    void *handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
        *description = describe_load_error(name, dlerror());
        return NULL;
    }
    char real_path[PATH_MAX];
    *description = json_pack("{s:s, s:o}", "status", "loads", "path",
                             json_text(realpath(map->l_name, real_path) ? real_path : map->l_name));
    return handle;
}

void *library_find(void *handle, const char *symbol) {
    return dlsym(handle, symbol);
}

/* ---- Remedies ---- */

const system_advice advice = {
    .library_path = "LD_LIBRARY_PATH",
    .not_loadable = "Reinstall it, in a build for this system. If it asks for a newer version of a library, put the "
                    "one that came with it on LD_LIBRARY_PATH.",
    .one_driver_alone = "OCL_ICD_VENDORS with one .icd file",
    .fewer_gpus = "A container sees only those it was given. Otherwise: ",
};

char *advise_on_dependency(const char *name) {
    return format_text(
        "Install the package that has %s ('apt-file search' finds it), or add its folder to LD_LIBRARY_PATH.", name);
}

void append_quoted(char **command, const char *word) {
    append_text(command, "'");
    for (; *word; word++) append_text(command, "%s", *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    append_text(command, "'");
}

char *command_to_set(const char *name, const char *value) {
    bool is_plain = !value[strspn(value, "abcdefghijklmnopqrstuvwxyz_")];
    char *command = format_text("export %s=%s", name, is_plain ? value : "");
    if (!is_plain) append_quoted(&command, value);
    return command;
}

char *command_to_unset(const json_t *names) {
    char *command = format_text("unset");
    for (size_t i = 0; i < json_array_size(names); i++)
        append_text(&command, " %s", json_string_value(json_array_get(names, i)));
    return command;
}
