// The alpha channel of a 2D texture, where it means opacity.
#pragma once

#include "scene/texture.h"

// Returns level 0 with premultiplied colors, so that filtering ignores the color of a transparent texel. With a
// `mask_threshold` above 0, alpha is first set to 255 where it reaches that value and to 0 elsewhere, so that the
// averages of the result are the mask's coverage. The caller frees the result.
[[nodiscard]] uint8_t *rf_texture_premultiply_alpha(const struct texture *texture, uint8_t mask_threshold);

struct alpha_tolerance {
    int margin_levels;          // an alpha this close to 0 or 255 counts as transparent or opaque
    size_t translucent_percent; // of the visible texels, which allows for a cutout's thin tips
};

enum alpha_content : int {
    ALPHA_OPAQUE,
    ALPHA_EMPTY,  // 0 in every texel
    ALPHA_CUTOUT, // partial alpha is confined to antialiased outlines
    ALPHA_TRANSLUCENT,
};

enum alpha_content rf_texture_classify_alpha(const struct texture *texture, struct alpha_tolerance tolerance);
