#include "script/shape_node.h"

#include "script/node_field.h"

static void read_boolean_as_int(struct loader *loader, const struct field *field, void *value) {
    bool flag = false;
    rf_field_read_boolean(loader, field, &flag);
    *(int *)value = flag;
}

#define RADIUS_FIELD {"radius", rf_field_read_number, NODE_OFFSET(shape.radius), LENGTH_RANGE}
#define SEGMENTS_FIELD {"segments", rf_field_read_integer, NODE_OFFSET(shape.segment_count), 3, 2048}
#define RINGS_FIELD {"rings", rf_field_read_integer, NODE_OFFSET(shape.ring_count), 2, 2048}
#define FLAT_FIELD {"flat", read_boolean_as_int, NODE_OFFSET(shape.flat_shaded), .is_constant = true}
#define SIZE_FIELD {"size", rf_field_read_vec2, NODE_OFFSET(shape.size), LENGTH_RANGE}
const struct field rf_box_fields[] = {{"size", rf_field_read_scale, NODE_OFFSET(shape.size), LENGTH_RANGE}, {}};
const struct field rf_sphere_fields[] = {RADIUS_FIELD, SEGMENTS_FIELD, RINGS_FIELD, FLAT_FIELD, {}};
const struct field rf_cylinder_fields[] = {
    RADIUS_FIELD,
    {"top_radius", rf_field_read_number, NODE_OFFSET(shape.top_radius), LENGTH_RANGE},
    {"height", rf_field_read_number, NODE_OFFSET(shape.height), LENGTH_RANGE},
    SEGMENTS_FIELD,
    FLAT_FIELD,
    {}};
const struct field rf_torus_fields[] = {
    RADIUS_FIELD,   {"tube", rf_field_read_number, NODE_OFFSET(shape.tube_radius), LENGTH_RANGE},
    SEGMENTS_FIELD, RINGS_FIELD,
    FLAT_FIELD,     {}};
const struct field rf_disc_fields[] = {RADIUS_FIELD, SEGMENTS_FIELD, {}};
const struct field rf_plane_fields[] = {
    SIZE_FIELD, {"segments", rf_field_read_integer, NODE_OFFSET(shape.segment_count), 1, 2048}, {}};
const struct field rf_polyhedron_fields[] = {RADIUS_FIELD, FLAT_FIELD, {}};
const struct field rf_polygon_fields[] = {{.name = "points",
                                           .read = rf_field_read_points,
                                           .offset = NODE_OFFSET(outline),
                                           .component_count = 2,
                                           .array_length = MAX_FACE_VERTICES},
                                          {}};
const struct field rf_quad_fields[] = {SIZE_FIELD, {}};

// Counts the node's bindings whose destination is within the `size` bytes at `member`.
static size_t count_bindings(const struct loader *loader, const struct node *node, const void *member, size_t size) {
    size_t count = 0;
    for (size_t i = node->animations.first; i < loader->bindings.count; i++)
        count += (uintptr_t)loader->bindings.items[i].value - (uintptr_t)member < size;
    return count;
}

static struct mesh *add_mesh(struct loader *loader, const struct shape *shape) {
    rf_loader_reserve_memory(loader, rf_shape_estimate_quad_count(shape),
                             (shape->flat_shaded ? 4 : 1) * sizeof(struct vertex) + 6 * sizeof(uint32_t));
    return rf_scene_add_mesh(loader->scene);
}

void rf_shape_node_build_mesh(struct loader *loader, struct node *node) {
    const struct shape *shape = &node->shape;
    struct shape unit_shape = *shape;
    size_t shape_binding_count = count_bindings(loader, node, shape, sizeof *shape);
    size_t scale_binding_count =
        count_bindings(loader, node, &shape->size, sizeof shape->size) +
        (rf_shape_scales_by_radius(shape) ? count_bindings(loader, node, &shape->radius, sizeof(float)) : 0);
    bool is_shared = unit_shape.kind != SHAPE_POLYGON && node->material.anisotropy == 0 &&
                     shape_binding_count == scale_binding_count;
    node->mesh_scale = rf_shape_extract_scale(&unit_shape);
    node->has_animated_shape = !is_shared || shape_binding_count;
    if (!is_shared) {
        node->mesh = add_mesh(loader, &unit_shape);
        return;
    }
    node->cached_shape = unit_shape;
    lua_pushlstring(loader->lua, (const char *)&unit_shape, sizeof unit_shape);
    node->mesh = rf_loader_get_cached(loader, -1);
    if (!node->mesh) {
        node->mesh = add_mesh(loader, &unit_shape);
        rf_shape_build_mesh(&unit_shape, nullptr, node->mesh);
        rf_loader_set_cached(loader, -1, node->mesh);
    }
    lua_pop(loader->lua, 1);
}
