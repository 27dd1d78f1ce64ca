#include "view/blend_order.h"

enum depth_order : int { DEPTH_ORDER_BEHIND = -1, DEPTH_ORDER_UNKNOWN, DEPTH_ORDER_IN_FRONT };

// A blended surface and the outward-facing planes of its bounding box.
struct blend_layer {
    const struct view *view;
    struct surface surface;
    struct aabb box;
    vec4s face_planes[6];
    const struct item *splitter; // the planar item whose plane clips this layer, or nullptr
    bool emitted;
};

struct blend_layer_list {
    struct blend_layer *items;
    size_t count, capacity;
};

// Off-screen surfaces, which are listed only when culling is disabled, must not affect the order.
static bool needs_blend_ordering(const struct view *view, const struct surface *surface) {
    const struct material *material = surface->item.material;
    return rf_surface_is_blended(surface) && material->blend != BLEND_DISPLAY && !material->is_overlay &&
           !material->is_shadow_overlay && !rf_gl_rect_is_empty(rf_surface_get_rect(view, surface));
}

static bool is_alpha_blended(const struct blend_layer *layer) {
    return layer->surface.item.material->blend == BLEND_ALPHA;
}

static struct blend_layer make_layer(const struct view *view, const struct surface *surface) {
    struct blend_layer layer = {.view = view, .surface = *surface, .box = rf_item_compute_bounds(&surface->item)};
    mat3s normals = rf_mat4_compute_normal_matrix(surface->item.matrix);
    for (int face = 0; face < (int)ARRAY_SIZE(layer.face_planes); face++) {
        vec3s normal = glms_vec3_scale(rf_vec3_normalize_safe(normals.col[face / 2]), face % 2 ? 1 : -1);
        vec3s corner = rf_mat4_transform_point(surface->item.matrix, face % 2 ? layer.box.max : layer.box.min);
        layer.face_planes[face] = glms_vec4(normal, -glms_vec3_dot(normal, corner));
    }
    return layer;
}

// Returns the axis along which the box has zero thickness, or -1.
static int find_flat_axis(const struct blend_layer *layer) {
    for (int axis = 0; axis < 3; axis++)
        if (layer->box.min.raw[axis] == layer->box.max.raw[axis])
            return axis;
    return -1;
}

// Additive blending is commutative, so a pair needs at least one alpha-blended layer.
static bool is_order_dependent(const struct blend_layer *a, const struct blend_layer *b) {
    vec4s bounds_a = a->surface.extent.bounds, bounds_b = b->surface.extent.bounds;
    return (is_alpha_blended(a) || is_alpha_blended(b)) && bounds_a.x < bounds_b.z && bounds_b.x < bounds_a.z &&
           bounds_a.y < bounds_b.w && bounds_b.y < bounds_a.w;
}

static float get_max_plane_distance(const struct blend_layer *layer, vec4s plane) {
    return rf_aabb_compute_max_plane_distance(layer->box, layer->surface.item.matrix, plane);
}

static float get_pair_tolerance(const struct blend_layer *a, const struct blend_layer *b) {
    return 4 * (a->surface.rounding_error + b->surface.rounding_error + a->surface.item.rounding_error +
                b->surface.item.rounding_error);
}

// Returns the order of `layer` relative to `other` if it lies entirely outside one face of `other`. The eye is at the
// origin.
static enum depth_order classify_by_faces(const struct blend_layer *layer, const struct blend_layer *other) {
    float tolerance = get_pair_tolerance(layer, other);
    vec4s clip_plane = layer->surface.item.clip_plane;
    float clip_side = rf_view_get_plane_side(layer->view, clip_plane);
    if (layer->splitter && (layer->splitter == other->surface.source_item ||
                            (layer->splitter == other->splitter
                                 ? clip_side * rf_view_get_plane_side(layer->view, other->surface.item.clip_plane) < 0
                                 : get_max_plane_distance(other, clip_plane) <= tolerance)))
        return clip_side > 0 ? DEPTH_ORDER_IN_FRONT : DEPTH_ORDER_BEHIND;
    for (const vec4s *face = other->face_planes; face < other->face_planes + ARRAY_SIZE(other->face_planes); face++)
        if (get_max_plane_distance(layer, glms_vec4_negate(*face)) <= tolerance &&
            get_max_plane_distance(layer, *face) > tolerance)
            return rf_view_get_plane_side(layer->view, *face) > 0 ? DEPTH_ORDER_IN_FRONT : DEPTH_ORDER_BEHIND;
    return DEPTH_ORDER_UNKNOWN;
}

// Returns false for shapes other than a sphere or a box.
static bool contains_point(const struct blend_layer *layer, vec3s point) {
    const struct item *item = &layer->surface.item;
    bool is_inside = item->node->shape.kind == SHAPE_BOX || item->mesh->is_unit_sphere;
    for (size_t face = 0; is_inside && face < ARRAY_SIZE(layer->face_planes); face++)
        is_inside = rf_plane_compute_distance(layer->face_planes[face], point) < 0;
    return is_inside && (!item->mesh->is_unit_sphere ||
                         glms_vec3_norm(rf_mat4_transform_point(glms_mat4_inv(item->matrix), point)) < 1);
}

static enum depth_order classify_by_bounds(const struct blend_layer *layer, const struct blend_layer *other) {
    enum depth_order order = classify_by_faces(layer, other);
    if (order || layer->surface.bounding_sphere.radius >= other->surface.bounding_sphere.radius ||
        !contains_point(other, layer->surface.bounding_sphere.center))
        return order;
    return contains_point(other, rf_view_get_ray_origin(layer->view, layer->surface.bounding_sphere.center))
               ? DEPTH_ORDER_IN_FRONT
               : DEPTH_ORDER_BEHIND;
}

static enum depth_order classify_depth_order(const struct blend_layer *layer, const struct blend_layer *other) {
    enum depth_order order = classify_by_bounds(layer, other);
    return order ? order : (enum depth_order) - classify_by_bounds(other, layer);
}

// A surface that samples a view cannot be split, because each half would need its own view.
static bool is_splittable(const struct surface *surface) {
    const struct material *material = surface->item.material;
    return !surface->item.is_clipped && !rf_item_is_glass(&surface->item) && !rf_material_reads_view(material) &&
           !rf_material_reads_mirror(material);
}

// Splits the layer at `index` by the first planar layer that it intersects, and inserts the far half after it.
static void split_by_planar_layers(struct blend_layer_list *layers, size_t index) {
    struct blend_layer *layer = &layers->items[index];
    LIST_FOR_EACH (planar, *layers) {
        int axis = find_flat_axis(planar);
        if (axis < 0 || planar == layer || !planar->surface.source_item || !is_alpha_blended(planar) ||
            !is_order_dependent(layer, planar) || classify_by_faces(layer, planar) || classify_by_faces(planar, layer))
            continue;
        vec4s plane = planar->face_planes[2 * axis + 1];
        plane = rf_view_get_plane_side(layer->view, plane) < 0 ? glms_vec4_negate(plane) : plane;
        if (glm_min(get_max_plane_distance(layer, plane), get_max_plane_distance(layer, glms_vec4_negate(plane))) <=
            get_pair_tolerance(layer, planar))
            continue;
        layer->splitter = planar->surface.source_item;
        layer->surface.item.is_clipped = true;
        layer->surface.item.clip_plane = plane;
        LIST_RESIZE(*layers, layers->count + 1);
        rf_memory_move(&layers->items[index + 1], &layers->items[index], (layers->count - index - 1) * sizeof *layer);
        layers->items[index + 1].surface.item.clip_plane = glms_vec4_negate(plane);
        return;
    }
}

// Appends `layer` to view->surfaces after all layers in front of it. Where the bounds do not decide, the order of the
// centers does.
static void emit_layer(struct view *view, const struct blend_layer_list *layers, struct blend_layer *layer) {
    layer->emitted = true;
    LIST_FOR_EACH (other, *layers) {
        if (other->emitted || !is_order_dependent(layer, other))
            continue;
        enum depth_order order = classify_depth_order(other, layer);
        if (order ? order == DEPTH_ORDER_IN_FRONT : other < layer)
            emit_layer(view, layers, other);
    }
    LIST_PUSH(view->surfaces, layer->surface);
}

void rf_blend_order_sort_surfaces(struct view *view) {
    size_t count = 0, kept_count = 0;
    bool has_alpha_blending = false;
    LIST_FOR_EACH (surface, view->surfaces)
        if (needs_blend_ordering(view, surface)) {
            count++;
            has_alpha_blending |= surface->item.material->blend == BLEND_ALPHA;
        }
    if (count < 2 || count > MAX_BLEND_ORDER_SURFACES || !has_alpha_blending)
        return;
    struct blend_layer_list layers = {};
    LIST_FOR_EACH (surface, view->surfaces)
        if (needs_blend_ordering(view, surface))
            LIST_PUSH(layers, make_layer(view, surface));
        else
            view->surfaces.items[kept_count++] = *surface;
    view->surfaces.count = kept_count;
    for (size_t i = layers.count; i-- > 0;)
        if (is_splittable(&layers.items[i].surface))
            split_by_planar_layers(&layers, i);
    LIST_FOR_EACH (layer, layers)
        if (!layer->emitted)
            emit_layer(view, &layers, layer);
    LIST_FREE(layers);
}
