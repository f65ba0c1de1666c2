/* The makefile rule that names what a module was made from. */
#ifndef AMBI_COMPILE_RULE_H
#define AMBI_COMPILE_RULE_H

#include "tools/compile/basics.h"

typedef struct {
    const char *path;     /* -MF; NULL for the output's, with .d added */
    blob targets;         /* -MT and -MQ; the output if there is none */
    bool has_empty_rules; /* -MP: one for each input, so that make goes on when a header has gone */
} rule_options;

void rule_add_target(rule_options *options, const char *target, bool needs_quoting);

/* Fails rather than replace an input, the output, or any other file that is no rule. */
void rule_write(const rule_options *options, const char *output, const strings *inputs);

#endif
