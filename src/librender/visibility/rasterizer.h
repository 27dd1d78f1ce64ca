// Fills a visibility buffer on the CPU, at the sample positions and with the fill rule of llvmpipe.
#pragma once

#include "visibility/triangle_setup.h"
#include "visibility/visibility_buffer.h"

struct raster_tile;
struct tile_depths;

// Scratch memory that all view images share. Zero-initialize to create.
struct rasterizer {
    struct triangle_setup setup;
    LIST(struct raster_tile) tiles;
    LIST(struct tile_depths) depths;
    LIST(struct coverage) candidates;
};

// Rasterizes the passes of `image` in the `required` tiles. The result in a tile does not depend on which other tiles
// are required. A tile is left to the forward path if it may hold lines, points or a custom vertex shader, or where the
// image depends on the driver's rounding: z-fighting, and texel edges without filtering.
void rf_rasterizer_fill_buffer(struct rasterizer *rasterizer, const struct pass_list *list, struct view_image image,
                               const struct tile_mask *required, struct visibility_buffer *buffer);
void rf_rasterizer_finish(struct rasterizer *rasterizer);
