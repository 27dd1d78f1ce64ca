#include "scene/view_fit.h"

// In this file, points are in the camera's axes, with +Z toward the eye.

// The eye position, along one screen axis and Z, whose two frustum planes of a given slope both touch the points.
struct eye_fit {
    float offset, z;
};

static struct eye_fit fit_planes(const struct point_list *points, int axis, float slope) {
    float upper = -INFINITY, lower = -INFINITY;
    LIST_FOR_EACH (point, *points) {
        upper = glm_max(upper, slope * point->z + point->raw[axis]);
        lower = glm_max(lower, slope * point->z - point->raw[axis]);
    }
    return (struct eye_fit){.offset = (upper - lower) / 2, .z = (upper + lower) / (2 * slope)};
}

// Returns the offset along `axis` that centers the image of the points, from an eye at `eye_z` that sees them within
// `slope`. Each iteration narrows the planes to the extent of the image.
static float center_on_axis(const struct point_list *points, int axis, float slope, float eye_z) {
    constexpr int ITERATION_COUNT = 4;
    float offset = 0;
    for (int iteration = 0; iteration < ITERATION_COUNT && slope > 0; iteration++) {
        offset = fit_planes(points, axis, slope).offset;
        float min_slope = INFINITY, max_slope = -INFINITY;
        LIST_FOR_EACH (point, *points) {
            float point_slope = (point->raw[axis] - offset) / (eye_z - point->z);
            min_slope = glm_min(min_slope, point_slope);
            max_slope = glm_max(max_slope, point_slope);
        }
        slope = (max_slope - min_slope) / 2;
    }
    return offset;
}

void rf_camera_path_fit_view(struct camera_path *path, const struct point_list *points, double time, float aspect) {
    constexpr float MIN_CLEARANCE = 0.1F; // from the eye to the nearest point, relative to the bounding radius
    struct camera_params params = rf_camera_path_evaluate_params(path, time);
    mat4s to_world = rf_mat4_look_at(params.eye, params.target, path->up);
    to_world.col[3] = glms_vec4(params.target, 1);
    mat4s to_view = glms_mat4_inv(to_world);
    struct point_list view_points = {};
    struct aabb bounds = AABB_EMPTY;
    LIST_FOR_EACH (point, *points)
        rf_aabb_add_point(&bounds, *LIST_ADD(view_points, rf_mat4_transform_point(to_view, *point)));
    float radius = points->count ? glms_vec3_distance(bounds.min, bounds.max) / 2 : 0;
    if (radius > 0) {
        float slope = (float)(1 - 2 * path->turntable.padding) * tanf(glm_rad((float)path->turntable.fov) / 2);
        float eye_z = glm_max(fit_planes(&view_points, 0, slope * aspect).z, fit_planes(&view_points, 1, slope).z);
        eye_z = glm_max(eye_z, bounds.max.z + MIN_CLEARANCE * radius);
        vec3s target = VEC3(center_on_axis(&view_points, 0, slope * aspect, eye_z),
                            center_on_axis(&view_points, 1, slope, eye_z), (bounds.min.z + bounds.max.z) / 2);
        if (path->projection == PROJECTION_ORTHOGRAPHIC)
            target = glms_vec3_center(bounds.min, bounds.max);
        vec3s half_size = glms_vec3_maxv(glms_vec3_sub(bounds.max, target), glms_vec3_sub(target, bounds.min));
        path->params.height = glm_max(half_size.y, half_size.x / aspect) / (0.5F - (float)path->turntable.padding);
        path->params.target = rf_mat4_transform_point(to_world, target);
        path->orbit_radius = eye_z - target.z;
        path->near = (eye_z - bounds.max.z) / 4;
        path->far = 2 * path->orbit_radius + 6 * radius;
    }
    LIST_FREE(view_points);
}
