#include "scene/map_packing.h"

#include <string.h>

enum channel_bit : unsigned { RED_BIT = 1, GREEN_BIT = 2, BLUE_BIT = 4, ALPHA_BIT = 8 };

// The maps that can be packed and the channels that shaders read of them, in order of priority.
static const struct scalar_map {
    enum material_map map;
    unsigned channel_mask;
} scalar_maps[] = {{MAP_OCCLUSION, RED_BIT},    {MAP_METAL_ROUGHNESS, GREEN_BIT | BLUE_BIT},
                   {MAP_ROUGHNESS, GREEN_BIT},  {MAP_METALNESS, GREEN_BIT},
                   {MAP_TRANSMISSION, RED_BIT}, {MAP_THICKNESS, GREEN_BIT},
                   {MAP_CLEARCOAT, RED_BIT},    {MAP_CLEARCOAT_ROUGHNESS, GREEN_BIT},
                   {MAP_IRIDESCENCE, RED_BIT},  {MAP_IRIDESCENCE_THICKNESS, GREEN_BIT}};

// The maps other than MAP_COLOR whose alpha channel shaders read.
static constexpr enum material_map ALPHA_MAPS[] = {MAP_SPECULAR, MAP_SHEEN_ROUGHNESS, MAP_OPACITY, MAP_GLOSSINESS};

// Returns the channels of `scalar` that can change the shading of `material`.
static unsigned get_required_channels(const struct material *material, struct scalar_map scalar) {
    unsigned channel_mask = scalar.channel_mask & ~(unsigned)material->maps[scalar.map]->white_channel_mask;
    return scalar.map == MAP_METAL_ROUGHNESS && material->metalness == 0 ? channel_mask & ~BLUE_BIT : channel_mask;
}

static bool has_same_coordinates(const struct material *material, enum material_map a, enum material_map b) {
    const struct uv_mapping *mappings = material->uv_mappings;
    return !mappings || (mappings[a].uses_second_uv == mappings[b].uses_second_uv &&
                         rf_uv_transform_is_equal(mappings[a].transform, mappings[b].transform));
}

// Returns the index of the host whose alpha holds `channel` of `map`, or -1.
static int find_host(const struct material *material, enum material_map map, int channel) {
    for (int i = 0; i < HOST_MAP_COUNT; i++) {
        const struct texture *host = material->maps[HOST_MAPS[i]];
        if (host && host->alpha_source == material->maps[map] && host->alpha_source_channel == channel &&
            has_same_coordinates(material, HOST_MAPS[i], map))
            return i;
    }
    return -1;
}

// Marks `scalar` as unsampled if the hosts hold all its required channels.
static void add_to_layout(struct map_layout *layout, const struct material *material, struct scalar_map scalar) {
    struct map_layout result = *layout;
    for (unsigned bits = get_required_channels(material, scalar); bits; bits &= bits - 1) {
        int channel = __builtin_ctz(bits), host_index = find_host(material, scalar.map, channel);
        if (host_index < 0 || result.alpha_contents[host_index])
            return;
        result.alpha_contents[host_index] = (uint8_t)(4 * scalar.map + channel);
    }
    result.unsampled_map_mask |= 1U << scalar.map;
    *layout = result;
}

struct map_layout rf_map_packing_get_layout(const struct material *material) {
    struct map_layout layout = {};
    for (size_t i = 0; i < ARRAY_SIZE(scalar_maps); i++)
        if (material->maps[scalar_maps[i].map])
            add_to_layout(&layout, material, scalar_maps[i]);
    return layout;
}

SIMD_TARGET_CLONES static uint8_t find_white_channels(const struct texture *texture) {
    const uint8_t *pixels = texture->pixels;
    size_t texel_count = rf_texture_count_texels(texture);
    uint32_t common_bits = UINT32_MAX;
#pragma omp simd reduction(& : common_bits)
    for (size_t i = 0; i < texel_count; i++)
        common_bits &= rf_texture_load_texel(pixels, i);
    unsigned channel_mask = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        channel_mask |= (unsigned)((common_bits >> 8 * channel & UINT8_MAX) == UINT8_MAX) << channel;
    return (uint8_t)channel_mask;
}

SIMD_TARGET_CLONES static void copy_channel_to_alpha(struct texture *host, const struct texture *source, int channel) {
    uint8_t *pixels = host->pixels;
    const uint8_t *source_pixels = source->pixels;
    size_t texel_count = rf_texture_count_texels(host);
#pragma omp simd
    for (size_t i = 0; i < texel_count; i++) {
        uint32_t texel = (rf_texture_load_texel(pixels, i) & TEXEL_COLOR_BITS) |
                         rf_texture_load_texel(source_pixels, i) >> 8 * channel << 24;
        memcpy(pixels + 4 * i, &texel, sizeof texel);
    }
    host->alpha_source = source;
    host->alpha_source_channel = channel;
}

struct packer {
    const struct material *const *materials;
    size_t material_count;
    struct texture *const *textures;
    size_t texture_count;
};

static bool is_alpha_read(const struct packer *packer, const struct texture *texture) {
    for (size_t i = 0; i < packer->material_count; i++)
        for (size_t j = 0; j < ARRAY_SIZE(ALPHA_MAPS); j++)
            if (packer->materials[i]->maps[ALPHA_MAPS[j]] == texture)
                return true;
    return false;
}

// Returns `texture` as a modifiable texture if its alpha channel is unused and its pixels are not shared.
static struct texture *find_free_host(const struct packer *packer, const struct texture *texture) {
    if (texture->alpha_source || !(texture->white_channel_mask & ALPHA_BIT) || is_alpha_read(packer, texture))
        return nullptr;
    struct texture *host = nullptr;
    for (size_t i = 0; i < packer->texture_count; i++)
        if (packer->textures[i] == texture)
            host = packer->textures[i];
        else if (packer->textures[i]->pixels == texture->pixels)
            return nullptr;
    return host;
}

static bool is_filtered_alike(const struct texture *a, const struct texture *b) {
    return a->width == b->width && a->height == b->height && a->max_anisotropy == b->max_anisotropy &&
           rf_sampler_is_equal(a->sampler, b->sampler);
}

// Packs all the required channels of `scalar` that no host holds yet, or none if there are too few hosts.
static void pack_map(const struct packer *packer, const struct material *material, struct scalar_map scalar) {
    const struct texture *source = material->maps[scalar.map];
    unsigned missing_channels = 0;
    for (unsigned bits = get_required_channels(material, scalar); bits; bits &= bits - 1)
        missing_channels |= find_host(material, scalar.map, __builtin_ctz(bits)) < 0 ? bits & -bits : 0;
    struct texture *hosts[HOST_MAP_COUNT] = {};
    int host_count = 0;
    for (int i = 0; missing_channels && i < HOST_MAP_COUNT; i++) {
        const struct texture *texture = material->maps[HOST_MAPS[i]];
        if (!texture || !is_filtered_alike(texture, source) ||
            !has_same_coordinates(material, HOST_MAPS[i], scalar.map))
            continue;
        struct texture *host = find_free_host(packer, texture);
        if (host && host != hosts[0] && host != hosts[1])
            hosts[host_count++] = host;
    }
    if (host_count < __builtin_popcount(missing_channels))
        return;
    for (int i = 0; missing_channels; missing_channels &= missing_channels - 1, i++)
        copy_channel_to_alpha(hosts[i], source, __builtin_ctz(missing_channels));
}

void rf_map_packing_pack_materials(const struct material *const *materials, size_t material_count,
                                   struct texture *const *textures, size_t texture_count) {
    struct packer packer = {
        .materials = materials, .material_count = material_count, .textures = textures, .texture_count = texture_count};
    for (size_t i = 0; i < texture_count; i++)
        textures[i]->white_channel_mask = find_white_channels(textures[i]);
    for (size_t i = 0; i < material_count; i++)
        for (size_t j = 0; j < ARRAY_SIZE(scalar_maps); j++)
            if (materials[i]->maps[scalar_maps[j].map])
                pack_map(&packer, materials[i], scalar_maps[j]);
}
