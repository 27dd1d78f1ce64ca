#include "scene/link.h"

// Crossings are detected this far beyond the plane, so that rounding cannot make a path that stops exactly in the plane
// cross repeatedly. The value is not a round number, so that no authored path stops there instead.
static constexpr float CROSSING_PLANE_OFFSET = 1.37e-4F;
// Angles are floats, so a quarter turn has an error of about 1e-7. This tolerance covers several such errors.
static constexpr float ROTATION_EPSILON = 1e-6F;
// The maximum relative deviation of a link from a similarity transform.
static constexpr float MAX_LINK_DISTORTION = 1e-3F;

static float compute_area_scale(mat4s pose) {
    return glms_vec3_norm(glms_vec3_cross(rf_mat4_get_axis(pose, 0), rf_mat4_get_axis(pose, 1)));
}

// An aperture has no thickness, so its Z axis is replaced by its normal, scaled by the geometric mean of X and Y.
static mat4s compute_portal_frame(mat4s pose) {
    pose.col[2] = glms_vec4(glms_vec3_scale(glms_vec3(rf_mat4_get_xy_plane(pose)), sqrtf(compute_area_scale(pose))), 0);
    return pose;
}

bool rf_link_is_open(const struct node *portal) {
    return portal->kind == NODE_PORTAL && portal->effective_visible && (portal->portal.exit || portal->portal.world) &&
           compute_area_scale(rf_node_get_mesh_matrix(portal)) > 0 &&
           (!portal->portal.exit || compute_area_scale(portal->portal.exit->matrix) > 0);
}

bool rf_link_transmits_light(const struct node *portal) {
    return rf_link_is_open(portal) &&
           (portal->portal.transmits_light || (portal->portal.exit && portal->portal.exit->portal.transmits_light));
}

float rf_link_compute_scale(const struct node *portal) {
    return sqrtf(compute_area_scale(portal->matrix));
}

const struct world *rf_link_get_destination_world(const struct node *portal) {
    return portal->portal.exit ? portal->portal.exit->world : portal->portal.world;
}

// Snaps values near 0 or ±1, because rounding would accumulate over thousands of crossings.
static float snap_matrix_element(float element, float scale) {
    return fabsf(element) < ROTATION_EPSILON * scale      ? 0
           : fabsf(fabsf(element) - 1) < ROTATION_EPSILON ? copysignf(1, element)
                                                          : element;
}

mat4s rf_link_compute_matrix(const struct node *portal) {
    if (!portal->portal.exit)
        return glms_mat4_identity();
    mat4s entry = compute_portal_frame(portal->matrix),
          exit = glms_scale(compute_portal_frame(portal->portal.exit->matrix), VEC3(-1, 1, -1));
    mat4s link = glms_mat4_mul(rf_mat4_get_linear_part(exit), glms_mat4_inv(rf_mat4_get_linear_part(entry)));
    float scale = rf_mat4_get_max_scale(link);
    for (int row = 0; row < 3; row++) {
        double offset = exit.raw[3][row];
        for (int column = 0; column < 3; column++) {
            link.raw[column][row] = snap_matrix_element(link.raw[column][row], scale);
            offset -= (double)link.raw[column][row] * entry.raw[3][column];
        }
        link.raw[3][row] = (float)offset;
    }
    return link;
}

bool rf_link_validate(const struct node *portal, struct rf_error *error) {
    if (rf_mat4_is_similarity(rf_link_compute_matrix(portal), MAX_LINK_DISTORTION))
        return true;
    const struct node *exit = portal->portal.exit;
    vec3s entry_scale = glms_decompose_scalev(portal->matrix), exit_scale = glms_decompose_scalev(exit->matrix);
    return FAIL(
        error, RF_ERROR_INVALID_SCENE,
        "%s: this portal (%g by %g) and its exit at %s (%g by %g) are scaled differently, so no uniform scale maps one "
        "to the other; give both the same proportions in 'scale', and set the aperture's size in 'shape'",
        portal->source_location, entry_scale.x, entry_scale.y, exit->source_location, exit_scale.x, exit_scale.y);
}

static float compute_signed_distance(const struct node *portal, mat4s pose, vec3s point) {
    // The two ends of a double-sided link must share one crossing plane, or a path would cross the second end right
    // after the first.
    const struct node *exit = portal->portal.exit;
    bool is_second_end =
        portal->material.double_sided && exit && exit->portal.exit == portal && exit->actor_index < portal->actor_index;
    float distance =
        glms_vec3_dot(glms_vec3(rf_mat4_get_xy_plane(pose)), glms_vec3_sub(point, rf_mat4_get_translation(pose)));
    return distance / sqrtf(compute_area_scale(pose)) +
           (is_second_end ? -CROSSING_PLANE_OFFSET : CROSSING_PLANE_OFFSET);
}

int rf_link_classify_point(const struct node *portal, mat4s pose, vec3s point) {
    return compute_signed_distance(portal, pose, point) >= 0 ? 1 : -1;
}

bool rf_link_aperture_contains_point(const struct node *portal, vec3s point) {
    mat4s frame = compute_portal_frame(rf_node_get_mesh_matrix(portal));
    vec3s local =
        glms_mat3_mulv(glms_mat3_inv(glms_mat4_pick3(frame)), glms_vec3_sub(point, rf_mat4_get_translation(frame)));
    return isfinite(rf_mesh_raycast(portal->mesh, VEC3(local.x, local.y, 1), VEC3(0, 0, -1)).distance);
}

float rf_link_intersect_segment(const struct node *portal, mat4s start_pose, vec3s from, vec3s to) {
    float start = compute_signed_distance(portal, start_pose, from),
          end = compute_signed_distance(portal, portal->matrix, to);
    if ((start >= 0) == (end >= 0) || (start < 0 && !portal->material.double_sided))
        return INFINITY;
    float fraction = start / (start - end);
    return rf_link_aperture_contains_point(portal, glms_vec3_lerp(from, to, fraction)) ? fraction : INFINITY;
}
