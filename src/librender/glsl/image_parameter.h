// The custom uniforms of an image shader, exposed as scene parameters whose values come from settings (--set).
#pragma once

#include "glsl/image_shader_loader.h"

// The default and the range that the shader's file specifies for a uniform.
struct uniform_defaults {
    const char *value; // in the syntax of a setting, or nullptr
    double min, max;   // inclusive; infinite if unspecified
};

// Stores the value in `uniform`, whose values must be allocated, and adds the uniform to the scene's parameters.
// `shader_path` is for error messages.
[[nodiscard]] bool rf_image_parameter_bind_uniform(const struct image_shader_loader *loader, const char *shader_path,
                                                   struct uniform *uniform, struct uniform_defaults defaults);
