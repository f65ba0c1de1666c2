/* Shows where in an expression's text a mistake is. */
#ifndef AMBI_RUNTIME_EXPRESSION_ERROR_POSITION_H
#define AMBI_RUNTIME_EXPRESSION_ERROR_POSITION_H

#include <stddef.h>

/* Puts the column before the present error message, and after it the line of `text` with a caret under `position`. */
void error_point_at(const char *text, size_t position);

#endif
