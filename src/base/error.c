#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void rf_error_set(struct rf_error *error, enum rf_error_code code, const char *format, ...) {
    struct rf_error new_error = {.code = code}; // the arguments may point into `error`
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(new_error.message, sizeof new_error.message, format, arguments);
    va_end(arguments);
    *error = new_error;
}

void rf_error_add_context(struct rf_error *error, const char *format, ...) {
    char context[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    rf_error_set(error, error->code, "%s: %s", context, error->message);
}
