/* Changes to a SPIR-V module that mostly leave it a row of whole instructions. */
#ifndef AMBI_TESTS_STRESS_FUZZ_DAMAGE_H
#define AMBI_TESTS_STRESS_FUZZ_DAMAGE_H

#include "tests/stress/fuzz/fuzz.h"

fuzz_change damage_module;

#endif
