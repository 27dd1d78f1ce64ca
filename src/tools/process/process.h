// Runs a program without a shell, with /dev/null as its input. The program and all its descendants have ended when the
// call returns, and are ended if the caller dies: by SIGTERM, and 2 s later by SIGKILL.
#pragma once

#include "base/string_utils.h"

struct process_request {
    char *const *argv;
    // Terminated by nullptr. NAME=VALUE sets a variable, and NAME unsets it.
    const char *const *environment_overrides;
    double timeout_seconds;
    const char *working_directory; // nullptr for the caller's
    size_t max_output_bytes;       // 0 for 800
    int *exit_status;              // unless nullptr, receives the exit status, or -1 if the program did not exit
    // Unless nullptr, called when `watched_fd` is readable, and at least every 100 ms. Returning false ends the
    // program.
    bool (*on_poll)(void *context);
    void *context;
    int watched_fd;
};

// Returns nullptr if the program exits 0. Otherwise returns a description such as "exited with status 1", which the
// caller frees. `output` receives the last max_output_bytes of stdout and stderr.
[[nodiscard]] char *rf_process_run(const struct process_request *request, struct byte_buffer *output);
