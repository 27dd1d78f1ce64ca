#include "base/watchdog.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/system.h"

void rf_watchdog_arm(struct watchdog *watchdog, double timeout_seconds, enum rf_error_code crash_error_code,
                     const char *format, ...) {
    if (!watchdog)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(watchdog->activity, sizeof watchdog->activity, format, arguments);
    va_end(arguments);
    watchdog->timeout_seconds = timeout_seconds;
    watchdog->crash_error_code = crash_error_code;
    watchdog->deadline_seconds = rf_system_get_monotonic_seconds() + timeout_seconds;
}

void rf_watchdog_disarm(struct watchdog *watchdog) {
    rf_watchdog_arm(watchdog, INFINITY, RF_ERROR_SUBPROCESS, "a worker");
}
