// Converts the triangles and properties of a 3MF object to meshes and materials, which the scene owns.
#pragma once

#include "model/threemf_project.h"

struct threemf_submesh {
    struct mesh *mesh;
    struct material *material;
    const struct threemf_resource *texture; // or nullptr
    const struct threemf_display *display;  // or nullptr
    size_t overlay_index;                   // 0 for the surface itself; higher ones are decals above it
    bool has_properties, has_filament_colors;
};

struct threemf_submesh_list {
    struct threemf_submesh *items;
    size_t count, capacity;
};

struct threemf_mesh_source {
    const struct threemf_part *part;
    const struct threemf_resource *object;
    const struct threemf_project *project;          // nullptr unless filament colors apply
    const struct threemf_object_settings *settings; // or nullptr
};

// Fills the empty `submeshes`, which the caller frees even on failure.
[[nodiscard]] bool rf_threemf_convert_mesh(struct importer *importer, struct threemf_mesh_source source,
                                           struct threemf_submesh_list *submeshes);
