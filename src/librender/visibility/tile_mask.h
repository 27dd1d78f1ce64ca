// One flag for each tile of a rectangle of tiles. Tile (x, y) starts at pixel (x, y) * TILE_SIZE, from the bottom left.
#pragma once

#include "view/gl_rect.h"

// A row of a tile is one AVX2 vector, and its pixels are the bits of one uint64_t.
constexpr int TILE_SIZE = 8;
constexpr int TILE_PIXEL_COUNT = TILE_SIZE * TILE_SIZE;

// Zero-initialize to create.
struct tile_mask {
    struct gl_rect bounds; // in tiles
    LIST(bool) flags;      // by rows
};

// Sets the bounds, and every flag to `value`.
void rf_tile_mask_reset(struct tile_mask *mask, struct gl_rect bounds, bool value);
void rf_tile_mask_finish(struct tile_mask *mask);
// Sets each flag that is within this many tiles of a set one.
void rf_tile_mask_dilate(struct tile_mask *mask, int margin_x, int margin_y);
// Returns the bounds of the set flags within `tiles`.
struct gl_rect rf_tile_mask_compute_bounds(const struct tile_mask *mask, struct gl_rect tiles);

static inline size_t rf_tile_get_index(struct gl_rect bounds, int x, int y) {
    return (size_t)(y - bounds.y0) * (size_t)(bounds.x1 - bounds.x0) + (size_t)(x - bounds.x0);
}

static inline bool *rf_tile_mask_get_flag(const struct tile_mask *mask, int x, int y) {
    return &mask->flags.items[rf_tile_get_index(mask->bounds, x, y)];
}

// Returns the tiles that overlap `pixels`, which has no negative coordinate.
static inline struct gl_rect rf_tile_rect_from_pixels(struct gl_rect pixels) {
    if (rf_gl_rect_is_empty(pixels))
        return (struct gl_rect){};
    return (struct gl_rect){.x0 = pixels.x0 / TILE_SIZE,
                            .y0 = pixels.y0 / TILE_SIZE,
                            .x1 = (pixels.x1 + TILE_SIZE - 1) / TILE_SIZE,
                            .y1 = (pixels.y1 + TILE_SIZE - 1) / TILE_SIZE};
}

// Returns the pixels of `tiles` within `limit`.
static inline struct gl_rect rf_tile_rect_to_pixels(struct gl_rect tiles, struct gl_rect limit) {
    return rf_gl_rect_intersect((struct gl_rect){.x0 = tiles.x0 * TILE_SIZE,
                                                 .y0 = tiles.y0 * TILE_SIZE,
                                                 .x1 = tiles.x1 * TILE_SIZE,
                                                 .y1 = tiles.y1 * TILE_SIZE},
                                limit);
}
