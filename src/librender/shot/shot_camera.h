// Selects or builds the camera path that a shot's options name: a scene path, a model camera, a camera file or a
// turntable.
#pragma once

#include "scene/scene.h"
#include "shot/options.h"

struct shot_camera_request {
    const struct shot_options *options;
    struct scene *scene;
    const struct world *world; // options->world, or nullptr
    float aspect_ratio;        // width / height
    double duration_seconds;   // of options->frame_count frames
};

// Overrides the projection of `path`, and its view height unless that is NaN.
[[nodiscard]] bool rf_shot_camera_set_projection(struct scene *scene, struct camera_path *path,
                                                 enum projection_kind projection, double view_height,
                                                 struct rf_error *error);
// Returns a path that request->scene owns, or nullptr on error.
[[nodiscard]] struct camera_path *rf_shot_camera_select_path(const struct shot_camera_request *request,
                                                             struct rf_error *error);
