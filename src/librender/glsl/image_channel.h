// Loading of 2D textures, cube maps and volumes for the channels of an image shader. Textures are RGBA8, and the scene
// owns them. The binding selects their row order and color encoding.
#pragma once

#include "glsl/image_shader_loader.h"

// Resolves the binding's file relative to `shader_path`, unless request.channel_paths overrides it. `display_name`
// identifies the channel in error messages.
[[nodiscard]] bool rf_image_channel_load(const struct image_shader_loader *loader, struct channel_binding binding,
                                         int channel_index, const char *shader_path, const char *display_name,
                                         struct channel *channel);
// Returns the type of a channel without a binding: a cube map if its override path contains "{}", otherwise 2D.
enum uniform_type rf_image_channel_get_default_type(const struct image_shader_loader *loader, int channel_index);
