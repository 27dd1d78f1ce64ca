#include "scene/vector_math.h"

mat4s rf_mat4_compose_trs(vec3s position, vec3s rotation, vec3s scale) {
    mat4s matrix = glms_translate_make(position);
    matrix = glms_rotate_z(glms_rotate_y(glms_rotate_x(matrix, rotation.x), rotation.y), rotation.z);
    return glms_scale(matrix, scale);
}

mat4s rf_mat4_look_at(vec3s eye, vec3s target, vec3s up) {
    vec3s back = glms_vec3_normalize(glms_vec3_sub(eye, target));
    if (glms_vec3_norm2(back) == 0)
        back = VEC3(0, 0, 1);
    vec3s right = glms_vec3_cross(glms_vec3_normalize(up), back);
    if (glms_vec3_norm2(right) < 1e-12F) // looking along `up`
        right = glms_vec3_cross(fabsf(back.z) < 0.9F ? VEC3(0, 0, -back.y - back.x) : VEC3(0, 1, 0), back);
    right = glms_vec3_normalize(right);
    return (mat4s){.col = {glms_vec4(right, 0), glms_vec4(glms_vec3_cross(back, right), 0), glms_vec4(back, 0),
                           glms_vec4(eye, 1)}};
}

float rf_mat4_get_max_scale(mat4s matrix) {
    return glms_vec3_max(glms_decompose_scalev(matrix));
}

float rf_mat4_get_mean_scale(mat4s matrix) {
    return glms_vec3_hadd(glms_decompose_scalev(matrix)) / 3;
}

bool rf_mat4_is_mirrored(mat4s matrix) {
    return glms_mat3_det(glms_mat3_scale(glms_mat4_pick3(matrix), 1 / rf_mat4_get_max_scale(matrix))) < 0;
}

mat3s rf_mat4_compute_normal_matrix(mat4s matrix) {
    float size = rf_mat4_get_max_scale(matrix), sign = rf_mat4_is_mirrored(matrix) ? -1 : 1;
    vec3s x = glms_vec3_divs(rf_mat4_get_axis(matrix, 0), size), y = glms_vec3_divs(rf_mat4_get_axis(matrix, 1), size);
    vec3s z = glms_vec3_divs(rf_mat4_get_axis(matrix, 2), size);
    return glms_mat3_scale((mat3s){.col = {glms_vec3_cross(y, z), glms_vec3_cross(z, x), glms_vec3_cross(x, y)}}, sign);
}

vec4s rf_mat4_get_xy_plane(mat4s matrix) {
    vec3s normal = rf_vec3_normalize_safe(rf_mat4_compute_normal_matrix(matrix).col[2]);
    return glms_vec4(normal, -glms_vec3_dot(normal, rf_mat4_get_translation(matrix)));
}

mat4s rf_plane_compute_reflection(vec4s plane) {
    mat4s reflection = glms_mat4_identity();
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 3; row++)
            reflection.raw[column][row] -= 2 * plane.raw[row] * plane.raw[column];
    return reflection;
}

struct bounding_sphere rf_aabb_compute_world_sphere(struct aabb box, mat4s matrix) {
    vec3s half_size = glms_vec3_scale(glms_vec3_sub(box.max, box.min), 0.5F);
    float radius_squared = 0;
    for (int corner = 0; corner < 4; corner++)
        radius_squared =
            glm_max(radius_squared,
                    glms_vec3_norm2(rf_mat4_transform_direction(
                        matrix, rf_aabb_get_corner((struct aabb){.min = glms_vec3_negate(half_size), .max = half_size},
                                                   corner))));
    return (struct bounding_sphere){.center = rf_mat4_transform_point(matrix, glms_vec3_add(box.min, half_size)),
                                    .radius = sqrtf(radius_squared)};
}

float rf_aabb_compute_max_plane_distance(struct aabb box, mat4s matrix, vec4s plane) {
    int corner = 0;
    for (int axis = 0; axis < 3; axis++)
        corner |= (glms_vec3_dot(glms_vec3(plane), rf_mat4_get_axis(matrix, axis)) > 0) << axis;
    return rf_plane_compute_distance(plane, rf_mat4_transform_point(matrix, rf_aabb_get_corner(box, corner)));
}

bool rf_mat4_is_similarity(mat4s matrix, float tolerance) {
    float scale_squared = glm_pow2(rf_mat4_get_max_scale(matrix));
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++) {
            float product = glms_vec3_dot(rf_mat4_get_axis(matrix, a), rf_mat4_get_axis(matrix, b)) / scale_squared;
            if (!(fabsf(product - (float)(a == b)) <= 2 * tolerance))
                return false;
        }
    return true;
}

bool rf_mat4_make_invertible(mat4s *matrix) {
    constexpr float thickness = 1e-6F; // relative to the matrix's scale; about the smallest that floats resolve
    float size = rf_mat4_get_max_scale(*matrix);
    if (!(size > 0))
        return false;
    // For a matrix of rank 2, each cofactor column is the plane's normal times one component of the null vector.
    mat3s cofactors = rf_mat4_compute_normal_matrix(*matrix);
    vec3s normal = VEC3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++)
        normal = glms_vec3_norm2(cofactors.col[axis]) > glms_vec3_norm2(normal) ? cofactors.col[axis] : normal;
    float area = glms_vec3_norm(normal);
    float volume = glms_vec3_dot(cofactors.col[0], glms_vec3_divs(rf_mat4_get_axis(*matrix, 0), size));
    for (int axis = 0; axis < 3 && area > 0 && fabsf(volume) < thickness * area * area / 2; axis++)
        matrix->col[axis] =
            glms_vec4(rf_vec3_add_scaled(rf_mat4_get_axis(*matrix, axis), cofactors.col[axis], thickness * size), 0);
    return area > 0;
}

float rf_aabb_estimate_rounding_error(struct aabb box, mat4s matrix) {
    constexpr float error_multiple = 3; // error of a dot product, in FLT_EPSILON times its largest term
    vec3s max_magnitude = glms_vec3_maxv(glms_vec3_abs(box.min), glms_vec3_abs(box.max));
    float size = glms_vec3_norm(rf_mat4_get_translation(matrix));
    for (int axis = 0; axis < 3; axis++)
        size += max_magnitude.raw[axis] * glms_vec3_norm(rf_mat4_get_axis(matrix, axis));
    return error_multiple * FLT_EPSILON * size;
}
