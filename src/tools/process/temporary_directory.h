// A directory under $TMPDIR that is removed however its creator ends, including by SIGKILL. A cleanup process waits
// until the creator and all its forked children, such as the supervisor of a running program, have exited.
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct temporary_directory {
    char *path; // absolute; nullptr in a zeroed or finished struct
    pid_t cleanup_pid;
    int pipe_fd; // closing its last copy starts the removal
};

// The directory's name is `prefix` and a random suffix. On failure `directory` is zeroed.
[[nodiscard]] bool rf_temporary_directory_init(struct temporary_directory *directory, const char *prefix,
                                               struct rf_error *error);
// Removes the directory and its contents before it returns. Accepts a zeroed struct.
void rf_temporary_directory_finish(struct temporary_directory *directory);
