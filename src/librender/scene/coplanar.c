#include "scene/coplanar.h"

// The maximum thickness of a planar shape relative to its size, and the maximum angle between parallel planes.
static constexpr float PLANARITY_TOLERANCE = 1e-5F;
// Shapes that overlap by less than this fraction of their size are only adjacent, like floor tiles.
static constexpr float OVERLAP_TOLERANCE = 1e-3F;

// Limits on the work for many stacked shapes. Beyond them, overlapping shapes may share a layer.
static constexpr int MAX_OVERLAPS = 1 << 18;
static constexpr int MAX_OVERLAP_TESTS = 1 << 22;

// A planar shape, approximated by the parallelogram of its bounds.
struct planar_shape {
    struct item *item;
    size_t priority; // a higher priority covers a lower one
    vec3s center, half_axes[2];
    struct aabb bounds; // in world space
};

struct overlap_pair {
    const struct planar_shape *lower, *upper;
};

struct overlap_list {
    struct overlap_pair *items;
    size_t count, capacity;
};

static bool init_planar_shape(struct item *item, struct planar_shape *shape) {
    struct aabb box = item->mesh->bounds;
    vec3s half_size = glms_vec3_scale(glms_vec3_sub(box.max, box.min), 0.5F), half_axes[3], normal = VEC3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++)
        half_axes[axis] = glms_vec3_scale(rf_mat4_get_axis(item->matrix, axis), half_size.raw[axis]);
    int normal_axis = 0;
    for (int axis = 0; axis < 3; axis++) {
        vec3s area = glms_vec3_cross(half_axes[(axis + 1) % 3], half_axes[(axis + 2) % 3]);
        if (glms_vec3_norm2(area) > glms_vec3_norm2(normal)) {
            normal = area;
            normal_axis = axis;
        }
    }
    if (item->node->is_billboard || !(glm_pow2(glms_vec3_dot(rf_vec3_normalize_safe(normal), half_axes[normal_axis]) /
                                               (4 * PLANARITY_TOLERANCE)) < glms_vec3_norm(normal)))
        return false;
    *shape = (struct planar_shape){.item = item,
                                   .center = rf_mat4_transform_point(item->matrix, glms_vec3_add(box.min, half_size)),
                                   .half_axes = {half_axes[(normal_axis + 1) % 3], half_axes[(normal_axis + 2) % 3]}};
    item->coplanar_layer = 1;
    item->plane_normal = rf_vec3_normalize_safe(normal);
    item->rounding_error = rf_aabb_estimate_rounding_error(box, rf_mat4_get_linear_part(item->matrix)) +
                           FLT_EPSILON * glms_vec3_dot(glms_vec3_abs(item->plane_normal), glms_vec3_abs(shape->center));
    vec3s extent = glms_vec3_add(glms_vec3_abs(shape->half_axes[0]), glms_vec3_abs(shape->half_axes[1]));
    extent = glms_vec3_adds(glms_vec3_scale(extent, 1 - OVERLAP_TOLERANCE), item->rounding_error);
    shape->bounds =
        (struct aabb){.min = glms_vec3_sub(shape->center, extent), .max = glms_vec3_add(shape->center, extent)};
    return true;
}

static float compute_projected_radius(const struct planar_shape *shape, vec3s direction) {
    return fabsf(glms_vec3_dot(shape->half_axes[0], direction)) + fabsf(glms_vec3_dot(shape->half_axes[1], direction));
}

static bool has_coplanar_overlap(const struct planar_shape *a, const struct planar_shape *b) {
    vec3s normal = a->item->plane_normal, offset = glms_vec3_sub(b->center, a->center);
    if (glms_vec3_norm2(glms_vec3_cross(normal, b->item->plane_normal)) > PLANARITY_TOLERANCE * PLANARITY_TOLERANCE ||
        fabsf(glms_vec3_dot(normal, offset)) >
            a->item->rounding_error + b->item->rounding_error + PLANARITY_TOLERANCE * glms_vec3_norm(offset))
        return false;
    const vec3s half_axes[] = {a->half_axes[0], a->half_axes[1], b->half_axes[0], b->half_axes[1]};
    for (size_t i = 0; i < ARRAY_SIZE(half_axes); i++) { // separating axis test
        vec3s axis = glms_vec3_cross(normal, half_axes[i]);
        float radius_a = compute_projected_radius(a, axis), radius_b = compute_projected_radius(b, axis);
        if (fabsf(glms_vec3_dot(offset, axis)) >= radius_a + radius_b - OVERLAP_TOLERANCE * glm_min(radius_a, radius_b))
            return false;
    }
    return true;
}

static int compare_min_x(const void *lhs, const void *rhs) {
    const struct planar_shape *a = lhs, *b = rhs;
    return a->bounds.min.x != b->bounds.min.x ? THREE_WAY_COMPARE(a->bounds.min.x, b->bounds.min.x)
                                              : THREE_WAY_COMPARE(a->priority, b->priority);
}

static int compare_upper_priority(const void *lhs, const void *rhs) {
    return THREE_WAY_COMPARE(((const struct overlap_pair *)lhs)->upper->priority,
                             ((const struct overlap_pair *)rhs)->upper->priority);
}

// Finds the overlapping pairs by sweep and prune. `shapes` must be sorted by bounds.min.x.
static void find_overlaps(const struct planar_shape *shapes, size_t count, struct overlap_list *overlaps) {
    size_t test_count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && shapes[j].bounds.min.x <= shapes[i].bounds.max.x; j++, test_count++) {
            const struct planar_shape *a = &shapes[i], *b = &shapes[j];
            if (overlaps->count >= MAX_OVERLAPS || test_count >= MAX_OVERLAP_TESTS)
                return;
            if (b->bounds.min.z <= a->bounds.max.z && a->bounds.min.z <= b->bounds.max.z && has_coplanar_overlap(a, b))
                LIST_PUSH(*overlaps, a->priority < b->priority ? (struct overlap_pair){.lower = a, .upper = b}
                                                               : (struct overlap_pair){.lower = b, .upper = a});
        }
}

void rf_coplanar_assign_layers(struct item *items, size_t count) {
    LIST(struct planar_shape) shapes = {};
    struct overlap_list overlaps = {};
    for (size_t i = 0; i < count; i++) {
        struct planar_shape shape;
        if (!init_planar_shape(&items[i], &shape))
            continue;
        shape.priority = i + (items[i].node->kind == NODE_PORTAL || items[i].material->is_decal ? count : 0);
        LIST_PUSH(shapes, shape);
    }
    LIST_SORT(shapes, compare_min_x);
    find_overlaps(shapes.items, shapes.count, &overlaps);
    LIST_SORT(overlaps, compare_upper_priority);
    LIST_FOR_EACH (overlap, overlaps) {
        struct item *upper = overlap->upper->item, *lower = overlap->lower->item;
        upper->coplanar_layer = MAX(upper->coplanar_layer, lower->coplanar_layer + 1);
        upper->rounding_error = glm_max(upper->rounding_error, lower->rounding_error);
    }
    LIST_FREE(overlaps);
    LIST_FREE(shapes);
}
