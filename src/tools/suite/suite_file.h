// A loaded suite: its cases, its golden directory and the Lua state that evaluates them.
#pragma once

#include "report/results.h"
#include "suite/golden_directory.h"
#include "suite/request.h"
#include "suite/suite_script.h"

struct suite_file {
    const struct suite_request *request; // borrowed
    struct golden_directory goldens;
    char *report_directory; // absolute; nullptr without --report
    struct suite_origin origin;
    struct shot_library library;
    struct test_case_list cases;
};

// Loads the suite and selects its cases. `suite` must not be moved afterward, and must be finished after a failure too.
[[nodiscard]] bool rf_suite_file_init(struct suite_file *suite, const struct suite_request *request,
                                      struct rf_error *error);
void rf_suite_file_finish(struct suite_file *suite);
// Fails with RF_ERROR_NOT_PERMITTED if a selected case runs a program and the request does not allow commands.
[[nodiscard]] bool rf_suite_file_check_commands(const struct suite_file *suite, struct rf_error *error);
int rf_suite_file_get_worker_count(const struct suite_file *suite);
// Call in a worker before each case. Changes the working directory to the suite's directory.
[[nodiscard]] bool rf_suite_file_begin_case(struct suite_file *suite, struct watchdog *watchdog,
                                            struct rf_error *error);
