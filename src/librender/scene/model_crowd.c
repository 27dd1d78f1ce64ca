#include "scene/model_crowd.h"

// The submesh count over all poses.
static constexpr size_t MAX_CROWD_PARTS = 1'000'000;

static void copy_submeshes(struct scene *scene, struct model_instance *copy, const struct model_instance *source) {
    LIST_COPY(copy->submeshes, source->submeshes);
    LIST_FOR_EACH (submesh, copy->submeshes) {
        submesh->instance = copy;
        if (!submesh->is_auxiliary)
            continue;
        struct material *material = rf_scene_add_material(scene);
        *material = *submesh->material;
        material->maps[MAP_OPACITY] = copy->contact_shadow = rf_scene_add_texture(scene);
        submesh->material = material;
    }
}

static struct model_instance *copy_instance(struct scene *scene, const struct model_instance *source) {
    struct model_instance *copy = rf_scene_add_model_instance(scene, source->model);
    LIST_COPY(copy->playbacks, source->playbacks);
    copy->root_matrix = source->root_matrix;
    copy->joint_origin = source->joint_origin;
    copy->is_wireframe = source->is_wireframe;
    copy->bounds = source->bounds;
    copy->occlusion = source->occlusion ? rf_scene_add_texture(scene) : nullptr;
    copy_submeshes(scene, copy, source);
    return copy;
}

// Sorts `offsets`, removes zeros and duplicates, and returns the remaining count.
static size_t keep_distinct_offsets(float *offsets, size_t count) {
    qsort(offsets, count, sizeof *offsets, rf_float_compare);
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++)
        if (offsets[i] != 0 && (!distinct_count || offsets[i] != offsets[distinct_count - 1]))
            offsets[distinct_count++] = offsets[i];
    return distinct_count;
}

static bool check_limits(const struct node *node, size_t pose_count, struct rf_error *error) {
    size_t vertex_count = 0;
    LIST_FOR_EACH (part, node->model->model->parts)
        if (rf_model_part_is_deformable(part) || node->model->is_wireframe)
            vertex_count += pose_count * part->mesh->vertices.count;
    if (pose_count > MAX_CROWD_POSES || vertex_count > MAX_CROWD_VERTICES ||
        pose_count * node->model->submeshes.count > MAX_CROWD_PARTS)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: the instances have %zu distinct time offsets, for %zu parts and %zu deformed vertices in all; "
                    "the limits are %zu, %zu and %zu; let instances share offsets",
                    node->source_location, pose_count, pose_count * node->model->submeshes.count, vertex_count,
                    MAX_CROWD_POSES, MAX_CROWD_PARTS, MAX_CROWD_VERTICES);
    return true;
}

static void assign_copies(struct scene *scene, const struct node *node, const float *offsets, size_t offset_count) {
    struct model_instance *base = node->model;
    for (size_t i = 0; i < offset_count; i++) {
        if (i == base->crowd_copies.count) {
            struct model_instance *copy = copy_instance(scene, base);
            LIST_PUSH(base->crowd_copies, copy);
        }
        base->crowd_copies.items[i]->time_offset = base->time_offset + offsets[i];
    }
    LIST_FOR_EACH (offset, node->time_offsets) {
        const float *match = bsearch(offset, offsets, offset_count, sizeof *offsets, rf_float_compare);
        LIST_PUSH(base->crowd_poses, match ? base->crowd_copies.items[match - offsets] : base);
    }
}

bool rf_model_crowd_assign_poses(struct scene *scene, const struct node *node, struct rf_error *error) {
    node->model->crowd_poses.count = 0;
    if (!node->time_offsets.count || rf_playback_list_get_duration(&node->model->playbacks) == 0)
        return true;
    float *offsets = rf_memory_duplicate(node->time_offsets.items, node->time_offsets.count, sizeof *offsets);
    size_t offset_count = keep_distinct_offsets(offsets, node->time_offsets.count);
    bool is_within_limits = check_limits(node, offset_count, error);
    if (is_within_limits && offset_count)
        assign_copies(scene, node, offsets, offset_count);
    free(offsets);
    return is_within_limits;
}
