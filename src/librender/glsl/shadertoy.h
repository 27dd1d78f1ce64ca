// Loading of image shaders from the JSON of Shadertoy's export and of its API.
#pragma once

#include "glsl/image_shader_loader.h"

// Adds the Image pass to loader->shader as pass 0, followed by the buffers that it reads.
[[nodiscard]] bool rf_shadertoy_load_shader(const struct image_shader_loader *loader);
