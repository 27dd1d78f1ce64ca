// glslViewer's buffers. One file holds all passes: with BUFFER_N or DOUBLE_BUFFER_N defined, it computes the sampler
// u_bufferN or u_doubleBufferN. A comment after the sampler's declaration, such as "// 512x512" or "// 0.5", is its
// size.
#pragma once

#include "glsl/image_pass.h"

// Adds a buffer pass for each such macro that the image pass's source tests, and sets its buffer_samplers. A sampler
// that has a setting stays a parameter.
[[nodiscard]] bool rf_glsl_viewer_add_buffers(const struct image_shader_loader *loader,
                                              struct image_pass_builder *image_builder);
