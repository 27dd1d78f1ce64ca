// The poses of a model node whose instances have time offsets: one copy of node->model for each distinct offset.
#pragma once

#include "scene/model.h"
#include "scene/scene.h"

constexpr size_t MAX_CROWD_POSES = 4096;
// The vertex count of the skinned and morphed meshes, over all poses.
constexpr size_t MAX_CROWD_VERTICES = 20'000'000;

// Assigns a model instance, which the scene owns, to each of the node's instances. Requires an evaluated node.
[[nodiscard]] bool rf_model_crowd_assign_poses(struct scene *scene, const struct node *node, struct rf_error *error);

// Returns the model instance that rf_model_crowd_assign_poses assigned to the node's instance `index`.
static inline struct model_instance *rf_model_crowd_get_pose(const struct node *node, size_t index) {
    return node->model->crowd_poses.count ? node->model->crowd_poses.items[index] : node->model;
}
