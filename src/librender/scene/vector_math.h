// Vector, matrix, plane and bounding volume helpers on top of cglm. Lengths are in meters and angles in radians, Y is
// up, and matrices are column-major. The positive side of a plane (n, d), which clipping keeps, is n·p + d >= 0.
#pragma once

#include <cglm/struct/affine.h>
#include <cglm/struct/box.h>
#include <cglm/struct/cam.h>
#include <cglm/struct/mat3.h>
#include <cglm/struct/mat4.h>
#include <cglm/struct/quat.h>
#include <cglm/struct/vec2.h>
#include <cglm/struct/vec3.h>
#include <cglm/struct/vec4.h>

#define VEC2(x, y) ((vec2s){{x, y}})
#define VEC3(x, y, z) ((vec3s){{x, y, z}})
#define VEC4(x, y, z, w) ((vec4s){{x, y, z, w}})
constexpr float TWO_PI = 2 * GLM_PIf;

struct aabb {
    vec3s min, max;
};

struct bounding_sphere {
    vec3s center;
    float radius;
};

#define AABB_EMPTY ((struct aabb){.min = {{INFINITY, INFINITY, INFINITY}}, .max = {{-INFINITY, -INFINITY, -INFINITY}}})

// For qsort and bsearch.
static inline int rf_float_compare(const void *lhs, const void *rhs) {
    float a = *(const float *)lhs, b = *(const float *)rhs;
    return (a > b) - (a < b);
}

static inline vec3s rf_mat4_transform_point(mat4s matrix, vec3s point) {
    return glms_mat4_mulv3(matrix, point, 1);
}

static inline vec3s rf_mat4_transform_direction(mat4s matrix, vec3s direction) {
    return glms_mat4_mulv3(matrix, direction, 0);
}

static inline vec3s rf_mat4_get_translation(mat4s matrix) {
    return glms_vec3(matrix.col[3]);
}

static inline vec3s rf_mat4_get_axis(mat4s matrix, int axis) {
    return glms_vec3(matrix.col[axis]);
}

// Returns `matrix` without its translation.
static inline mat4s rf_mat4_get_linear_part(mat4s matrix) {
    matrix.col[3] = VEC4(0, 0, 0, 1);
    return matrix;
}

// Normalizes without overflow or underflow. A zero vector stays zero.
static inline vec3s rf_vec3_normalize_safe(vec3s direction) {
    return glms_vec3_normalize(glms_vec3_divs(direction, glms_vec3_max(glms_vec3_abs(direction)) + FLT_MIN));
}

// Returns origin + direction × length.
static inline vec3s rf_vec3_add_scaled(vec3s origin, vec3s direction, float length) {
    return glms_vec3_add(origin, glms_vec3_scale(direction, length));
}

static inline float rf_plane_compute_distance(vec4s plane, vec3s point) {
    return glms_vec3_dot(glms_vec3(plane), point) + plane.w;
}

static inline void rf_aabb_add_point(struct aabb *box, vec3s point) {
    box->min = glms_vec3_minv(box->min, point);
    box->max = glms_vec3_maxv(box->max, point);
}

static inline vec3s rf_aabb_get_corner(struct aabb box, int corner) {
    return VEC3(corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                corner & 4 ? box.max.z : box.min.z);
}

static inline struct bounding_sphere rf_aabb_get_bounding_sphere(struct aabb box) {
    return (struct bounding_sphere){.center = glms_vec3_center(box.min, box.max),
                                    .radius = glms_vec3_distance(box.min, box.max) / 2};
}

// Scale, then rotation about Z, Y and X, then translation.
mat4s rf_mat4_compose_trs(vec3s position, vec3s rotation, vec3s scale);
// Returns the camera-to-world matrix at `eye`, with -Z toward `target` and Y as close to `up` as possible.
mat4s rf_mat4_look_at(vec3s eye, vec3s target, vec3s up);
// Returns the length of the longest axis.
float rf_mat4_get_max_scale(mat4s matrix);
float rf_mat4_get_mean_scale(mat4s matrix);
bool rf_mat4_is_mirrored(mat4s matrix);
// Returns true if `matrix` preserves angles and scales uniformly, within the relative `tolerance`.
bool rf_mat4_is_similarity(mat4s matrix, float tolerance);
// Gives a matrix of rank 2 an invisibly small thickness, so that it can be inverted. Returns false for a lower rank.
bool rf_mat4_make_invertible(mat4s *matrix);
// Returns a bound on the single-precision error of a point of `box` after `matrix` and a projection are applied.
float rf_aabb_estimate_rounding_error(struct aabb box, mat4s matrix);
// Returns a matrix that transforms normals, without preserving their length.
mat3s rf_mat4_compute_normal_matrix(mat4s matrix);
// Returns the local XY plane with a unit normal toward +Z.
vec4s rf_mat4_get_xy_plane(mat4s matrix);
mat4s rf_plane_compute_reflection(vec4s plane);
struct bounding_sphere rf_aabb_compute_world_sphere(struct aabb box, mat4s matrix);
// Returns the maximum signed distance of a transformed corner of `box` from `plane`.
float rf_aabb_compute_max_plane_distance(struct aabb box, mat4s matrix, vec4s plane);
