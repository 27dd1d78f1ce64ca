// Decodes glTF primitives that use KHR_draco_mesh_compression.
#pragma once

#include "model/gltf_accessor.h"

// A primitive's decoded accessors, valid until the import ends.
struct decoded_primitive {
    struct accessor indices; // zeroed if the primitive is not compressed
    const char **attribute_names;
    struct accessor *attributes;
    size_t attribute_count;
};

struct decoded_primitive rf_gltf_decode_draco(struct gltf_importer *gltf, const json_t *primitive);
