// Translation of users' GLSL into a struct shader: source for the driver, its uniforms and the features that it uses.
// The scene owns the returned shaders. Both constructors return nullptr on error.
#pragma once

#include "glsl/symbol_table.h"

// Loads the shader of a material or a sky. `entry_point` is the function that the renderer calls.
[[nodiscard]] const struct shader *rf_shader_load(struct scene *scene, const char *path, const char *entry_point,
                                                  enum shader_stage stage, struct rf_error *error);
// `renames` is as for rf_glsl_emit_shader.
[[nodiscard]] struct shader *rf_shader_create(struct scene *scene, const struct preprocessed_source *source,
                                              const struct symbol_table *symbols, const char *entry_point,
                                              const char *const *renames, struct rf_error *error);
// Returns the name in the linked program of a uniform from rf_shader_load, such as lights[1].buffer.
// The caller frees the result.
[[nodiscard]] char *rf_shader_mangle_uniform_name(const char *name);
