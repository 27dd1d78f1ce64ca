// The layout of a fragment list: fragments that the CPU has found visible, which GL shades as a dense rectangle with
// one sample and no depth buffer. fragment_list.glsl reads it.
//
// A fragment is a run of texels of four 32-bit values. The first holds the pixel center's x (negative on a back face)
// and y, the depth in meters and word 0. One texel follows for each attribute in the program's mask, in this order.
// The remaining words come last.
#pragma once

#include "view/view.h"

#define FRAGMENT_ATTRIBUTES(X)                                                                                         \
    X(FRAGMENT_NORMAL) /* whose squared length is its variance; then word 1 */                                         \
    X(FRAGMENT_COLOR)                                                                                                  \
    X(FRAGMENT_TANGENT)                                                                                                \
    X(FRAGMENT_SECOND_UV)           /* in z and w */                                                                   \
    X(FRAGMENT_UV_GRADIENTS)        /* along x, then along y */                                                        \
    X(FRAGMENT_SECOND_UV_GRADIENTS) /* likewise */                                                                     \
    X(FRAGMENT_DEPTH_GRADIENTS)     /* of 1 / depth, or of an orthographic depth; then the quad's next depths */
enum fragment_attribute : int { FRAGMENT_ATTRIBUTES(AS_ENUMERATOR) FRAGMENT_ATTRIBUTE_COUNT };

// The contents of a fragment's words, in their order. The CPU makes these lookups, and the program does not.
// A map's first word has red and blue, and its second green and alpha, linear and with 16 bits each.
struct fragment_words {
    bool has_uv;          // two floats
    uint32_t map_mask;    // two words for each map
    uint8_t shadow_count; // a float for each light: its visibility
    bool has_occlusion;   // a float: the result of the model's occlusion volume
    // As in struct variant_key:
    uint32_t second_uv_mask;
    bool premultiplies_color, is_two_sided, has_sphere_normal;
};

// The words that share the first two texels.
constexpr unsigned INLINE_WORD_COUNT = 2;

static inline unsigned rf_fragment_words_count_lookups(struct fragment_words words) {
    return 2 * (unsigned)__builtin_popcount(words.map_mask) + words.shadow_count + words.has_occlusion;
}

// Counts the texels that follow the attributes.
static inline unsigned rf_fragment_words_count_texels(struct fragment_words words) {
    return (2 * words.has_uv + rf_fragment_words_count_lookups(words) + 3 - INLINE_WORD_COUNT) / 4;
}

// The rectangle is as wide as a tile of llvmpipe's, which shades it in blocks of 4x4 pixels.
constexpr int FRAGMENT_LIST_WIDTH = 64;
constexpr int FRAGMENT_BLOCK_SIDE = 4;
constexpr uint32_t FRAGMENT_BLOCK_SIZE = FRAGMENT_BLOCK_SIDE * FRAGMENT_BLOCK_SIDE;
constexpr uint32_t FRAGMENT_STRIP_SIZE = FRAGMENT_BLOCK_SIDE * FRAGMENT_LIST_WIDTH;
constexpr int FRAGMENT_LIST_HEIGHT = 2304;
// The alpha to which the rectangle is cleared. It remains where a shader discards.
constexpr float DISCARDED_ALPHA = -1;
// A variant with writes_sample_mask stores, in these bits of its float alpha, the samples that it does not cover.
constexpr uint32_t DISCARDED_SAMPLE_BITS = 0xF;

// Returns y * FRAGMENT_LIST_WIDTH + x of the pixel that shades a fragment. Four consecutive fragments are a 2x2 quad,
// four quads a block, and the blocks fill the rectangle in strips.
static inline size_t rf_fragment_list_get_pixel_index(size_t fragment_index) {
    static const uint8_t offsets[FRAGMENT_BLOCK_SIZE] = {0,   1,   64,  65,  2,   3,   66,  67,
                                                         128, 129, 192, 193, 130, 131, 194, 195};
    return (fragment_index & ~(size_t)0xFF) + ((fragment_index & 0xF0) >> 2) + offsets[fragment_index & 0xF];
}
