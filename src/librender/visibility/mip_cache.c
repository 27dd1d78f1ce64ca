#include "visibility/mip_cache.h"

#include "scene/texture_alpha.h"

static constexpr int MAX_MIP_LEVELS = 32;

struct mip_chain {
    const uint8_t *levels[MAX_MIP_LEVELS]; // level 0 is the texture's own, unless it is premultiplied
    int level_count;                       // 0 until the chain is built
    uint32_t revision;                     // of the texture when it was built
    uint8_t *owned_levels[MAX_MIP_LEVELS];
};

static void free_levels(struct mip_chain *chain) {
    for (int level = 0; level < chain->level_count; level++)
        free(chain->owned_levels[level]);
    *chain = (struct mip_chain){};
}

static void build_chain(struct mip_chain *chain, const struct texture *texture, bool is_premultiplied) {
    free_levels(chain);
    int level_count = rf_texture_count_levels(texture);
    chain->level_count = level_count;
    chain->revision = texture->revision;
    chain->owned_levels[0] = is_premultiplied ? rf_texture_premultiply_alpha(texture, 0) : nullptr;
    chain->levels[0] = is_premultiplied ? chain->owned_levels[0] : texture->pixels;
    for (int level = 0; level + 1 < level_count; level++)
        chain->levels[level + 1] = chain->owned_levels[level + 1] = rf_texture_downsample_level(
            texture, chain->levels[level], MAX(texture->width >> level, 1), MAX(texture->height >> level, 1));
}

const uint8_t *const *rf_mip_cache_get_levels(struct mip_cache *cache, const struct texture *texture,
                                              bool is_premultiplied) {
    size_t index = 2 * texture->index + is_premultiplied;
    while (cache->chains.count <= index)
        LIST_PUSH(cache->chains, nullptr);
    if (!cache->chains.items[index])
        cache->chains.items[index] = rf_memory_alloc_zeroed(1, sizeof(struct mip_chain));
    struct mip_chain *chain = cache->chains.items[index];
    if (!chain->level_count || chain->revision != texture->revision)
        build_chain(chain, texture, is_premultiplied);
    return chain->levels;
}

void rf_mip_cache_finish(struct mip_cache *cache) {
    LIST_FOR_EACH (chain, cache->chains) {
        if (*chain)
            free_levels(*chain);
        free(*chain);
    }
    LIST_FREE(cache->chains);
}
