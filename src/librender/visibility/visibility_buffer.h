// The visibility buffer of one view image: for each tile, which primitive covers which MSAA samples.
// Within a tile, bit 8 * y + x of a mask is pixel (x, y) from the bottom left.
#pragma once

#include "pass/fragment_list.h"
#include "pass/pass.h"
#include "visibility/tile_mask.h"

// A tile with more non-opaque coverages is drawn forward, which bounds the memory for its fragments.
constexpr int MAX_TILE_LAYERS = 1024;

// How a draw takes part in the image, in the order of compositing.
enum draw_role : uint8_t {
    ROLE_SKY,
    ROLE_OPAQUE,        // the rasterizer resolves its depth test
    ROLE_MASKED,        // opaque, but its shader may discard, so its depth is written after shading
    ROLE_OVERLAY,       // replaces the color without a depth test
    ROLE_BLENDED,       // premultiplied over
    ROLE_CLEAR_ALPHA,   // removes the alpha of what lies in front of it
    ROLE_LAYER_BLENDED, // premultiplied over, in the display layer
    ROLE_LAYER_ERASE,   // attenuates the display layer by its alpha
    ROLE_APERTURE,      // marks the samples that count in the resolve
};

// Which pixels of a coverage have a fragment.
enum shading_rate : uint8_t {
    RATE_NONE,    // none: the draw has a solid color
    RATE_DEPTH,   // none: the color is the linear depth, which follows from the coverage's plane
    RATE_ROW,     // one for each row of the tile, shared along the row of tiles
    RATE_CORNERS, // the tile's four corners, between which the color is interpolated
    RATE_PIXEL,
    RATE_QUAD, // all four of each 2x2 quad that it touches, for a shader that takes derivatives
};

// How the fragments of a visible draw are listed and shaded.
struct fragment_format {
    light_mask lights;
    enum shading_rate rate; // the finest that it needs
    uint8_t attribute_mask; // a bit for each enum fragment_attribute
    struct fragment_words words;
    bool shades_quads, may_discard, writes_sample_mask, filters_normals;
};

struct visibility_draw {
    const struct draw *draw;
    const struct pass *pass;
    enum draw_role role;
    bool tests_depth;
    bool merges_coverages;           // see coverage_merge.h
    float max_exact_depth;           // a tile in which it is nearer than this depth buffer value is drawn forward
    bool depends_on_rounding;        // is that near in some tile
    bool is_visible;                 // has a coverage
    const struct texture *alpha_map; // see transparency_culling.h
    struct fragment_format format;
    uint32_t pass_draw_index; // in the pass that shades the buffer, if it has fragments
};

// The samples that one primitive covers in one tile.
struct coverage {
    uint64_t masks[MSAA_SAMPLE_COUNT]; // one for each sample position; all equal if the image has one sample
    float depth, depth_dx, depth_dy;   // depth buffer values, from the tile's bottom left corner
    uint32_t draw_index;
    uint32_t primitive_index : 30; // as in struct screen_triangle
    uint32_t is_front_facing : 1;
    uint32_t is_z_fighting : 1; // used by the rasterizer
    uint32_t link;              // used by the rasterizer
};

struct visibility_tile {
    // The opaque ones come first and partition the samples. The others follow in draw order. A tile that is not
    // required, or is drawn forward, has none.
    uint32_t first_coverage, coverage_count;
};

// Zero-initialize to create. It borrows from the pass list.
struct visibility_buffer {
    const struct pass_list *list;
    struct view_image image;
    const struct view *view;
    enum target_format format; // of the image
    bool has_display_layer;
    LIST(struct visibility_draw) draws; // the sky is first
    struct tile_mask forward_tiles;     // required tiles that GL must rasterize; its bounds are those of `tiles`
    LIST(struct visibility_tile) tiles;
    LIST(struct coverage) coverages;
};

static inline void rf_visibility_buffer_finish(struct visibility_buffer *buffer) {
    LIST_FREE(buffer->draws);
    rf_tile_mask_finish(&buffer->forward_tiles);
    LIST_FREE(buffer->tiles);
    LIST_FREE(buffer->coverages);
}

// Returns the depth buffer value at (x, y) within a pixel of the tile.
static inline float rf_coverage_get_depth(const struct coverage *coverage, uint64_t pixel, float x, float y) {
    int column = (int)pixel % TILE_SIZE, row = (int)pixel / TILE_SIZE;
    return coverage->depth + ((float)column + x) * coverage->depth_dx + ((float)row + y) * coverage->depth_dy;
}

// Returns the pixels in which any sample is covered.
static inline uint64_t rf_coverage_get_pixels(const struct coverage *coverage) {
    return coverage->masks[0] | coverage->masks[1] | coverage->masks[2] | coverage->masks[3];
}

// Returns the pixels in which every sample is covered.
static inline uint64_t rf_coverage_get_full_pixels(const struct coverage *coverage) {
    return coverage->masks[0] & coverage->masks[1] & coverage->masks[2] & coverage->masks[3];
}
