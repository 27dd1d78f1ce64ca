// Camera paths: fixed, keyframed, turntable, recorded, or attached to a model. A path is defined as if there were no
// portals; the simulation teleports it. Lengths are in meters and times in seconds. The scene owns all that a path
// points to.
#pragma once

#include "scene/camera.h"
#include "scene/node.h"

enum easing : int { EASE_LINEAR, EASE_IN, EASE_OUT, EASE_IN_OUT, EASE_STEP };
#define EASING_NAMES ((const char *const[]){"linear", "in", "out", "in-out", "step", nullptr})
enum path_curve : int { CURVE_LINEAR, CURVE_SMOOTH };

// `fov` is vertical, in degrees, and `roll` is in radians. In a keyframe, an unspecified component is NaN.
struct camera_params {
    vec3s eye, target;
    float fov, roll;
    float height; // of an orthographic view; unless it is positive, the height that `fov` spans at the target
};

struct camera_keyframe {
    float time;
    struct camera_params params;
    enum easing easing; // of the segment that ends at this keyframe
};

enum turntable_direction : int { TURNTABLE_CCW, TURNTABLE_CW };

// Angles are in degrees.
struct turntable {
    double period_seconds, elevation, yaw, fov, zoom;
    double padding; // around a subject that is fitted, as a fraction of the frame on each side
    enum turntable_direction direction;
};

constexpr int DEFAULT_PATH_SECONDS = 4; // the default duration

struct camera_path {
    const char *name;
    const char *source_location; // file:line, or nullptr
    const struct world *world;
    struct animation_range animations;
    struct camera_params params;
    struct camera_params overrides; // set outside the scene file, with the highest priority; NaN if unset
    vec3s up;
    float near, far, duration;
    bool is_looping, crosses_portals;
    enum path_curve curve;
    enum projection_kind projection; // PROJECTION_AUTO is the recording's or the model camera's, or else perspective
    float subject_depth;             // without a target: the depth whose size a change of projection keeps
    LIST(struct camera_keyframe) keyframes;
    unsigned unkeyed_mask;      // a bit for each float of camera_params that is known to be in no keyframe
    struct turntable turntable; // if period_seconds is not 0, the camera orbits params.target
    float orbit_radius;
    const struct camera_recording *recording; // or nullptr. It has its own `near` and `far` where the path's are 0
    double view_rate;                         // views per second of a recording with view indices
    float aspect_ratio;                       // of the frame, for a recording with a horizontal fov
    struct node *model_node;                  // the model that contains model_camera, or nullptr
    const struct model_camera *model_camera;
};

struct camera_path rf_camera_path_get_default(void);
// Returns false for a path that is defined by poses, instead of by camera_params.
static inline bool rf_camera_path_has_target(const struct camera_path *path) {
    return !path->recording && !path->model_node;
}
// These two require path->animations and path->model_node to have been evaluated for `time`: see camera_motion.h.
struct camera_params rf_camera_path_evaluate_params(const struct camera_path *path, double time);
struct camera rf_camera_path_evaluate_camera(const struct camera_path *path, double time);
// Sets path->unkeyed_mask, which makes long lists of keyframes fast to evaluate.
void rf_camera_path_find_unkeyed_components(struct camera_path *path);
// Fails with RF_ERROR_INVALID_SCENE if the eye equals the target at `time`.
[[nodiscard]] bool rf_camera_path_validate(const struct camera_path *path, double time, struct rf_error *error);
// Returns the path that follows `camera`, which belongs to the model of `node`.
struct camera_path rf_camera_path_attach_to_model(struct node *node, const struct model_camera *camera);
// Returns a turntable path with the same target as `base`, and the same field height at that target.
struct camera_path rf_camera_path_derive_turntable(const struct camera_path *base, struct turntable turntable);
// Returns a turntable path that keeps all `points` in view for a full revolution.
struct camera_path rf_camera_path_fit_turntable(const struct point_list *points, struct turntable turntable,
                                                float aspect);
