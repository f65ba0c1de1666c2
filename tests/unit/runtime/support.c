#include "tests/unit/runtime/support.h"

#include <dlfcn.h>
#include <ftw.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

void use_simulator(void) {
    setenv("ZE_ENABLE_ALT_DRIVERS", SIMULATOR, 1);
}

void use_spy(const char *role) {
    setenv("OPENCL_LAYERS", SPY, 1);
    setenv("AMBI_SPY", role, 1);
}

spy_tally *spy(void) {
    spy_tally *tally = dlsym(dlopen(SPY, RTLD_NOW), "spy_counts");
    cr_assert(tally);
    return tally;
}

static char folder[] = "/tmp/ambi tést XXXXXX";
static pid_t folder_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    if (getpid() == folder_owner) nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *temporary_path(const char *name) {
    if (!folder_owner) {
        cr_assert(mkdtemp(folder));
        folder_owner = getpid();
        atexit(remove_folder);
    }
    size_t size = sizeof folder + strlen(name) + 1;
    char *path = scratch(size);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

char *output_of(int status, const char *format, ...) {
    char command[2048] = "exec 2>&1; ", *output = scratch(MIB);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command, "r");
    cr_assert(pipe);
    cr_assert_lt(fread(output, 1, MIB, pipe), MIB);
    int ending = pclose(pipe);
    cr_assert(WIFEXITED(ending) && WEXITSTATUS(ending) == status, "%s\nended with 0x%x:\n%s", command, ending, output);
    return output;
}
