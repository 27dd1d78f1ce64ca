// The output flags of image-diff and render-test, and the step that writes their results.
#pragma once

#include "cli/command.h"
#include "process/exit_status.h"
#include "report/results.h"

struct output_options {
    const char *report_directory, *junit_path; // borrowed; nullptr if not requested
    bool print_json;
};

// The flags that fill a struct output_options.
extern const struct flag rf_output_flags[];

// Finds the sequences and groups, prints the results, writes the requested files and returns the exit status. An error
// in an entry counts only as a test failure if its exit status is below `min_fatal_status`.
[[nodiscard]] int rf_result_output_write(const struct command *command, const struct output_options *options,
                                         struct results *results, enum exit_status min_fatal_status);
