// Functions that fill a struct rf_error. <render-frames/error.h> lists the codes.
#pragma once

#include <render-frames/error.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// The arguments may point into `error`.
void rf_error_set(struct rf_error *error, enum rf_error_code code, const char *format, ...) PRINTF_LIKE(3);
// Prepends the formatted context and ": " to the message, and keeps the code.
void rf_error_add_context(struct rf_error *error, const char *format, ...) PRINTF_LIKE(2);

// Both evaluate to false, so that a function can end with `return FAIL(...)`.
#define FAIL(error, code, ...) (rf_error_set(error, code, __VA_ARGS__), false)
#define FAIL_WITH_CONTEXT(error, ...) (rf_error_add_context(error, __VA_ARGS__), false)
