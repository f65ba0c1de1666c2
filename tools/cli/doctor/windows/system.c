#include "tools/cli/doctor/system.h"

#include "tools/compile/calls_windows.h"

#include <stdlib.h>

json_t *describe_system(void) {
    OSVERSIONINFOA version = {.dwOSVersionInfoSize = sizeof version};
    GetVersionExA(&version);
    const char *processor = getenv("PROCESSOR_ARCHITECTURE");
    return json_text_format("Windows %lu.%lu.%lu %s", version.dwMajorVersion, version.dwMinorVersion,
                            version.dwBuildNumber, processor ? processor : "");
}

void use_root(const char *root) {
    fail_usage("--root: '%s' cannot stand for the registry; the option is for Linux", root);
}

/* ---- Libraries ---- */

static const IMAGE_NT_HEADERS *headers_of(const char *image) {
    return (const void *)(image + ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

/* Windows does not say which import it could not load. The caller frees the result. */
static char *find_missing_import(const char *path) {
    const char *image = (const char *)LoadLibraryExA(path, NULL, DONT_RESOLVE_DLL_REFERENCES);
    DWORD table =
        image ? headers_of(image)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress : 0;
    for (const IMAGE_IMPORT_DESCRIPTOR *import = table ? (const void *)(image + table) : NULL; import && import->Name;
         import++) {
        const char *name = image + import->Name;
        char *beside = format_text("%.*s\\%s", (int)(strrchr(path, '\\') - path), path, name);
        bool loads = LoadLibraryExA(beside, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) || LoadLibraryA(name);
        free(beside);
        if (!loads) return format_text("%s", name);
    }
    return format_text("a further DLL");
}

static bool has_32_bits(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    IMAGE_DOS_HEADER start;
    IMAGE_NT_HEADERS32 headers;
    bool is_read = fread(&start, sizeof start, 1, file) == 1 && start.e_magic == IMAGE_DOS_SIGNATURE &&
                   fseek(file, start.e_lfanew, SEEK_SET) == 0 && fread(&headers, sizeof headers, 1, file) == 1;
    fclose(file);
    return is_read && headers.OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR32_MAGIC;
}

static json_t *describe_failure(const char *status, char *detail) {
    json_t *description = json_pack("{s:s, s:o}", "status", status, "detail", json_text(detail));
    free(detail);
    return description;
}

static json_t *describe_load_error(const char *name, bool is_loader, DWORD error) {
    char path[LONGEST_PATH], system[MAX_PATH];
    GetSystemDirectoryA(system, sizeof system);
    bool exists = SearchPathA(is_loader ? system : NULL, name, ".dll", sizeof path, path, NULL) > 0;
    if (!exists || (is_loader && error == ERROR_MOD_NOT_FOUND))
        return describe_failure("missing", format_text("%s", name));
    if (has_32_bits(path))
        return describe_failure("not-loadable", format_text("it is for 32-bit programs, and this one has 64 bits."));
    if (error == ERROR_MOD_NOT_FOUND) return describe_failure("missing-dependency", find_missing_import(path));
    if (error == ERROR_BAD_EXE_FORMAT) /* whose own text has a gap for the name */
        return describe_failure("not-loadable", format_text("it is no DLL for this processor."));
    return describe_failure("not-loadable", format_text("%s.", windows_error_text(error)));
}

/* A driver that is named by its path may have its imports in its own folder. */
void *library_open(const char *name, bool is_loader, json_t **description) {
    DWORD flags = is_loader ? LOAD_LIBRARY_SEARCH_SYSTEM32 : strchr(name, '\\') ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
    HMODULE library = LoadLibraryExA(name, NULL, flags);
    if (!library) {
        *description = describe_load_error(name, is_loader, GetLastError());
        return NULL;
    }
    char path[LONGEST_PATH];
    GetModuleFileNameA(library, path, sizeof path);
    *description = json_pack("{s:s, s:o}", "status", "loads", "path", json_text(path));
    return library;
}

void *library_find(void *handle, const char *symbol) {
    return (void *)GetProcAddress(handle, symbol);
}

/* ---- Remedies ---- */

const system_advice advice = {
    .library_path = "PATH",
    .not_loadable = "Reinstall the driver, in its build for 64-bit Windows.",
    .one_driver_alone = "disable all OpenCL drivers but one",
    .fewer_gpus = "",
};

char *advise_on_dependency(const char *name) {
    return format_text(
        "Reinstall the driver, or add the folder that has %s to PATH. A name that starts with VCRUNTIME or "
        "MSVCP is of Microsoft's Visual C++ Redistributable.",
        name);
}

/* PowerShell also takes the four typographic single quotes for quotes. Each stands for itself if it is doubled. */
void append_quoted(char **command, const char *word) {
    append_text(command, "'");
    while (*word) {
        bool is_typographic = strncmp(word, "\xe2\x80", 2) == 0 && word[2] && strchr("\x98\x99\x9a\x9b", word[2]);
        int size = is_typographic ? 3 : 1;
        append_text(command, "%.*s%.*s", size, word, is_typographic || *word == '\'' ? size : 0, word);
        word += size;
    }
    append_text(command, "'");
}

char *command_to_set(const char *name, const char *value) {
    char *command = format_text("$env:%s=", name);
    append_quoted(&command, value);
    return command;
}

char *command_to_unset(const json_t *names) {
    char *command = NULL;
    for (size_t i = 0; i < json_array_size(names); i++)
        append_text(&command, "%s$env:%s=$null", i > 0 ? "; " : "", json_string_value(json_array_get(names, i)));
    return command;
}
