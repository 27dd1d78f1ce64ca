// Loading of image shaders from GLSL files, with the #iChannel and #iUniform directives of the VS Code Shader Toy
// extension.
#pragma once

#include "glsl/image_shader_loader.h"

// Adds the file of the request to loader->shader as pass 0, followed by the buffers that it reads.
[[nodiscard]] bool rf_directives_load_shader(const struct image_shader_loader *loader);
