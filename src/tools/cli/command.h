// Code common to the three tools: argument parsing, help, error reporting and progress output.
#pragma once

#include "options/flags.h"

struct command {
    const char *name;
    const char *usage;    // the synopsis and the description
    const char *examples; // the examples and the exit statuses
    // If true, a repeated flag replaces its value with a warning, as wrapper scripts expect. If false, it is an error.
    bool allows_repeated_flags;
    bool show_help, show_version;
};

// --help and --version, which fill a struct command.
extern const struct flag rf_command_flags[];

// Returns run_tool(argv), the exit status. If memory runs out, prints the error after `name` and returns 3.
int rf_command_run_main(const char *name, int (*run_tool)(char **argv), char **argv);
// Configures malloc and signals, and parses `argv` as rf_flags_parse does. Exits after --help, --version or an error.
void rf_command_parse_arguments(struct command *command, const struct flag_group *groups, char *const *argv,
                                struct string_list *operands, struct settings *unknown_flags);
// Prints the error, and returns the exit status.
int rf_command_report_error(const struct command *command, const struct rf_error *error);
// Writes `text` to standard output, and frees it.
bool rf_command_write_stdout(struct byte_buffer *text, struct rf_error *error);
// Draws a progress bar if standard error is a terminal.
void rf_command_print_progress(size_t done_count, size_t total_count);
// Reports the stepping of an image shader's buffers to a later frame. Without a terminal, prints a line every 2 s.
void rf_command_print_buffer_progress(size_t done_count, size_t total_count);
