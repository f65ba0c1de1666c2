/* One fault of each kind, in cases that pass as far as Criterion knows. */
#include <criterion/criterion.h>
#include <limits.h>
#include <stdlib.h>

static char *volatile block;
static volatile int number = INT_MAX;

Test(planted, leak) {
    for (int i = 0; i < 10; i++) block = malloc(16);
}

Test(planted, overrun, .exit_code = 1) {
    block = malloc(16);
    block[16] = 0;
}

Test(planted, overflow, .exit_code = 1) {
    number++;
}
