/* A case's output and errors go to one file from the start, so there is nothing to redirect. */
#ifndef AMBI_TESTS_SUPPORT_WINDOWS_CRITERION_REDIRECT_H
#define AMBI_TESTS_SUPPORT_WINDOWS_CRITERION_REDIRECT_H

#include "tests/support/windows/case.h"

#define cr_redirect_stdout case_watch_output
#define cr_redirect_stderr case_watch_output
#define cr_get_redirected_stdout case_watched_output
#define cr_get_redirected_stderr case_watched_output

#endif
