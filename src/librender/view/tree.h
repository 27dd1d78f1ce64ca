// The view tree of one snapshot: the camera's view, and the views that portals, lenses and mirrors sample.
#pragma once

#include "view/view.h"

constexpr int MAX_VIEWS = 256;
// The limit on the total area of all views, as a multiple of the frame's area.
constexpr int MAX_VIEW_AREA_FRAMES = 48;

// A zero-initialized tree is valid. The views point into the struct, so it must not be moved.
struct view_tree {
    struct frame_options options;
    const struct snapshot *snapshot;
    struct view *views; // views[0] is the camera's; parents precede their children
    int count;
    size_t pixel_count;                            // total area of all views
    LIST(struct material) closed_portal_materials; // indexed by destination world
};

// Rebuilds `tree`, reusing its memory. The tree borrows from `snapshot`.
void rf_view_tree_build(struct view_tree *tree, const struct snapshot *snapshot, const struct frame_options *options);
void rf_view_tree_finish(struct view_tree *tree);
