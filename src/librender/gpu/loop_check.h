// llvmpipe truncates a shader's loops after 65,535 iterations. This module finds the programs in which that happened.
#pragma once

#include "gpu/program_cache.h"

// A zeroed struct is ready for use.
struct loop_check {
    GLuint buffer; // a program that exceeds the limit writes its own ID into this storage buffer
};

// Binds the buffer for `program`, which must be current. Does nothing unless the program checks its loops.
void rf_loop_check_bind_buffer(struct loop_check *check, const struct program *program);
// Waits for all draws, and fails with RF_ERROR_LIMIT_EXCEEDED if a program has exceeded the limit since the last call.
[[nodiscard]] bool rf_loop_check_verify_programs(const struct loop_check *check, const struct program_cache *cache,
                                                 struct rf_error *error);
void rf_loop_check_finish(struct loop_check *check);
// Sets the error for the shader in `file_name`, and returns false.
bool rf_loop_check_set_error(const char *file_name, struct rf_error *error);
