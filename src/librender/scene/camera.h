// A pinhole or orthographic camera at one time. It looks along its −Z axis, with +Y up. Lengths are in the camera's
// units, which are meters unless its pose is scaled. Angles are in radians.
#pragma once

#include "scene/lens_distortion.h"
#include "scene/vector_math.h"

enum projection_kind : int { PROJECTION_AUTO, PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC };

// Inclusive limits of the height of an orthographic view.
constexpr double MIN_VIEW_HEIGHT = 1e-9;
constexpr double MAX_VIEW_HEIGHT = 1e12;
// Frame times are rounded to microseconds, so a keyframe within this many seconds of a frame belongs to that frame.
constexpr double FRAME_TIME_TOLERANCE = 5.1e-7;

struct camera {
    const struct world *world;
    mat4s pose;        // camera to world; scaled after crossing a scaled portal link
    float fov;         // vertical; unused by an orthographic camera
    float half_height; // of an orthographic view; 0 for a perspective camera
    float near, far;
    float focal_ratio;                 // horizontal focal length / vertical focal length
    vec2s shift;                       // from the frame's center to the principal point, in half heights, with +Y up
    struct lens_distortion distortion; // applied after the projection matrix, by shot/distortion_pass.h
    int crossing_count;                // portals that the camera has passed through
};

// In pixels, with the origin at the top left corner of the top left pixel. For an orthographic camera, fx and fy are
// pixels per unit of length.
struct camera_intrinsics {
    double width, height, fx, fy, cx, cy;
};

static inline bool rf_camera_is_orthographic(const struct camera *camera) {
    return camera->half_height > 0;
}

// Returns the inverse of the pose.
mat4s rf_camera_compute_view_matrix(const struct camera *camera);
// Returns the OpenGL projection matrix, which maps the near and far planes to −1 and 1.
mat4s rf_camera_compute_projection(const struct camera *camera, float aspect_ratio);
struct camera_intrinsics rf_camera_compute_intrinsics(const struct camera *camera, int width, int height);
// The inverse of rf_camera_compute_intrinsics, without rounding error.
void rf_camera_set_intrinsics(struct camera *camera, struct camera_intrinsics intrinsics, bool is_orthographic);
// Changes the projection, and keeps the size of the objects at `depth`.
void rf_camera_convert_projection(struct camera *camera, enum projection_kind projection, float depth);
// Interpolates along the shortest arc. The poses must have the same scale and handedness.
struct camera rf_camera_interpolate(const struct camera *from, const struct camera *to, float fraction);
