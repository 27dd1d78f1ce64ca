// Texture filtering on the CPU, for groups of eight fragments. It selects mip levels and rounds as llvmpipe does, and
// takes anisotropic taps as maps.glsl does. The result in a lane does not depend on the other lanes.
#pragma once

#include "visibility/mip_cache.h"
#include "visibility/simd.h"

// The most groups that one call takes.
constexpr size_t MAX_LOOKUP_GROUPS = 8;

struct uv_group {
    float8 uv[2];
    float8 gradients[2][2]; // of u and v along x, then along y
};

// One word of each fragment of MAX_LOOKUP_GROUPS groups.
typedef int8 word_array[MAX_LOOKUP_GROUPS];

struct filtered_image {
    const uint8_t *const *levels;
    bool is_srgb;
    word_array *words; // two, which receive the result as struct fragment_words defines it
};

// Returns a channel of a filtered image's `words`, from 0 to 1.
SIMD_INLINE float8 rf_word_array_get_channel(const word_array words[2], size_t group, int channel) {
    return TO_FLOAT8(words[channel % 2][group] >> 16 * (channel / 2) & UINT16_MAX) * (1.0F / UINT16_MAX);
}

// Filters 2D images that all have the size, the sampler and the max_anisotropy of `texture`. No filter may be nearest.
void rf_texture_filter_sample_images(const struct texture *texture, const struct filtered_image *images,
                                     size_t image_count, const struct uv_group *groups, size_t group_count);
// Filters the linear, clamped 3D `texture` at `positions`, in texels.
void rf_texture_filter_sample_volume(const struct texture *texture, const struct filtered_image *image,
                                     const struct vectors8 *positions, size_t group_count);
