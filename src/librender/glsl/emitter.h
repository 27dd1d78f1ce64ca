// Generation of GLSL text from tokens, with the transformations that WebGL applies: variables and `out` parameters are
// zero-initialized, and the initializer of a global may read uniforms. #line directives preserve source locations.
#pragma once

#include "glsl/symbol_table.h"

constexpr size_t MAX_EMITTED_SHADER_BYTES = 16 * MAX_SHADER_BYTES;

// Appends the shader and a definition of rf_start(), which initializes its globals. `renames` holds pairs of an
// identifier and its replacement, followed by nullptr. Returns false if nested structs expand the text to
// MAX_EMITTED_SHADER_BYTES.
[[nodiscard]] bool rf_glsl_emit_shader(const struct symbol_table *symbols, const char *const *renames,
                                       struct byte_buffer *text);
// Appends the definitions whose element of `reached` is set, without zero-initialization.
void rf_glsl_emit_definitions(const struct symbol_table *symbols, const bool *reached, struct byte_buffer *text);
