/* The tools end the process at their first failure. Linked with --wrap, this turns that into a return. */
#ifndef AMBI_TESTS_STRESS_FUZZ_FAILURE_H
#define AMBI_TESTS_STRESS_FUZZ_FAILURE_H

/* Gives the message with which `work` failed, or NULL. After a failure, all that came from allocate(), format_text()
 * and jansson has been freed. */
const char *catch_failure(void (*work)(void *context), void *context);

#endif
