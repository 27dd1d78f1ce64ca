#include "scene/joint.h"

mat4s rf_transform_to_matrix(struct transform transform) {
    vec4s rotation = transform.rotation;
    return glms_scale(
        glms_quat_rotate(glms_translate_make(transform.position),
                         glms_quat_normalize(glms_quat_init(rotation.x, rotation.y, rotation.z, rotation.w))),
        transform.scale);
}

struct transform rf_transform_decompose_matrix(mat4s matrix) {
    vec3s scale = glms_decompose_scalev(matrix);
    scale.x *= rf_mat4_is_mirrored(matrix) ? -1.0F : 1.0F;
    if (!isnormal(scale.x * scale.y * scale.z))
        return (struct transform){
            .position = rf_mat4_get_translation(matrix), .rotation = VEC4(0, 0, 0, 1), .scale = scale};
    versors rotation = glms_mat4_quat(glms_scale(matrix, glms_vec3_div(VEC3(1, 1, 1), scale)));
    return (struct transform){.position = rf_mat4_get_translation(matrix),
                              .rotation = VEC4(rotation.x, rotation.y, rotation.z, rotation.w),
                              .scale = scale};
}

// The transform that a joint's children inherit.
struct inherited_transform {
    mat4s unscaled_matrix; // the joint's global matrix without `scale`
    vec3s scale;           // applied to the positions of the children
    vec3s inherited_scale; // the factor of `scale` that the joint inherited along its own axes
};

static mat4s apply_parent_transform(const struct joint *joint, mat4s local_matrix,
                                    const struct inherited_transform *parent, struct inherited_transform *result) {
    struct transform transform = rf_transform_decompose_matrix(local_matrix);
    result->inherited_scale = joint->inheritance == INHERIT_SCALE_BY_AXIS ? parent->scale
                              : joint->inheritance == INHERIT_NO_SCALE    ? parent->inherited_scale
                                                                          : VEC3(1, 1, 1);
    result->scale = glms_vec3_mul(transform.scale, result->inherited_scale);
    transform.scale = VEC3(1, 1, 1);
    if (joint->inheritance == INHERIT_ALL) {
        mat4s parent_matrix = glms_scale(parent->unscaled_matrix, parent->scale);
        result->unscaled_matrix = glms_mat4_mul(parent_matrix, rf_transform_to_matrix(transform));
        return glms_mat4_mul(parent_matrix, local_matrix);
    }
    transform.position = glms_vec3_mul(transform.position, parent->scale);
    result->unscaled_matrix = glms_mat4_mul(parent->unscaled_matrix, rf_transform_to_matrix(transform));
    return glms_scale(result->unscaled_matrix, result->scale);
}

void rf_joint_compute_global_matrices(const struct joint *joints, size_t count, mat4s *matrices) {
    const struct inherited_transform root = {
        .unscaled_matrix = glms_mat4_identity(), .scale = VEC3(1, 1, 1), .inherited_scale = VEC3(1, 1, 1)};
    bool all_inherit_fully = true;
    for (size_t i = 0; i < count; i++)
        all_inherit_fully &= joints[i].inheritance == INHERIT_ALL;
    struct inherited_transform *inherited =
        all_inherit_fully ? nullptr : rf_memory_alloc_zeroed(count, sizeof *inherited);
    for (size_t i = 0; i < count; i++) {
        const struct joint *joint = &joints[i];
        if (!all_inherit_fully)
            matrices[i] = apply_parent_transform(
                joint, matrices[i], joint->parent_index < 0 ? &root : &inherited[joint->parent_index], &inherited[i]);
        else if (joint->parent_index >= 0)
            matrices[i] = glms_mat4_mul(matrices[joint->parent_index], matrices[i]);
    }
    free(inherited);
}

void rf_joint_compute_relative_matrices(const struct joint *joints, size_t count, vec3s origin, mat4s *matrices) {
    if (glms_vec3_eq(origin, 0)) {
        rf_joint_compute_global_matrices(joints, count, matrices);
        return;
    }
    double (*positions)[3] = rf_memory_realloc(nullptr, count, sizeof *positions);
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            positions[i][axis] = matrices[i].raw[3][axis];
    rf_joint_compute_global_matrices(joints, count, matrices);
    for (size_t i = 0; i < count; i++) {
        int parent_index = joints[i].parent_index;
        const double local[3] = {positions[i][0], positions[i][1], positions[i][2]};
        for (int axis = 0; axis < 3; axis++) {
            positions[i][axis] = parent_index < 0 ? local[axis] - origin.raw[axis] : positions[parent_index][axis];
            for (int column = 0; parent_index >= 0 && column < 3; column++)
                positions[i][axis] += matrices[parent_index].raw[column][axis] * local[column];
            matrices[i].raw[3][axis] = (float)positions[i][axis];
        }
    }
    free(positions);
}
