/* Changes to a SPIR-V module that mostly leave it a row of whole instructions. */
#ifndef AMBI_TESTS_FUZZ_DAMAGE_H
#define AMBI_TESTS_FUZZ_DAMAGE_H

#include "tests/fuzz/fuzz.h"

fuzz_change damage_module;

#endif
