// The visible fragments of a run of tiles, listed by draw, so that GL shades each once in a dense rectangle.
#pragma once

#include "visibility/coarse_shading.h"
#include "visibility/interpolator.h"

constexpr uint64_t TILE_CORNER_PIXELS = 0x8100000000000081;
constexpr uint64_t TILE_FIRST_COLUMN = 0x0101010101010101;

struct batch_draw {
    bool is_prepared;
    enum shading_rate rate;
    bool may_discard;
    bool writes_sample_mask;
    float4 solid_color; // for RATE_NONE
    struct interpolator interpolator;
    struct coarse_shading coarse;
    // Per-batch state:
    uint32_t first_fragment, fragment_count;
    uint32_t first_texel;
    uint32_t first_entry, last_entry; // a list of the entries with fragments
};

// The fragments of one coverage.
struct batch_entry {
    uint64_t pixels;         // as rf_interpolator_write_fragments takes them
    uint32_t first_fragment; // counted from its draw's
    uint32_t next_entry;
    uint16_t tile_x, tile_y;
    enum shading_rate rate;
};

// Zero-initialize to create.
struct fragment_batch {
    struct visibility_buffer *buffer;
    bool can_copy_tiles;           // a tile that one portal fills can be copied from the portal's view
    LIST(struct batch_draw) draws; // parallel to the buffer's
    struct flat_region_cache coarse_cache;
    // Per-batch state:
    size_t first_tile, end_tile;      // in the buffer
    uint32_t first_coverage;          // in the buffer
    LIST(struct batch_entry) entries; // parallel to the buffer's coverages from first_coverage
    LIST(uint32_t) shaded_draws;      // the indices of the draws with fragments
    size_t fragment_count;            // with padding
    size_t texel_count;
};

// Sets the format of `source`, and returns it as the draw that shades its fragments.
struct draw rf_fragment_batch_describe_draw(const struct visibility_buffer *buffer, struct visibility_draw *source);
// Starts on the view image that `buffer` holds, which must outlive its batches.
void rf_fragment_batch_begin_image(struct fragment_batch *batch, struct visibility_buffer *buffer);
// Lists the fragments of the next tiles, without their attributes. Returns false when no tiles are left.
bool rf_fragment_batch_advance(struct fragment_batch *batch);
// Writes the current batch's texel_count texels.
void rf_fragment_batch_interpolate(const struct fragment_batch *batch, struct lookup_sources *lookup_sources,
                                   float4 *texels);
// Returns the index at which the draw's texels would start if its fragments were the first of the batch.
int rf_batch_draw_get_texel_origin(const struct batch_draw *draw);
void rf_fragment_batch_finish(struct fragment_batch *batch);

// Returns the target that the tile is a copy of, or 0. Such a tile has no fragments.
target_id rf_fragment_batch_get_copy_source(const struct fragment_batch *batch, struct visibility_tile tile);
