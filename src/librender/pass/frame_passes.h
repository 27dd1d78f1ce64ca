// The reference passes of a frame, without fast paths: each view is forward-rendered in full, multisampled and in
// linear radiance, and then resolved. --plain draws this list; the optimizer starts from it and must match its image.
#pragma once

#include "pass/pass.h"

// Depth of field and ambient occlusion see through portals and lenses, and the latter through all glass.
enum depth_usage : int { DEPTH_USAGE_DEFAULT, DEPTH_USAGE_FOCUS, DEPTH_USAGE_OCCLUSION };

// The images of one view that several draws may sample. Each is 0 until it is added.
struct shared_images {
    target_id glass; // the color image of a glass view
    target_id reflection, reflection_blur, occlusion;
};

// A zeroed struct is ready for use.
struct frame_passes {
    struct pass_list list;
    enum depth_usage depth_usage; // of the depth image that is being added
    bool omits_additive_display;  // from the color image that is being added
    struct mesh quad_mesh;
    struct surface *lens_planes; // for each view: a full-frame quad at the nearest depth of the lens that samples it
    struct shared_images shared_images[MAX_VIEWS]; // by view
};

// Rebuilds frame->list, reusing its memory. The passes borrow from `tree`.
void rf_frame_passes_build(struct frame_passes *frame, const struct view_tree *tree);
void rf_frame_passes_finish(struct frame_passes *frame);
