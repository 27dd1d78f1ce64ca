// --accept: writes goldens from the images of stored reports, without rendering.
#pragma once

#include "suite/request.h"

struct accept_request {
    struct string_list report_directories; // at least one; each is a report or contains reports
    struct string_list golden_names;       // relative to the golden directory; empty for all
};

// Validates every proposed golden before it writes any. Appends one line to `log` for each golden.
[[nodiscard]] bool rf_suite_accept_goldens(const struct suite_request *suite_request,
                                           const struct accept_request *request, struct byte_buffer *log,
                                           struct rf_error *error);
