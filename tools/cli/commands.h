/* The commands, and the command line as they receive it. */
#ifndef AMBI_CLI_COMMANDS_H
#define AMBI_CLI_COMMANDS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} word_list;

/* An option that was not given is NULL or false. */
typedef struct {
    word_list operands;  /* those after the command's name; as many as the command takes */
    word_list passed_on; /* those after --, if the command hands them to another program */
    word_list specs;
    const char *global;
    const char *local;
    const char *math;
    const char *output;
    const char *producer;
    const char *root;
    const char *target;
    const char *timeout;
    bool build;
    bool dump_ir;
    bool json;
    bool raw;
    bool self_test;
} command_line;

/* Each returns the exit status. */
int command_compile(const command_line *line);
int command_devices(const command_line *line);
int command_doctor(const command_line *line);
int command_inspect(const command_line *line);
int command_report(const command_line *line);
int command_run(const command_line *line);
int command_translate(const command_line *line);

#endif
