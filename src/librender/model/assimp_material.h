// Converts assimp's materials to materials that the scene owns, with linear colors.
#pragma once

#include "model/assimp_state.h"

// The indices of the file's UV sets that a material samples, as a mesh's first and second UVs.
struct uv_set_list {
    unsigned indices[2];
    size_t count;
};

// Returns nullptr on error. Fills the zeroed `uv_sets`.
[[nodiscard]] const struct material *rf_assimp_convert_material(const struct assimp_importer *assimp,
                                                                const struct aiMaterial *source, bool has_vertex_colors,
                                                                struct uv_set_list *uv_sets);
