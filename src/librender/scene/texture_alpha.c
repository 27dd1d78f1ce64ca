#include "scene/texture_alpha.h"

#include "image/image.h"

uint8_t *rf_texture_premultiply_alpha(const struct texture *texture, uint8_t mask_threshold) {
    constexpr int table_steps = 16383;
    float decoded[UINT8_MAX + 1];
    uint8_t encoded[table_steps + 1];
    rf_srgb_build_lookup_tables(true, table_steps, decoded, encoded);
    size_t size = 4 * rf_texture_count_texels(texture);
    uint8_t *result = memcpy(rf_memory_alloc_huge_pages(size), texture->pixels, size);
    for (uint8_t *texel = result; texel < result + size; texel += 4) {
        if (mask_threshold)
            texel[3] = texel[3] >= mask_threshold ? UINT8_MAX : 0;
        for (int channel = 0; channel < 3 && texel[3] < UINT8_MAX; channel++)
            texel[channel] = encoded[(int)(decoded[texel[channel]] * (float)texel[3] / UINT8_MAX + 0.5F)];
    }
    return result;
}

// Returns true if both an opaque and a transparent texel lie near (x, y).
static bool is_on_outline(const struct texture *texture, int x, int y, int margin_levels) {
    constexpr int radius = 3;
    uint8_t min_alpha = UINT8_MAX, max_alpha = 0;
    for (int row = MAX(y - radius, 0); row <= MIN(y + radius, texture->height - 1); row++)
        for (int column = MAX(x - radius, 0); column <= MIN(x + radius, texture->width - 1); column++) {
            uint8_t alpha = texture->pixels[4 * ((ptrdiff_t)row * texture->width + column) + 3];
            min_alpha = MIN(min_alpha, alpha);
            max_alpha = MAX(max_alpha, alpha);
        }
    return min_alpha <= margin_levels && max_alpha >= UINT8_MAX - margin_levels;
}

enum alpha_content rf_texture_classify_alpha(const struct texture *texture, struct alpha_tolerance tolerance) {
    size_t texel_count = rf_texture_count_texels(texture), width = (size_t)texture->width;
    size_t visible_count = 0, opaque_count = 0, zero_count = 0, translucent_count = 0;
    int margin = tolerance.margin_levels;
    for (size_t i = 0; i < texel_count; i++) {
        visible_count += texture->pixels[4 * i + 3] > margin;
        opaque_count += texture->pixels[4 * i + 3] >= UINT8_MAX - margin;
        zero_count += !texture->pixels[4 * i + 3];
    }
    if (opaque_count == texel_count)
        return ALPHA_OPAQUE;
    if (!visible_count)
        return zero_count == texel_count ? ALPHA_EMPTY : ALPHA_TRANSLUCENT;
    for (size_t i = 0; i < texel_count; i++) {
        uint8_t alpha = texture->pixels[4 * i + 3];
        translucent_count += alpha > margin && alpha < UINT8_MAX - margin &&
                             !is_on_outline(texture, (int)(i % width), (int)(i / width), margin);
        if (100 * translucent_count > tolerance.translucent_percent * visible_count)
            return ALPHA_TRANSLUCENT;
    }
    return ALPHA_CUTOUT;
}
