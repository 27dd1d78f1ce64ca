// The mip levels of the textures that the CPU filters. They equal those that GL gets.
#pragma once

#include "scene/texture.h"

struct mip_chain;

// Zero-initialize to create. It serves one scene.
struct mip_cache {
    LIST(struct mip_chain *) chains; // two for each texture index: straight and premultiplied
};

static inline int rf_texture_count_levels(const struct texture *texture) {
    unsigned size = (unsigned)MAX(texture->width, texture->height);
    return texture->sampler.mipmap_mode == MIPMAP_NONE ? 1 : 32 - __builtin_clz(size);
}

// Returns the texture's levels. They are valid until the texture's revision changes.
const uint8_t *const *rf_mip_cache_get_levels(struct mip_cache *cache, const struct texture *texture,
                                              bool is_premultiplied);
void rf_mip_cache_finish(struct mip_cache *cache);
