// Converts glTF meshes to model parts. The scene owns the vertex data; a gltf_mesh is valid until the import ends.
#pragma once

#include "model/gltf_json.h"

struct gltf_mesh {
    struct model_part *parts; // the node supplies the joint, bones and morph weights
    size_t part_count;
    size_t morph_target_count; // maximum over the parts
    size_t min_bone_count;     // highest joint index in any vertex, plus 1
};

const struct gltf_mesh *rf_gltf_get_mesh(struct gltf_importer *gltf, size_t index);
