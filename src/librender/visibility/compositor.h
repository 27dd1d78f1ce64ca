// Turns shaded fragments into pixels: blends them by sample and resolves by coverage, as the forward path's blend
// states and resolve.frag do. Pixel rows run from the bottom up, in the storage format of the view image's target.
#pragma once

#include "visibility/fragment_batch.h"
#include "visibility/tonemap.h"

// Consecutive tiles of one row.
struct pixel_run {
    struct gl_rect pixels; // whole tiles, so it may reach past the frame
    target_id copy_source; // the target that holds its pixels already, or 0
    size_t offset;         // of its tightly packed rows in compositor.pixels, if it is no copy
};

// Zero-initialize to create.
struct compositor {
    LIST(float4) colors; // the caller stores the batch's shaded rectangle here
    LIST(float4) display_colors;
    LIST(struct pixel_run) runs;
    struct byte_buffer pixels;
};

// Refills `runs` and `pixels` with the tiles of the batch. It consumes their coverages.
void rf_compositor_resolve_batch(struct compositor *compositor, const struct fragment_batch *batch);
void rf_compositor_finish(struct compositor *compositor);
