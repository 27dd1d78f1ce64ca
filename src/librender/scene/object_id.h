// The colors of the id pass.
#pragma once

#include "scene/scene.h"

struct object_label {
    const char *text; // owned by the scene
    uint32_t *id;     // the object_id of a node or a submesh
};

struct object_label_list {
    struct object_label *items;
    size_t count, capacity;
};

// Appends the label of each node, followed by those of its model's submeshes. A label may occur several times.
void rf_scene_list_object_labels(const struct scene *scene, struct object_label_list *labels);
// Labels the submeshes of all models. Then sets the object_id of each node and submesh: equal for equal labels,
// distinct otherwise, and never 0, which is the sky. An ID is a hash of the label, so it is stable across scenes and
// declaration orders. Of labels that collide, the first in byte order keeps the hash, and the others are rehashed.
void rf_scene_assign_object_ids(struct scene *scene);
