// Removes the coverages of a blended flat surface in the tiles where its map is fully transparent, as most of a decal
// or of a ground shadow is.
#pragma once

#include "visibility/visibility_buffer.h"

constexpr int OCCUPANCY_GRID_SIZE = 64;

// Which cells of a texture have a texel whose alpha is not 0.
struct occupancy_grid {
    const struct texture *texture;
    uint32_t revision;
    int cell_size[2];                   // in texels
    uint64_t rows[OCCUPANCY_GRID_SIZE]; // a bit for each cell
};

// Zero-initialize to create. Every texture that it has seen must outlive it.
struct occupancy_cache {
    LIST(struct occupancy_grid) grids;
};

void rf_transparency_culling_remove_coverages(struct occupancy_cache *cache, struct visibility_buffer *buffer);
