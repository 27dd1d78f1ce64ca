// The view rays of a view's pixels, in double precision. A ray is eye-relative, and has a depth of 1. In an
// orthographic view, its origin on the camera plane takes its role, and all rays share `direction`.
#pragma once

#include "view/view.h"

// The ray through pixel coordinates (x, y) is at_origin + dx * x + dy * y.
struct view_rays {
    double at_origin[3], dx[3], dy[3];
    double direction[3]; // has a depth of 1; zero in a perspective view
};

struct view_rays rf_view_compute_rays(const struct view *view);

static inline vec3s rf_view_rays_get_ray(const struct view_rays *rays, double x, double y) {
    vec3s ray;
    for (int axis = 0; axis < 3; axis++)
        ray.raw[axis] = (float)(rays->at_origin[axis] + rays->dx[axis] * x + rays->dy[axis] * y);
    return ray;
}
