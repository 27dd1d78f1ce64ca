// Generates the GLSL of a variant: its key as macros, the constants shared with C, the built-in files, and the user's.
#pragma once

#include "pass/variant.h"

// The caller frees the result.
[[nodiscard]] char *rf_program_source_generate(const struct program_variant *variant, enum shader_stage stage);
