/* spirv-scale [STEPS]: prints, as JSON, how the cost of translating grows when a module is ten times as large.
 *
 * Each translation has a new process, as in a program that loads one module. A round is one large module between two
 * groups of five small ones, so that both sizes meet the same disturbances; the round with the median ratio is shown.
 */
#include "tests/unit/spirv/shapes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 15, FACTOR = 10 };

typedef struct {
    double milliseconds, kibibytes;
} cost;

typedef struct {
    cost small, large;
} round_costs;

static void require(bool condition, const char *problem) {
    if (condition) return;
    fprintf(stderr, "spirv-scale: %s\n", problem);
    exit(EXIT_FAILURE);
}

/* Processor time, and the memory that has been touched for the first time. */
static cost cost_so_far(void) {
    struct timespec now;
    struct rusage usage;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    getrusage(RUSAGE_SELF, &usage);
    return (cost){(double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6,
                  (double)usage.ru_minflt * (double)sysconf(_SC_PAGESIZE) / 1024};
}

/* The child's part: the module is its standard input, and the cost its standard output. */
static int translate(spirv_format format) {
    size_t size = (size_t)lseek(STDIN_FILENO, 0, SEEK_END);
    void *bytes = malloc(size);
    require(bytes && pread(STDIN_FILENO, bytes, size, 0) == (ssize_t)size, "cannot read the module");
    spirv_target target = {.address_bits = 64, .spirv_version = SPIRV_VERSION(1, 0)};
    spirv_module *module;
    spirv_output *output;
    spirv_error error;

    cost start = cost_so_far();
    require(spirv_read(bytes, size, &module, &error) == SPIRV_OK, error.message);
    require(spirv_emit(module, &(spirv_options){format, &target}, &output, &error) == SPIRV_OK, error.message);
    spirv_output_free(output);
    spirv_module_free(module);
    cost end = cost_so_far(), taken = {end.milliseconds - start.milliseconds, end.kibibytes - start.kibibytes};
    free(bytes);
    return write(STDOUT_FILENO, &taken, sizeof taken) == sizeof taken ? EXIT_SUCCESS : EXIT_FAILURE;
}

static cost measure(FILE *module, const char *format) {
    int ends[2];
    require(pipe(ends) == 0, "cannot make a pipe");
    if (fork() == 0) {
        dup2(fileno(module), STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execl("/proc/self/exe", "spirv-scale", "--translate", format, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    cost taken;
    require(read(ends[0], &taken, sizeof taken) == sizeof taken, "a translation failed");
    close(ends[0]);
    wait(NULL);
    return taken;
}

static double time_ratio(const round_costs *costs) {
    return costs->large.milliseconds / costs->small.milliseconds;
}

static int by_time_ratio(const void *left, const void *right) {
    return (time_ratio(left) > time_ratio(right)) - (time_ratio(left) < time_ratio(right));
}

static round_costs median_round(FILE *small, FILE *large, const char *format) {
    round_costs rounds[ROUNDS] = {0};
    for (round_costs *costs = rounds; costs < rounds + ROUNDS; costs++) {
        for (int i = 0; i < FACTOR; i++) {
            if (i == FACTOR / 2) costs->large = measure(large, format);
            cost taken = measure(small, format);
            costs->small.milliseconds += taken.milliseconds / FACTOR;
            costs->small.kibibytes += taken.kibibytes / FACTOR;
        }
    }
    qsort(rounds, ROUNDS, sizeof *rounds, by_time_ratio);
    return rounds[ROUNDS / 2];
}

static FILE *store(test_binary binary) {
    FILE *file = tmpfile();
    require(file && fwrite(binary.bytes, binary.size, 1, file) == 1 && fflush(file) == 0, "cannot store a module");
    return file;
}

int main(int count, char **arguments) {
    static const char *const formats[] = {"OpenCL C", "SPIR-V"};
    if (count == 3 && strcmp(arguments[1], "--translate") == 0)
        return translate(strcmp(arguments[2], formats[0]) == 0 ? SPIRV_FORMAT_OPENCL_C : SPIRV_FORMAT_BINARY);
    unsigned steps = count > 1 ? (unsigned)strtoul(arguments[1], NULL, 10) : 2000;
    require(steps > 0, "usage: spirv-scale [STEPS]");

    const char *separator = "[";
    for (test_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        test_binary binary = make_shape(shape, FACTOR * steps);
        FILE *large = store(binary), *small = store(make_shape(shape, steps));
        for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
            fflush(stdout);
            round_costs costs = median_round(small, large, formats[i]);
            printf("%s\n  {\"Shape\": \"%s\", \"Larger module, MiB\": %.1f, \"Output\": \"%s\", \"Time, ms\": %.0f, "
                   "\"Time ratio\": %.1f, \"Memory ratio\": %.1f}",
                   separator, shape_names[shape], (double)binary.size / (1 << 20), formats[i], costs.large.milliseconds,
                   time_ratio(&costs), costs.large.kibibytes / costs.small.kibibytes);
            separator = ",";
        }
        fclose(small);
        fclose(large);
    }
    puts("\n]");
    return EXIT_SUCCESS;
}
