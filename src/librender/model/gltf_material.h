// Converts glTF materials and textures, which the scene then owns.
#pragma once

#include "model/gltf_json.h"

struct gltf_material {
    const struct material *material;
    size_t uv_sets[2], uv_set_count; // TEXCOORD_n indices of a mesh's first and second UV sets
    bool has_unit_alpha;             // alpha-blended, but only vertex colors can lower alpha below 1
};

// Returns the primitive's material in the requested variant.
const struct gltf_material *rf_gltf_get_material(struct gltf_importer *gltf, const json_t *primitive);
// Adds the variant names to the model, and sets `variant_index`.
void rf_gltf_read_variants(struct gltf_importer *gltf);
bool rf_gltf_supports_material_extension(const char *name);
