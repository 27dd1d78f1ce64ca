// The current activity of a worker process and its deadline.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Lives in shared memory, so that the parent can read it after a crash. Both functions accept nullptr.
struct watchdog {
    _Atomic size_t task_index;
    _Atomic double deadline_seconds;
    double timeout_seconds;
    enum rf_error_code crash_error_code;
    char activity[1024];
};

// Starts an activity that `format` describes. The parent reports RF_ERROR_TIMEOUT if it exceeds `timeout_seconds`, and
// `crash_error_code` if the worker crashes.
void rf_watchdog_arm(struct watchdog *watchdog, double timeout_seconds, enum rf_error_code crash_error_code,
                     const char *format, ...) PRINTF_LIKE(4);
void rf_watchdog_disarm(struct watchdog *watchdog);
