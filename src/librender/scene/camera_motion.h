// Evaluates a camera path of any kind within its scene, as if there were no portals. Times are in seconds. Each
// function overwrites the animated fields of the path, and of the nodes that carry a model's camera.
#pragma once

#include "scene/actor.h"

// All pointers are borrowed.
struct camera_motion {
    struct scene *scene;
    const struct camera_path *path;
    // Local clocks are extrapolated from this state, which is that of state_time. nullptr ignores local clocks.
    const struct simulation_state *state;
    double state_time;
};

[[nodiscard]] bool rf_camera_motion_evaluate(const struct camera_motion *motion, double time, struct camera *camera,
                                             struct rf_error *error);
// Faster than rf_camera_motion_evaluate, and accepts an eye at its target.
[[nodiscard]] bool rf_camera_motion_evaluate_position(const struct camera_motion *motion, double time, vec3s *position,
                                                      struct rf_error *error);
// Shortens `*offset`, which may be negative, so that the camera has no cut between `time` and time + *offset.
[[nodiscard]] bool rf_camera_motion_clamp_to_cut(const struct camera_motion *motion, double time, double *offset,
                                                 struct rf_error *error);
