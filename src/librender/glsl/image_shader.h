// Loading of a full-frame shader (--shader): a Shadertoy JSON export, or a GLSL file and the files of its channels.
#pragma once

#include "glsl/image_shader_loader.h"

// Adds the shader's custom uniforms to the scene's parameters. The scene owns the result. Returns nullptr on error.
[[nodiscard]] struct image_shader *rf_image_shader_load(struct scene *scene, struct image_shader_request request,
                                                        struct rf_error *error);
