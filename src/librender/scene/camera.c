#include "scene/camera.h"

// Scaling first keeps the determinant within the range of floats.
mat4s rf_camera_compute_view_matrix(const struct camera *camera) {
    float inverse_scale = 1 / rf_mat4_get_max_scale(camera->pose);
    mat4s inverse = glms_mat4_inv(glms_scale_uni(rf_mat4_get_linear_part(camera->pose), inverse_scale));
    return glms_translate(glms_scale_uni(inverse, inverse_scale),
                          glms_vec3_negate(rf_mat4_get_translation(camera->pose)));
}

mat4s rf_camera_compute_projection(const struct camera *camera, float aspect_ratio) {
    float half_height = camera->half_height, half_width = half_height * aspect_ratio;
    vec2s shift = VEC2(camera->shift.x / aspect_ratio, camera->shift.y);
    mat4s projection;
    if (rf_camera_is_orthographic(camera)) {
        projection = glms_ortho(-half_width, half_width, -half_height, half_height, camera->near, camera->far);
        projection.m30 = shift.x;
        projection.m31 = shift.y;
    } else {
        projection = glms_perspective(camera->fov, aspect_ratio, camera->near, camera->far);
        projection.m20 -= shift.x;
        projection.m21 -= shift.y;
    }
    projection.m00 *= camera->focal_ratio;
    return projection;
}

struct camera_intrinsics rf_camera_compute_intrinsics(const struct camera *camera, int width, int height) {
    double fy = height / 2.0 / (rf_camera_is_orthographic(camera) ? camera->half_height : tan(camera->fov / 2.0));
    return (struct camera_intrinsics){.width = width,
                                      .height = height,
                                      .fx = fy * camera->focal_ratio,
                                      .fy = fy,
                                      .cx = (width + (double)camera->shift.x * height) / 2,
                                      .cy = (height - (double)camera->shift.y * height) / 2};
}

void rf_camera_set_intrinsics(struct camera *camera, struct camera_intrinsics intrinsics, bool is_orthographic) {
    double slope = intrinsics.height / 2 / intrinsics.fy;
    camera->half_height = is_orthographic ? (float)slope : 0;
    camera->fov = is_orthographic ? 0 : (float)(2 * atan(slope));
    camera->focal_ratio = (float)(intrinsics.fx / intrinsics.fy);
    camera->shift = VEC2((float)((2 * intrinsics.cx - intrinsics.width) / intrinsics.height),
                         (float)((intrinsics.height - 2 * intrinsics.cy) / intrinsics.height));
}

void rf_camera_convert_projection(struct camera *camera, enum projection_kind projection, float depth) {
    constexpr float min_near_fraction = 1e-3F; // an orthographic camera's near plane may lie at its eye
    if (projection == PROJECTION_ORTHOGRAPHIC && !rf_camera_is_orthographic(camera)) {
        camera->half_height = glm_max(depth * tanf(camera->fov / 2), (float)MIN_VIEW_HEIGHT / 2);
        camera->distortion = (struct lens_distortion){};
    } else if (projection == PROJECTION_PERSPECTIVE && rf_camera_is_orthographic(camera)) {
        camera->fov = glm_clamp(2 * atanf(camera->half_height / depth), glm_rad(0.1F), glm_rad(179));
        camera->near = glm_max(camera->near, min_near_fraction * glm_min(depth, camera->far));
        camera->half_height = 0;
    }
}

struct camera rf_camera_interpolate(const struct camera *from, const struct camera *to, float fraction) {
    mat4s start = rf_mat4_get_linear_part(from->pose);
    versors rotation =
        glms_quat_normalize(glms_mat4_quat(glms_mat4_mul(glms_mat4_inv(start), rf_mat4_get_linear_part(to->pose))));
    vec3s axis = glms_vec3_scale(VEC3(rotation.x, rotation.y, rotation.z), rotation.w < 0 ? -1 : 1);
    float angle = 2 * atan2f(glms_vec3_norm(axis), fabsf(rotation.w));
    struct camera camera = *from;
    camera.pose = angle > 0 ? glms_rotate(start, angle * fraction, rf_vec3_normalize_safe(axis)) : start;
    camera.pose.col[3] = glms_vec4_lerp(from->pose.col[3], to->pose.col[3], fraction);
    camera.fov = glm_lerp(from->fov, to->fov, fraction);
    camera.half_height = glm_lerp(from->half_height, to->half_height, fraction);
    camera.focal_ratio = glm_lerp(from->focal_ratio, to->focal_ratio, fraction);
    camera.shift = glms_vec2_lerp(from->shift, to->shift, fraction);
    for (size_t i = 0; i < DISTORTION_COEFFICIENT_COUNT; i++)
        camera.distortion.coefficients[i] =
            glm_lerp(from->distortion.coefficients[i], to->distortion.coefficients[i], fraction);
    return camera;
}
