// Frames a subject for one view of a turntable, instead of for its whole revolution.
#pragma once

#include "scene/camera_path.h"

// Sets the target, the orbit radius and the clip planes of the turntable `path`, so that at `time` the `points` are
// centered and reach path->turntable.padding on two opposite sides. `aspect` is width / height.
void rf_camera_path_fit_view(struct camera_path *path, const struct point_list *points, double time, float aspect);
