#include "scene/deform.h"

void rf_deform_apply_morphs(struct mesh *mesh, const struct deformation *deformation, const float *weights) {
    for (size_t m = 0; m < deformation->morph_count; m++) {
        const struct morph_attribute *morph = &deformation->morphs[m];
        struct attribute_array array = rf_mesh_get_attribute(mesh, morph->attribute);
        float weight = weights[morph->target_index];
        for (size_t i = 0; weight != 0 && i < mesh->vertices.count; i++)
            for (size_t c = 0; c < array.component_count; c++)
                array.data[i * array.stride + c] += weight * morph->deltas[i * array.component_count + c];
    }
}

// Returns true if `matrix` is a reflection.
static bool transform_vertex(struct mesh *mesh, size_t index, mat4s matrix) {
    struct vertex *vertex = &mesh->vertices.items[index];
    vec3s x = rf_mat4_get_axis(matrix, 0), y = rf_mat4_get_axis(matrix, 1), z = rf_mat4_get_axis(matrix, 2);
    mat3s cofactors = {.col = {glms_vec3_cross(y, z), glms_vec3_cross(z, x), glms_vec3_cross(x, y)}};
    float sign = copysignf(1, glms_vec3_dot(x, cofactors.col[0]));
    vertex->position = rf_mat4_transform_point(matrix, vertex->position);
    vertex->normal = glms_vec3_scale(rf_vec3_normalize_safe(glms_mat3_mulv(cofactors, vertex->normal)), sign);
    if (mesh->has_tangents) {
        vec4s *tangent = &mesh->extras.items[index].tangent;
        *tangent = glms_vec4(rf_vec3_normalize_safe(rf_mat4_transform_direction(matrix, glms_vec3(*tangent))),
                             sign * tangent->w);
    }
    return sign < 0;
}

// A bone matrix factored into scale and shear, followed by a rigid transform.
struct dual_quaternion {
    versors real, dual;
    mat4s scale_shear;
};

static struct dual_quaternion convert_to_dual_quaternion(mat4s matrix) {
    struct transform rigid = rf_transform_decompose_matrix(matrix);
    rigid.scale = VEC3(1, 1, 1);
    versors real =
        glms_quat_normalize(glms_quat_init(rigid.rotation.x, rigid.rotation.y, rigid.rotation.z, rigid.rotation.w));
    versors half_translation = glms_quat_init(rigid.position.x / 2, rigid.position.y / 2, rigid.position.z / 2, 0);
    return (struct dual_quaternion){.real = real,
                                    .dual = glms_quat_mul(half_translation, real),
                                    .scale_shear = glms_mat4_mul(glms_mat4_inv(rf_transform_to_matrix(rigid)), matrix)};
}

static void add_weighted_matrix(mat4s *sum, mat4s matrix, float weight) {
    for (int column = 0; column < 4; column++)
        sum->col[column] = glms_vec4_muladds(matrix.col[column], weight, sum->col[column]);
}

// As with a weighted sum of matrices, the result is scaled by the sum of the weights.
static mat4s blend_dual_quaternions(const struct dual_quaternion *bones, const struct bone_influence *influences,
                                    size_t count) {
    struct dual_quaternion sum = {};
    for (const struct bone_influence *influence = influences; influence < influences + count; influence++) {
        const struct dual_quaternion *bone = &bones[influence->bone_index];
        float weight = copysignf(influence->weight, glms_quat_dot(bone->real, bones[influences->bone_index].real));
        for (int i = 0; i < 4; i++) {
            sum.real.raw[i] += weight * bone->real.raw[i];
            sum.dual.raw[i] += weight * bone->dual.raw[i];
        }
        add_weighted_matrix(&sum.scale_shear, bone->scale_shear, influence->weight);
    }
    versors half_translation = glms_quat_mul(sum.dual, glms_quat_inv(sum.real));
    struct transform rigid = {.position = VEC3(2 * half_translation.x, 2 * half_translation.y, 2 * half_translation.z),
                              .rotation = VEC4(sum.real.x, sum.real.y, sum.real.z, sum.real.w),
                              .scale = VEC3(1, 1, 1)};
    return glms_mat4_mul(rf_transform_to_matrix(rigid), sum.scale_shear);
}

static void flip_winding(struct mesh *mesh) {
    for (uint32_t *index = mesh->indices.items; index < mesh->indices.items + mesh->indices.count; index += 3) {
        uint32_t first = index[0];
        index[0] = index[1];
        index[1] = first;
    }
}

void rf_deform_apply_skin(struct mesh *mesh, const struct deformation *deformation, const mat4s *joint_matrices,
                          mat4s fallback_matrix) {
    const struct bone_influence *influence = deformation->influences, *end = influence + deformation->influence_count;
    mat4s *bones = rf_memory_realloc(nullptr, deformation->bone_count, sizeof *bones);
    size_t mirrored_count = 0;
    struct dual_quaternion *dual_quaternions =
        deformation->uses_dual_quaternions
            ? rf_memory_realloc(nullptr, deformation->bone_count, sizeof *dual_quaternions)
            : nullptr;
    for (size_t i = 0; i < deformation->bone_count; i++) {
        bones[i] =
            glms_mat4_mul(joint_matrices[deformation->bones[i].joint_index], deformation->bones[i].inverse_bind_matrix);
        if (dual_quaternions)
            dual_quaternions[i] = convert_to_dual_quaternion(bones[i]);
    }
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        const struct bone_influence *first = influence;
        mat4s sum = glms_mat4_zero();
        for (; influence < end && influence->vertex_index == i; influence++)
            add_weighted_matrix(&sum, bones[influence->bone_index], influence->weight);
        if (dual_quaternions && sum.m33 > 0)
            sum = blend_dual_quaternions(dual_quaternions, first, (size_t)(influence - first));
        mirrored_count += transform_vertex(mesh, i, sum.m33 > 0 ? glms_mat4_scale(sum, 1 / sum.m33) : fallback_matrix);
    }
    free(dual_quaternions);
    free(bones);
    if (2 * mirrored_count > mesh->vertices.count && mesh->topology == TOPOLOGY_TRIANGLES)
        flip_winding(mesh);
}
