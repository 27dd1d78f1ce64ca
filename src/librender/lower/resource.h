// Describes a scene's textures, meshes and uniforms in the terms of command/resource.h. Descriptions borrow the data.
#pragma once

#include "command/command_list.h"
#include "scene/mesh.h"
#include "scene/shader.h"

// The keys of the textures that the renderer supplies itself. The scene's textures follow.
enum reserved_texture_key : texture_key { TEXTURE_KEY_SHADOW_TABLE = 1, TEXTURE_KEY_FIRST_SCENE };

// With TEXEL_DECODE_SRGB, texels are converted to linear before they are filtered. TEXEL_DECODE_PREMULTIPLIED also
// multiplies them by their alpha.
enum texel_decode : int { TEXEL_DECODE_NONE, TEXEL_DECODE_SRGB, TEXEL_DECODE_PREMULTIPLIED, TEXEL_DECODE_COUNT };

struct sampler_desc rf_resource_describe_sampler(struct sampler sampler);
struct texture_desc rf_resource_describe_texture(const struct texture *texture, enum texel_decode decode);
// Describes a premultiplied texture whose mipmaps hold the coverage of the texels with an alpha of `threshold` or more.
// The key is that of the same description in `commands`, or else one that `commands` does not bind.
struct texture_desc rf_resource_describe_mask(const struct command_list *commands, const struct texture *texture,
                                              uint8_t threshold);
// These two implement resource_provider's functions for the textures that this file describes.
[[nodiscard]] void *rf_resource_premultiply_alpha(const void *mip_source, uint8_t mask_threshold);
[[nodiscard]] void *rf_resource_downsample_level(const void *mip_source, const void *pixels, int width, int height);
// `is_persistent` states that the mesh's address and revision identify its contents across frames.
struct geometry_desc rf_resource_describe_mesh(const struct mesh *mesh, bool is_persistent);
// Describes per-frame vertices, for which each draw supplies its indices.
struct geometry_desc rf_resource_describe_vertices(const struct vertex *vertices, size_t vertex_count);
// Describes one triangle without attributes, whose corners the vertex stage computes.
struct geometry_desc rf_resource_describe_triangle(void);
// `uniform` must not be a sampler.
struct uniform_shape rf_resource_describe_uniform(const struct uniform *uniform);
struct source_file_map rf_resource_describe_source_files(const struct shader *shader);
