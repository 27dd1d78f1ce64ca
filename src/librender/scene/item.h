// A draw item: one mesh with one material and one world transform. An item borrows all that it points to.
#pragma once

#include "scene/model.h"
#include "scene/node.h"

struct item {
    const struct node *node;
    const struct mesh *mesh;
    const struct material *material;
    mat4s matrix;    // mesh space to world space; invertible
    bool is_clipped; // only the part on the positive side of clip_plane is drawn
    vec4s clip_plane;
    // World-space lengths of the units of the material's thickness and attenuation distance.
    float thickness_scale, attenuation_scale;
    const vec3s *tint;             // of an instance, or nullptr
    const struct submesh *submesh; // of a model, or nullptr

    // Set for planar items only:
    int coplanar_layer; // from 1, and above the layer of each coplanar item that it covers; 0 if not planar
    vec3s plane_normal;
    float rounding_error; // bound on the position error of this item and those that it covers, in meters
};

// Returns the bounds in mesh space, expanded by the maximum vertex displacement.
static inline struct aabb rf_item_compute_bounds(const struct item *item) {
    struct aabb box = item->mesh->bounds;
    if (!item->material->vertex_shader)
        return box;
    mat3s inverse_rows = glms_mat3_transpose(glms_mat3_inv(glms_mat4_pick3(item->matrix)));
    for (int axis = 0; axis < 3; axis++) {
        float margin = item->material->max_displacement * glms_vec3_norm(inverse_rows.col[axis]);
        box.min.raw[axis] -= margin;
        box.max.raw[axis] += margin;
    }
    return box;
}

static inline vec3s rf_item_get_color(const struct item *item) {
    vec3s color = glms_vec3_scale(item->material->color, item->material->intensity);
    return item->tint && !item->material->is_shadow_overlay ? glms_vec3_mul(color, *item->tint) : color;
}

// Returns the item's color in the id pass, as 0xRRGGBB.
static inline uint32_t rf_item_get_object_id(const struct item *item) {
    return item->submesh ? item->submesh->object_id : item->node->object_id;
}

// Glass refracts through the standard material, whereas a lens uses a custom shader.
static inline bool rf_item_is_glass(const struct item *item) {
    return rf_material_is_transmissive(item->material) &&
           (item->node->kind == NODE_MESH || item->node->kind == NODE_MODEL);
}
