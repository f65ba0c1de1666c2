/* The ambi command: reads the command line and hands it to one of the commands. */
#include "tools/cli/commands.h"
#include "tools/cli/doctor/isolate.h"
#include "tools/support/failure.h"

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static const char overview[] = "Runs precompiled SPIR-V kernels through Level Zero and OpenCL.\n"
                               "\n"
                               "Usage: ambi COMMAND [OPTION...]\n"
                               "       ambi --help | --version\n";

static const char overview_end[] =
    "\n"
    "'ambi COMMAND --help' says more.\n"
    "\n"
    "Environment:\n"
    "  AMBI_BACKEND  auto (default), level_zero or opencl\n"
    "  AMBI_DEVICE   an index, id or part of a name from 'ambi devices'; gpu; cpu; local-rank\n"
    "  AMBI_SPIRV    auto (default), native or translate\n"
    "\n"
    "Exit status: 0 success, 1 failure, 2 wrong usage.\n";

static const char devices_help[] = "Lists the devices of both backends, or of AMBI_BACKEND. A * marks the one that\n"
                                   "programs get.\n"
                                   "\n"
                                   "  --json  print every property, as JSON\n";

static const char doctor_help[] =
    "Tries each loader and driver in a process of its own, looks for GPUs that have none, and\n"
    "gives the cause and remedy of what is wrong. Exits with 1 if it finds a problem.\n"
    "\n"
    "  --json             print JSON\n"
    "  --self-test        also check the results of transfers and kernels on the chosen device\n"
    "  --timeout SECONDS  how long a driver may take to answer (10); a self-test check gets\n"
    "                     six times as long\n"
    "  --root FOLDER      on Linux, read /sys, /dev and /etc under this folder\n";

static const char compile_help[] =
    "Makes a module from OpenCL C (.cl), C++ for OpenCL (.clcpp) or CUDA kernels (.cu),\n"
    "as ambi_add_kernels() does. Several files, which may be modules too (.spv), are linked\n"
    "into one. Needs clang for sources, and no device.\n"
    "\n"
    "  -o, --output FILE  where the module goes; it changes only if all went well\n"
    "  --producer NAME    llvm-spirv or clang; by default the first that is installed\n"
    "  -- OPTION...       OpenCL's build options, or clang's\n"
    "\n"
    "For example:\n"
    "  ambi compile blur.cl -o blur.spv -- -DRADIUS=3 -I include -cl-std=CL2.0\n";

static const char inspect_help[] =
    "Prints a module's kernels, their arguments, its specialisation constants and its\n"
    "variables. Needs no device. Exits with 1 if there is a kernel that no device could run.\n"
    "\n"
    "  --build  also build each kernel for the selected device, and print its group sizes and memory\n"
    "  --json   print JSON\n";

static const char translate_help[] =
    "Prints the module as OpenCL C for the selected device.\n"
    "\n"
    "  --target NAME    for a typical device instead: nvidia, amd, pocl or opencl-1.2\n"
    "  --dump-ir        print Ambi's IR after each pass, in place of the result\n"
    "  --spec ID=VALUE  set a specialisation constant, by id or by name\n"
    "  --math OPTIONS   add OpenCL's math options to the module's\n";

static const char report_help[] = "Reads a trace that AMBI_TRACE=FILE wrote, and prints how busy each device was, the\n"
                                  "kernels that took longest, and advice where it applies.\n"
                                  "\n"
                                  "  --json  print JSON, with times in microseconds\n";

static const char run_help[] =
    "Runs one kernel on the selected device. There is one ARG for each of its parameters:\n"
    "\n"
    "  in:FILE         a buffer or a struct, from a NumPy array (.npy) or raw bytes\n"
    "  inout:FILE      a buffer that is also written back\n"
    "  out:FILE:BYTES  a buffer of zeros, written to the file afterwards. In place of BYTES,\n"
    "                  a shape and a type: out:image.npy:480,640,uint8\n"
    "  local:BYTES     local memory for each group\n"
    "  NUMBER          of the parameter's type: 7, -1, 0xff, 2.5e3, inf; a vector is 1,2,3,4\n"
    "\n"
    "  --global X[,Y,Z]  the number of work-items\n"
    "  --local X[,Y,Z]   the size of a group; by default Ambi chooses\n"
    "  --spec ID=VALUE   set a specialisation constant, by id or by name\n"
    "  --math OPTIONS    add OpenCL's math options to the module's: --math -cl-fast-relaxed-math\n"
    "  --raw             take every file for raw bytes, even if it looks like text or an array\n"
    "\n"
    "Text is never written over, and no file changes unless the whole run succeeds. For example:\n"
    "  ambi run saxpy.spv saxpy --global 1024 inout:y.npy in:x.npy 2.5 1024\n";

/* Each option's value is a letter, by which the commands list theirs. */
static const struct option options[] = {
    {"build", no_argument, NULL, 'b'},
    {"global", required_argument, NULL, 'g'},
    {"help", no_argument, NULL, 'h'},
    {"json", no_argument, NULL, 'j'},
    {"local", required_argument, NULL, 'l'},
    {"math", required_argument, NULL, 'm'},
    {"output", required_argument, NULL, 'o'},
    {"producer", required_argument, NULL, 'p'},
    {"raw", no_argument, NULL, 'R'},
    {"root", required_argument, NULL, 'r'},
    {"self-test", no_argument, NULL, 'T'},
    {"target", required_argument, NULL, 'a'},
    {"spec", required_argument, NULL, 's'},
    {"timeout", required_argument, NULL, 't'},
    {"version", no_argument, NULL, 'V'},
    {"dump-ir", no_argument, NULL, 'd'},
    {0},
};

typedef struct {
    const char *name;
    int (*run)(const command_line *line);
    const char *options;
    size_t least_operands, most_operands;
    const char *synopsis, *summary, *help;
} command;

static const command commands[] = {
    {"devices", command_devices, "j", 0, 0, "[--json]", "list the devices", devices_help},
    {"doctor", command_doctor, "jTtr", 0, 0, "[--json] [--self-test] [--timeout SECONDS] [--root FOLDER]",
     "find out why a device is missing, or test it", doctor_help},
    {"compile", command_compile, "op", 1, SIZE_MAX, "FILE... -o OUT.spv [--producer NAME] [-- OPTION...]",
     "make a module from kernels' sources, and link modules", compile_help},
    {"inspect", command_inspect, "jb", 1, 1, "FILE [--json] [--build]",
     "show a module's kernels, constants and variables", inspect_help},
    {"translate", command_translate, "sadm", 1, 1,
     "FILE [--target NAME] [--dump-ir] [--spec ID=VALUE]... [--math OPTIONS]", "print a module as OpenCL C",
     translate_help},
    {"run", command_run, "glmsR", 2, SIZE_MAX,
     "FILE KERNEL --global X[,Y,Z] [--local X[,Y,Z]] [--spec ID=VALUE]... [--math OPTIONS] [--raw] ARG...",
     "run a kernel on .npy or raw files", run_help},
    {"report", command_report, "j", 1, 1, "FILE [--json]", "say where a traced program's time went", report_help},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

typedef struct {
    command_line line;
    const command *command;
    bool given[128]; /* by an option's letter */
} parsed_words;

static const command *find_command(const char *name) {
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i].name, name) == 0) return &commands[i];
    fail_usage("there is no command '%s'; 'ambi --help' lists them", name);
}

static void take_operand(parsed_words *parsed, const char *word) {
    word_list *operands = &parsed->line.operands;
    if (parsed->command)
        operands->items[operands->count++] = word;
    else if (strcmp(word, "help") == 0)
        parsed->given['h'] = true;
    else
        parsed->command = find_command(word);
}

static bool is_compiling(const parsed_words *parsed) {
    return parsed->command && parsed->command->run == command_compile;
}

static void take_option(parsed_words *parsed, int letter, const char *word) {
    command_line *line = &parsed->line;
    switch (letter) {
    case 'b': line->build = true; break;
    case 'd': line->dump_ir = true; break;
    case 'g': line->global = optarg; break;
    case 'j': line->json = true; break;
    case 'l': line->local = optarg; break;
    case 'm': line->math = optarg; break;
    case 'o': line->output = optarg; break;
    case 'p': line->producer = optarg; break;
    case 'r': line->root = optarg; break;
    case 'a': line->target = optarg; break;
    case 'R': line->raw = true; break;
    case 's': line->specs.items[line->specs.count++] = optarg; break;
    case 't': line->timeout = optarg; break;
    case 'T': line->self_test = true; break;
    case ':': fail_usage("%s needs a value", word);
    case '?':
        fail_usage("there is no option '%s'; %s", word,
                   is_compiling(parsed) ? "options for the compiler go at the end, after '--'"
                                        : "'ambi COMMAND --help' lists them");
    default: break;
    }
    parsed->given[letter] = true;
}

/* A kernel's argument may be -1.5 or -inf, which getopt would take for short options. */
static bool is_option(const parsed_words *parsed, const char *word) {
    if (word[0] != '-' || word[1] == '\0') return false;
    if (is_compiling(parsed)) return true;
    return word[1] == '-' || word[1] == 'o' || strcmp(word, "-h") == 0 || parsed->line.operands.count < 2;
}

static void parse_words(int argc, char **argv, parsed_words *parsed) {
    while (optind < argc) {
        const char *word = argv[optind];
        if (!is_option(parsed, word)) {
            take_operand(parsed, argv[optind++]);
            continue;
        }
        int letter = getopt_long(argc, argv, "+:ho:", options, NULL);
        if (letter == -1) break; /* at "--" */
        take_option(parsed, letter, word);
    }
    if (is_compiling(parsed))
        parsed->line.passed_on = (word_list){(const char **)argv + optind, (size_t)(argc - optind)};
    else
        while (optind < argc) take_operand(parsed, argv[optind++]);
}

static void print_help(FILE *stream, const command *subject) {
    if (subject) {
        fprintf(stream, "Usage: ambi %s %s\n\n%s", subject->name, subject->synopsis, subject->help);
        return;
    }
    fprintf(stream, "%s\nCommands:\n", overview);
    for (size_t i = 0; i < COMMAND_COUNT; i++) fprintf(stream, "  %-11s%s\n", commands[i].name, commands[i].summary);
    fputs(overview_end, stream);
}

static void check_words(const parsed_words *parsed) {
    const command *chosen = parsed->command;
    const word_list *operands = &parsed->line.operands;
    for (const struct option *option = options; option->name; option++)
        if (parsed->given[option->val] && !strchr(chosen->options, option->val))
            fail_usage("%s does not take --%s\nUsage: ambi %s %s", chosen->name, option->name, chosen->name,
                       chosen->synopsis);
    if (operands->count < chosen->least_operands)
        fail_usage("%s needs %s\nUsage: ambi %s %s", chosen->name, operands->count ? "a kernel's name" : "a file",
                   chosen->name, chosen->synopsis);
    if (operands->count > chosen->most_operands)
        fail_usage("'%s' is one word too many\nUsage: ambi %s %s", operands->items[chosen->most_operands], chosen->name,
                   chosen->synopsis);
}

static int act_on(const parsed_words *parsed) {
    if (parsed->given['h']) {
        print_help(stdout, parsed->command);
        return EXIT_SUCCESS;
    }
    if (parsed->given['V']) {
        printf("ambi %s\n", ambi_version());
        return EXIT_SUCCESS;
    }
    if (!parsed->command) {
        print_help(stderr, NULL);
        return EXIT_USAGE;
    }
    check_words(parsed);
    return parsed->command->run(&parsed->line);
}

int main(int argc, char **argv) {
    json_set_alloc_funcs(allocate, free);
    do_job_if_child(argc, argv);
    parsed_words parsed = {0};
    parsed.line.operands.items = allocate((size_t)argc * sizeof(char *));
    parsed.line.specs.items = allocate((size_t)argc * sizeof(char *));
    parse_words(argc, argv, &parsed);

    int status = act_on(&parsed);
    flush_standard_output();
    free(parsed.line.operands.items);
    free(parsed.line.specs.items);
    return status;
}
