/* The rules, and what happens when a program breaks one. README.md describes each. */
#ifndef AMBI_SIM_BREACH_H
#define AMBI_SIM_BREACH_H

#include "base/compiler.h"

typedef enum {
    RULE_ARGUMENT,
    RULE_HANDLE,
    RULE_OWNERSHIP,
    RULE_LIFETIME,
    RULE_LEAK,
    RULE_THREADS,
    RULE_FORK,
    RULE_ORDERING,
    RULE_DEADLOCK,
    RULE_EVENT_REUSE,
    RULE_EVENT_SCOPE,
    RULE_TIMESTAMP,
    RULE_LIST_STATE,
    RULE_ENGINE,
    RULE_HOST_ACCESS,
    RULE_BOUNDS,
    RULE_RESIDENCY,
    RULE_PAGEABLE,
    RULE_LARGE_BUFFER,
    RULE_FILL,
    RULE_REGION,
    RULE_IMAGE,
    RULE_MODULE,
    RULE_KERNEL_ARGUMENT,
    RULE_LAUNCH,
} sim_rule;

/* Names the rule and the calling thread's Level Zero call on standard error, and aborts. */
_Noreturn void breach(sim_rule rule, const char *format, ...) PRINTF_LIKE(2);

/* The same for a failure that is not the program's fault. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

#define REQUIRE(condition, rule, ...) ((condition) ? (void)0 : breach(rule, __VA_ARGS__))

/* `pointer` is a descriptor or a properties structure, and `type` the end of its ZE_STRUCTURE_TYPE_ name. */
#define REQUIRE_STRUCTURE(pointer, type)                                                                               \
    REQUIRE((pointer) && (pointer)->stype == ZE_STRUCTURE_TYPE_##type, RULE_ARGUMENT,                                  \
            "expected a structure whose stype is ZE_STRUCTURE_TYPE_" #type)

#define REQUIRE_FLAGS(flags, known)                                                                                    \
    REQUIRE(((flags) & ~(uint32_t)(known)) == 0, RULE_ARGUMENT, "unknown flags in 0x%x", (unsigned)(flags))

#endif
