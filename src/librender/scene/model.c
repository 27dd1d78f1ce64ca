#include "scene/model.h"

// rf_model_instance_collect_points samples each clip of a sequence at this many intervals, up to a total limit.
static constexpr size_t POSES_PER_CLIP = 48;
static constexpr size_t MAX_POSE_COUNT = 480;
// Above this many vertices over all poses, large meshes contribute only the corners of their bounds.
static constexpr size_t VERTEX_BUDGET = 4000000;

void rf_model_finish(struct model *model) {
    LIST_FOR_EACH (clip, model->clips)
        LIST_FREE(clip->tracks);
    LIST_FREE(model->joints);
    LIST_FREE(model->parts);
    LIST_FREE(model->clips);
    LIST_FREE(model->lights);
    LIST_FREE(model->cameras);
    rf_string_list_finish(&model->variants);
}

void rf_model_instance_init(struct model_instance *instance, const struct model *model,
                            const struct animation_clip *clip) {
    *instance = (struct model_instance){
        .model = model,
        .root_matrix = glms_mat4_identity(),
        .joint_time = NAN,
        .pose_time = NAN,
        .bake_time = NAN,
        .is_joint_hidden = rf_memory_alloc_zeroed(model->joints.count, sizeof *instance->is_joint_hidden),
        .joint_matrices = rf_memory_alloc_zeroed(model->joints.count, sizeof *instance->joint_matrices),
        .deformed_meshes = rf_memory_alloc_zeroed(model->parts.count, sizeof *instance->deformed_meshes)};
    LIST_FOR_EACH (part, model->parts)
        LIST_PUSH(instance->submeshes,
                  (struct submesh){.instance = instance, .mesh = part->mesh, .material = part->material});
    if (clip)
        LIST_PUSH(instance->playbacks, (struct playback){.clip = clip, .speed = 1, .is_looping = true});
}

void rf_model_instance_finish(struct model_instance *instance) {
    for (size_t i = 0; instance->model && i < instance->model->parts.count; i++)
        rf_mesh_finish(&instance->deformed_meshes[i]);
    free(instance->deformed_meshes);
    free(instance->joint_matrices);
    free(instance->is_joint_hidden);
    LIST_FREE(instance->playbacks);
    LIST_FREE(instance->submeshes);
    LIST_FREE(instance->crowd_copies);
    LIST_FREE(instance->crowd_poses);
}

static void morph_part(const struct model_instance *instance, const struct model_part *part, struct mesh *mesh) {
    if (!part->deformation.morph_count)
        return;
    float *weights = rf_memory_alloc_zeroed(part->morph_target_count, sizeof *weights);
    rf_playback_list_sample_weights(&instance->playbacks, instance->joint_time, part->joint_index, part->morph_weights,
                                    part->morph_target_count, weights);
    rf_deform_apply_morphs(mesh, &part->deformation, weights);
    free(weights);
}

static bool is_skinned(const struct model_part *part) {
    return part->deformation.bone_count && part->deformation.influence_count;
}

// Skinned vertices are relative to joint_origin, but the part's offset applies to absolute ones.
static mat4s adjust_skin_offset(const struct model_instance *instance, const struct model_part *part) {
    mat4s offset = glms_translate(*part->offset, instance->joint_origin);
    if (!part->follows_joint)
        offset.col[3] = glms_vec4_sub(offset.col[3], glms_vec4(instance->joint_origin, 0));
    return offset;
}

static void update_part_matrix(struct model_instance *instance, size_t index) {
    const struct model_part *part = &instance->model->parts.items[index];
    struct submesh *submesh = &instance->submeshes.items[index];
    submesh->matrix = is_skinned(part) && !part->follows_joint
                          ? instance->root_matrix
                          : glms_mat4_mul(instance->root_matrix, instance->joint_matrices[part->joint_index]);
    submesh->skin_scale =
        is_skinned(part)
            ? rf_mat4_get_mean_scale(glms_mat4_mul(instance->joint_matrices[part->deformation.bones->joint_index],
                                                   part->deformation.bones->inverse_bind_matrix))
            : 1;
    if (part->offset)
        submesh->matrix =
            glms_mat4_mul(submesh->matrix, is_skinned(part) ? adjust_skin_offset(instance, part) : *part->offset);
}

static void deform_part(struct model_instance *instance, size_t index) {
    const struct model_part *part = &instance->model->parts.items[index];
    struct submesh *submesh = &instance->submeshes.items[index];
    struct mesh *mesh = &instance->deformed_meshes[index];
    if (!rf_model_part_is_deformable(part) && (!instance->is_wireframe || submesh->mesh == mesh))
        return;
    LIST_COPY(mesh->vertices, part->mesh->vertices);
    LIST_COPY(mesh->extras, part->mesh->extras);
    LIST_COPY(mesh->indices, part->mesh->indices);
    mesh->topology = part->mesh->topology;
    mesh->point_size = part->mesh->point_size;
    mesh->has_tangents = part->mesh->has_tangents;
    morph_part(instance, part, mesh);
    if (is_skinned(part))
        rf_deform_apply_skin(mesh, &part->deformation, instance->joint_matrices,
                             instance->joint_matrices[part->joint_index]);
    if (part->mesh->needs_flat_normals)
        rf_mesh_compute_flat_normals(mesh);
    if (instance->is_wireframe)
        rf_mesh_assign_barycentric_uvs(mesh);
    rf_mesh_update_derived_data(mesh);
    submesh->mesh = mesh;
}

// In this and the next function, `time` is that of the playbacks.
static void pose_joints(struct model_instance *instance, double time) {
    const struct model *model = instance->model;
    if (time == instance->joint_time)
        return;
    rf_playback_list_sample_joints(&instance->playbacks, time, model->joints.items, model->joints.count,
                                   instance->joint_matrices);
    rf_joint_compute_relative_matrices(model->joints.items, model->joints.count, instance->joint_origin,
                                       instance->joint_matrices);
    instance->joint_time = time;
}

static void pose_parts(struct model_instance *instance, double time) {
    pose_joints(instance, time);
    if (time == instance->pose_time)
        return;
    for (size_t i = 0; i < instance->model->parts.count; i++) {
        update_part_matrix(instance, i);
        deform_part(instance, i);
    }
    instance->pose_time = time;
}

static double get_playback_time(const struct model_instance *instance, double node_time) {
    return rf_playback_list_reduce_time(&instance->playbacks, node_time + instance->time_offset);
}

void rf_model_instance_recenter_joints(struct model_instance *instance) {
    constexpr float MAX_CENTER_DISTANCE = 100; // in radii
    struct aabb bounds = AABB_EMPTY;
    pose_joints(instance, 0);
    LIST_FOR_EACH (part, instance->model->parts) {
        if (!is_skinned(part))
            continue;
        const struct deformation *skin = &part->deformation;
        for (size_t i = 0; i < skin->influence_count; i += 1 + skin->influence_count / 64) {
            const struct bone *bone = &skin->bones[skin->influences[i].bone_index];
            rf_aabb_add_point(&bounds,
                              rf_mat4_transform_point(
                                  glms_mat4_mul(instance->joint_matrices[bone->joint_index], bone->inverse_bind_matrix),
                                  part->mesh->vertices.items[skin->influences[i].vertex_index].position));
        }
    }
    struct bounding_sphere sphere = rf_aabb_get_bounding_sphere(bounds);
    if (bounds.min.x <= bounds.max.x && glms_vec3_norm(sphere.center) > MAX_CENTER_DISTANCE * sphere.radius)
        instance->joint_origin = sphere.center;
    instance->joint_time = instance->pose_time = NAN;
}

void rf_model_instance_set_root_matrix(struct model_instance *instance, mat4s root_matrix) {
    instance->root_matrix = root_matrix;
    if (isnan(instance->pose_time))
        return;
    pose_joints(instance, instance->pose_time);
    for (size_t i = 0; i < instance->model->parts.count; i++)
        update_part_matrix(instance, i);
}

void rf_model_instance_update_pose(struct model_instance *instance, double time) {
    pose_parts(instance, get_playback_time(instance, time));
}

mat4s rf_model_instance_compute_joint_matrix(struct model_instance *instance, int joint_index, double time) {
    pose_joints(instance, get_playback_time(instance, time));
    return glms_mat4_mul(instance->root_matrix, instance->joint_matrices[joint_index]);
}

float rf_model_instance_compute_rest_scale(const struct model_instance *instance, int joint_index) {
    const struct model *model = instance->model;
    mat4s *matrices = rf_memory_realloc(nullptr, model->joints.count, sizeof *matrices);
    rf_playback_list_sample_joints(&(struct playback_list){}, 0, model->joints.items, model->joints.count, matrices);
    rf_joint_compute_global_matrices(model->joints.items, model->joints.count, matrices);
    float scale = rf_mat4_get_mean_scale(glms_mat4_mul(instance->root_matrix, matrices[joint_index]));
    free(matrices);
    return scale;
}

static void append_pose_points(const struct model_instance *instance, mat4s matrix, bool uses_bounds,
                               struct point_list *points) {
    LIST_FOR_EACH (submesh, instance->submeshes) {
        mat4s to_world = glms_mat4_mul(matrix, submesh->matrix);
        // A scale of 0 hides a part.
        if (submesh->is_auxiliary || submesh->is_hidden || rf_mat4_get_max_scale(to_world) == 0)
            continue;
        if (!uses_bounds || submesh->mesh->faces.count) {
            LIST_FOR_EACH (vertex, submesh->mesh->vertices)
                LIST_PUSH(*points, rf_mat4_transform_point(to_world, vertex->position));
            continue;
        }
        for (int corner = 0; corner < 8; corner++)
            LIST_PUSH(*points, rf_mat4_transform_point(to_world, rf_aabb_get_corner(submesh->mesh->bounds, corner)));
    }
}

void rf_model_instance_collect_points(struct model_instance *instance, mat4s matrix, struct point_list *points) {
    double duration = rf_playback_list_get_duration(&instance->playbacks);
    if (instance->is_still || duration == 0) {
        rf_model_instance_update_pose(instance, instance->still_time);
        append_pose_points(instance, matrix, false, points);
        return;
    }
    size_t last_step = MIN(POSES_PER_CLIP * instance->playbacks.count, MAX_POSE_COUNT), vertex_count = 0;
    LIST_FOR_EACH (part, instance->model->parts)
        vertex_count += part->mesh->vertices.count;
    // The end is approached from below, because a loop wraps to its start there.
    for (size_t step = 0; step <= last_step; step++) {
        pose_parts(instance, nextafter(duration * (double)step / (double)last_step, 0));
        append_pose_points(instance, matrix, vertex_count * last_step > VERTEX_BUDGET, points);
    }
}
