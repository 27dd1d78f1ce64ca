// The exit statuses of the tools and their workers.
#pragma once

#include "base/error.h"

enum exit_status : int { EXIT_STATUS_OK, EXIT_STATUS_FAILED, EXIT_STATUS_BAD_INPUT, EXIT_STATUS_SYSTEM };

static inline enum exit_status rf_error_get_exit_status(enum rf_error_code code) {
    return code == RF_OK ? EXIT_STATUS_OK : rf_error_is_system(code) ? EXIT_STATUS_SYSTEM : EXIT_STATUS_BAD_INPUT;
}
