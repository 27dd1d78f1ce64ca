#include "view/glass_layers.h"

#include <string.h>

// The nearest surfaces, up to this count, are ordered pairwise. The others get the last layer.
static constexpr size_t MAX_ORDERED_SURFACES = 1024;
// If more nodes than this have visible glass, all the glass of a layer shares one view.
static constexpr size_t MAX_SEPARATE_NODES = 4;

enum visit_state : uint8_t { VISIT_PENDING, VISIT_ACTIVE, VISIT_DONE };

struct glass_entry {
    const struct surface *surface;
    mat4s world_to_local;
    struct gl_rect rect, sample_rect; // the pixels that it covers, and those that its lookups mainly read
    enum visit_state state;
    int layer;
};

struct glass_list {
    const struct view *view;
    struct glass_entry *items;
    size_t count, capacity;
};

// Looks for a face of the box of `a` that has all of `b` outside. Returns 1 if `a` is on the eye's side of that face,
// -1 if `b` is, and 0 if there is no such face.
static int compare_by_separating_face(const struct view *view, const struct glass_entry *a,
                                      const struct glass_entry *b) {
    constexpr int face_count = 6;
    const struct item *item = &b->surface->item;
    struct aabb box = a->surface->item.mesh->bounds;
    mat4s rows = glms_mat4_transpose(a->world_to_local);
    for (int face = 0; face < face_count; face++) {
        int axis = face / 2;
        vec4s inward = glms_vec4_scale(rows.col[axis], face % 2 ? -1 : 1);
        inward.w += face % 2 ? box.max.raw[axis] : -box.min.raw[axis];
        float tolerance =
            4 * (a->surface->rounding_error + b->surface->rounding_error) * glms_vec3_norm(glms_vec3(inward));
        if (rf_aabb_compute_max_plane_distance(item->mesh->bounds, item->matrix, inward) <= tolerance)
            return rf_view_get_plane_side(view, inward) > 0 ? 1 : -1;
    }
    return 0;
}

static bool contains_point(const struct glass_entry *entry, vec3s point) {
    const struct mesh *mesh = entry->surface->item.mesh;
    vec3s local = rf_mat4_transform_point(entry->world_to_local, point);
    if (mesh->is_unit_sphere)
        return glms_vec3_norm2(local) < 1;
    return glms_vec3_eqv(local, glms_vec3_minv(glms_vec3_maxv(local, mesh->bounds.min), mesh->bounds.max));
}

// `a` precedes `b` in the list, so its center is nearer.
static bool is_nearer_entry_in_front(const struct view *view, const struct glass_entry *a,
                                     const struct glass_entry *b) {
    int order = compare_by_separating_face(view, a, b);
    order = order ? order : -compare_by_separating_face(view, b, a);
    if (order)
        return order > 0;
    bool is_a_larger = a->surface->bounding_sphere.radius >= b->surface->bounding_sphere.radius;
    const struct glass_entry *larger = is_a_larger ? a : b, *smaller = is_a_larger ? b : a;
    if (!contains_point(larger, smaller->surface->bounding_sphere.center))
        return true;
    return is_a_larger !=
           contains_point(larger, rf_view_get_ray_origin(view, smaller->surface->bounding_sphere.center));
}

static bool covers_entry(const struct view *view, const struct glass_entry *front, const struct glass_entry *back) {
    if (rf_gl_rect_is_empty(rf_gl_rect_intersect(front->sample_rect, back->rect)))
        return false;
    return front < back ? is_nearer_entry_in_front(view, front, back) : !is_nearer_entry_in_front(view, back, front);
}

// Finds the longest chain of glass in front of `entry`, depth first. A cycle is cut where it closes.
static void assign_layer(const struct glass_list *list, struct glass_entry *entry) {
    if (entry->state != VISIT_PENDING)
        return;
    entry->state = VISIT_ACTIVE;
    LIST_FOR_EACH (other, *list) {
        bool is_irrelevant =
            other->state == VISIT_ACTIVE || (other->state == VISIT_DONE && other->layer < entry->layer);
        if (is_irrelevant || !covers_entry(list->view, other, entry))
            continue;
        assign_layer(list, other);
        entry->layer = CLAMP(other->layer + 1, entry->layer, MAX_GLASS_LAYERS - 1);
    }
    entry->state = VISIT_DONE;
}

static bool has_many_nodes(const struct glass_list *list) {
    const struct node *nodes[MAX_SEPARATE_NODES + 1];
    size_t count = 0;
    for (size_t i = 0; i < list->count && count <= MAX_SEPARATE_NODES; i++) {
        nodes[count] = list->items[i].surface->item.node;
        size_t first_index = 0;
        while (nodes[first_index] != nodes[count])
            first_index++;
        count += first_index == count;
    }
    return count > MAX_SEPARATE_NODES;
}

void rf_glass_layers_assign(struct view *view) {
    struct glass_list list = {.view = view};
    LIST_FOR_EACH (surface, view->surfaces) {
        struct gl_rect rect =
            rf_item_is_glass(&surface->item) ? rf_surface_get_rect(view, surface) : (struct gl_rect){};
        if (rf_gl_rect_is_empty(rect) || list.count == MAX_ORDERED_SURFACES)
            continue;
        int margin = (int)((surface->refraction_offset + surface->blur_radius) * (float)view->options->height);
        LIST_PUSH(list, (struct glass_entry){.surface = surface,
                                             .world_to_local = glms_mat4_inv(surface->item.matrix),
                                             .rect = rect,
                                             .sample_rect = rf_gl_rect_expand(rect, margin, margin)});
    }
    if (!list.count)
        return;
    view->merges_glass_views = has_many_nodes(&list);
    LIST_RESIZE(view->glass_layers, view->contents->items.count);
    memset(view->glass_layers.items, MAX_GLASS_LAYERS - 1, view->glass_layers.count);
    LIST_FOR_EACH (entry, list) {
        assign_layer(&list, entry);
        view->glass_layers.items[entry->surface->source_item - view->contents->items.items] = (uint8_t)entry->layer;
    }
    LIST_FREE(list);
}
