#include "suite/build_step.h"

#include "base/cleanup.h"
#include "process/process.h"
#include "suite/argv.h"
#include "suite/source_command.h"

static constexpr double BUILD_TIMEOUT_SECONDS = 6 * 3600;
static constexpr size_t MAX_OUTPUT_BYTES = 1600; // fits in an error message

static bool run_build(const struct suite_file *suite, struct string_list *command, struct rf_error *error) {
    const struct process_request request = {.argv = rf_string_list_get_argv(command),
                                            .environment_overrides = (const char *const[]){nullptr},
                                            .timeout_seconds = BUILD_TIMEOUT_SECONDS,
                                            .working_directory = suite->goldens.suite_directory,
                                            .max_output_bytes = MAX_OUTPUT_BYTES};
    AUTO_BUFFER struct byte_buffer log = {};
    AUTO_STRING char *failure = rf_process_run(&request, &log);
    if (!failure)
        return true;
    if (suite->request->has_build_failed)
        *suite->request->has_build_failed = true;
    const char *tail = rf_source_command_get_log_tail(&log, MAX_OUTPUT_BYTES);
    return FAIL(error, RF_ERROR_SUBPROCESS, "the build failed: %s %s%s%s", command->items[0], failure,
                *tail ? "; its output ended:\n" : "", tail);
}

bool rf_build_step_run_all(const struct suite_file *suite, struct rf_error *error) {
    LIST(const struct string_list *) finished_commands = {};
    bool succeeded = true;
    LIST_FOR_EACH (test_case, suite->cases) {
        bool is_required = succeeded && rf_test_case_will_run(test_case) && test_case->build_command.count;
        LIST_FOR_EACH (command, finished_commands)
            is_required = is_required && !rf_argv_is_equal(*command, &test_case->build_command);
        if (!is_required)
            continue;
        succeeded = run_build(suite, &test_case->build_command, error);
        LIST_PUSH(finished_commands, &test_case->build_command);
    }
    LIST_FREE(finished_commands);
    return succeeded;
}
