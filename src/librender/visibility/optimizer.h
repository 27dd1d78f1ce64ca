// Rewrites a frame's passes so that visibility comes first. Each view image is rasterized on the CPU, only in the tiles
// that are sampled, and its passes become one that shades the visible fragments. The tiles that the CPU rasterizer
// leaves out keep forward passes.
#pragma once

#include "visibility/fragment_lookups.h"
#include "visibility/rasterizer.h"
#include "visibility/transparency_culling.h"

// Zero-initialize to create.
struct optimizer {
    struct pass_list list; // the result. A pass with a visibility_index shades buffers[visibility_index - 1]
    LIST(struct visibility_buffer) buffers; // one for each view image of the reference list
    struct rasterizer rasterizer;
    struct occupancy_cache occupancy;
    LIST(struct tile_mask) required_tiles; // by target; the bounds are empty if nothing samples the target
    struct tile_mask scratch_mask;
    struct lookup_sources lookup_sources;
    bool samples_shadow_pages; // some program of the result reads GL's copy of the pages
};

// The result borrows from `reference`, and is valid until the next call.
void rf_optimizer_rewrite_passes(struct optimizer *optimizer, const struct pass_list *reference);
void rf_optimizer_finish(struct optimizer *optimizer);
