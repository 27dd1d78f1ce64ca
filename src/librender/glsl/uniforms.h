// Reflection of the uniforms that a shader declares, and the table of supported uniform types.
#pragma once

#include "glsl/symbol_table.h"

// Fills shader->uniforms, without values. shader->used_names must be set. The scene owns the names.
[[nodiscard]] bool rf_shader_reflect_uniforms(struct scene *scene, struct shader *shader,
                                              const struct preprocessed_source *source,
                                              const struct symbol_table *symbols, struct rf_error *error);
// Initializes a non-array uniform of a GLSL type such as "vec3"; the caller sets its name. Returns false, and leaves
// `uniform` unchanged, for an unsupported type.
bool rf_uniform_init_from_type_name(const char *type_name, struct uniform *uniform);
// Returns a static string.
const char *rf_uniform_get_type_name(const struct uniform *uniform);
// Allocates zeroed values, which the scene owns.
void rf_uniform_allocate_values(struct scene *scene, struct uniform *uniform);
