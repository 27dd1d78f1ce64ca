// Packs the scalar maps of materials, such as roughness, into the unused alpha channels of their other textures, so
// that a fragment needs fewer lookups. A texture records what its alpha holds, and a packed map keeps its own texture.
// So any material that shares only some of the textures stays correct, and no texture is copied.
#pragma once

#include "scene/material.h"

// The maps whose alpha channel may hold a channel of another map. shaders/maps.glsl has the same order.
constexpr int HOST_MAP_COUNT = 3;
constexpr enum material_map HOST_MAPS[HOST_MAP_COUNT] = {MAP_NORMAL, MAP_EMISSIVE, MAP_COLOR};

// Where a shader finds the channels of a material's maps.
struct map_layout {
    uint32_t unsampled_map_mask; // maps that need no lookup: each channel is in a host's alpha, or is 1
    // For each host: 4 * map + channel of what its alpha holds, or 0 if no unsampled map needs it.
    uint8_t alpha_contents[HOST_MAP_COUNT];
};

struct map_layout rf_map_packing_get_layout(const struct material *material);

// Packs the maps of `materials`, which must be all the users of `textures`. Only those textures are modified. Their
// pixels must not change afterward.
void rf_map_packing_pack_materials(const struct material *const *materials, size_t material_count,
                                   struct texture *const *textures, size_t texture_count);
