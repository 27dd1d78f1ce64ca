#include "sequence/visibility.h"

#include "base/json.h"
#include "options/device.h"
#include "process/resource_limits.h"
#include "scene/link.h"
#include "shot/distortion_pass.h"
#include "view/tree.h"

// The stage that rejects an object, in pipeline order. An object reports the latest stage that any part reaches.
enum visibility_status : int {
    VISIBILITY_HIDDEN,
    VISIBILITY_EMPTY,
    VISIBILITY_OTHER_WORLD,
    VISIBILITY_OUTSIDE_FRUSTUM,
    VISIBILITY_BACK_FACING,
    VISIBILITY_TOO_SMALL,
    VISIBILITY_OCCLUDED
};

// Totals for the nodes, or the parts of models, that share a label.
struct object_stats {
    const char *label;
    const struct node *node; // the first with the label, or with the part
    bool is_model_part;
    struct aabb bounds;
    size_t pixel_count;
    enum visibility_status status;
    const struct object_stats *occluder; // or nullptr
};

struct visibility_stats {
    const struct shot *shot;
    LIST(struct object_stats) objects;
    json_t *index_by_id;                   // maps an id_key to an index in `objects`
    struct image id_image, solid_id_image; // the second renders portals as opaque; empty without portals
};

struct id_key {
    char text[5];
};

// Encodes a 24-bit object ID as a JSON key, with 6 bits per character.
static struct id_key make_id_key(uint32_t id) {
    struct id_key key = {.text = ""};
    for (size_t i = 0; i + 1 < sizeof key.text; i++)
        key.text[i] = (char)('0' + (id >> 6 * i & 63));
    return key;
}

static struct object_stats *find_object_by_id(const struct visibility_stats *stats, uint32_t id) {
    const json_t *index = json_object_get(stats->index_by_id, make_id_key(id).text);
    return index ? &stats->objects.items[json_integer_value(index)] : nullptr;
}

static struct object_stats *find_object_by_node(const struct visibility_stats *stats, const struct node *node) {
    return find_object_by_id(stats, node->object_id);
}

static struct object_stats *find_object_by_item(const struct visibility_stats *stats, const struct item *item) {
    return find_object_by_id(stats, rf_item_get_object_id(item));
}

static void promote_status(struct object_stats *object, enum visibility_status status) {
    object->status = MAX(object->status, status);
}

static void add_object(struct visibility_stats *stats, uint32_t id, struct object_stats object, bool is_visible) {
    object.bounds = AABB_EMPTY;
    if (!find_object_by_id(stats, id)) {
        json_object_set_new(stats->index_by_id, make_id_key(id).text, json_integer((json_int_t)stats->objects.count));
        LIST_PUSH(stats->objects, object);
    }
    promote_status(find_object_by_id(stats, id), is_visible ? VISIBILITY_EMPTY : VISIBILITY_HIDDEN);
}

static void collect_objects(struct visibility_stats *stats) {
    LIST_FOR_EACH (entry, stats->shot->scene->nodes) {
        const struct node *node = *entry;
        add_object(stats, node->object_id, (struct object_stats){.label = node->label, .node = node},
                   node->effective_visible);
        if (!node->model)
            continue;
        LIST_FOR_EACH (submesh, node->model->submeshes)
            add_object(stats, submesh->object_id,
                       (struct object_stats){.label = submesh->label, .node = node, .is_model_part = true},
                       node->effective_visible && !submesh->is_hidden);
    }
}

static void expand_object_bounds(struct object_stats *object, const struct mesh *mesh, mat4s matrix) {
    LIST_FOR_EACH (vertex, mesh->vertices)
        rf_aabb_add_point(&object->bounds, rf_mat4_transform_point(matrix, vertex->position));
}

// An object that straddles a portal is measured in the world that contains its origin.
static void compute_object_bounds(const struct visibility_stats *stats, const struct world_snapshot *contents) {
    LIST_FOR_EACH (item, contents->items) {
        promote_status(find_object_by_item(stats, item), VISIBILITY_OTHER_WORLD);
        if (item->node->world == contents->world && !item->material->is_shadow_overlay)
            expand_object_bounds(find_object_by_item(stats, item), item->mesh, item->matrix);
    }
    LIST_FOR_EACH (batch, contents->batches) {
        struct object_stats *object = find_object_by_node(stats, batch->node);
        promote_status(object, VISIBILITY_OTHER_WORLD);
        for (size_t i = 0; batch->node->world == contents->world && i < batch->count; i++)
            rf_aabb_add_point(&object->bounds, contents->sprites.items[batch->first + i].position);
    }
}

static void count_pixels(const struct visibility_stats *stats, const struct image *ids, bool counts_portals) {
    struct object_stats *object = nullptr;
    for (size_t i = 0; i < rf_image_get_pixel_count(ids); i++) {
        if (!i || rf_image_get_packed_rgb(ids, i) != rf_image_get_packed_rgb(ids, i - 1))
            object = find_object_by_id(stats, rf_image_get_packed_rgb(ids, i));
        if (object && (object->node->kind == NODE_PORTAL) == counts_portals)
            object->pixel_count++;
    }
}

static void classify_triangle(const struct visibility_stats *stats, const struct view *view,
                              const struct surface *surface, const vec3s corners[3]) {
    struct object_stats *object = find_object_by_item(stats, &surface->item);
    struct screen_extent extent;
    vec4s projected[3];
    for (int i = 0; i < 3; i++)
        projected[i] = glms_mat4_mulv(rf_view_get_depth_projection(view), glms_vec4(corners[i], 1));
    if (!rf_view_compute_extent(view, projected, 3, 0, &extent) || extent.max_inverse_depth * view->far < 1)
        return;
    struct gl_rect rect = rf_gl_rect_cover_bounds(extent.bounds, view->rect);
    if (rf_gl_rect_is_empty(rect))
        return;
    vec3s normal = glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]), glms_vec3_sub(corners[2], corners[0]));
    bool is_front_facing = (glms_vec3_dot(normal, rf_view_get_ray_direction(view, corners[0])) < 0) !=
                           rf_mat4_is_mirrored(surface->item.matrix);
    if (!is_front_facing && !rf_surface_is_double_sided(surface) &&
        surface->item.mesh->topology == TOPOLOGY_TRIANGLES) {
        promote_status(object, VISIBILITY_BACK_FACING);
        return;
    }
    vec4s bounds = surface->extent.bounds; // may include a margin of half a pixel on each side
    promote_status(object,
                   glm_min(bounds.z - bounds.x, bounds.w - bounds.y) < 2 ? VISIBILITY_TOO_SMALL : VISIBILITY_OCCLUDED);
    const struct image *ids =
        view->recursion_depth || !stats->solid_id_image.pixels ? &stats->id_image : &stats->solid_id_image;
    size_t row = (size_t)(ids->height - 1 - (rect.y0 + rect.y1) / 2);
    object->occluder = find_object_by_id(
        stats, rf_image_get_packed_rgb(ids, row * (size_t)ids->width + (size_t)(rect.x0 + rect.x1) / 2));
}

static void classify_surface(const struct visibility_stats *stats, const struct view *view,
                             const struct surface *surface) {
    const struct mesh *mesh = surface->item.mesh;
    const struct object_stats *object = find_object_by_item(stats, &surface->item);
    size_t primitive_size = rf_mesh_get_primitive_size(mesh);
    for (size_t first_index = 0; first_index < mesh->indices.count && !object->pixel_count &&
                                 !(object->status == VISIBILITY_OCCLUDED && object->occluder);
         first_index += primitive_size) {
        vec3s corners[3];
        for (size_t i = 0; i < 3; i++)
            corners[i] = rf_mat4_transform_point(
                surface->item.matrix,
                mesh->vertices.items[mesh->indices.items[first_index + i % primitive_size]].position);
        classify_triangle(stats, view, surface, corners);
    }
}

// view->surfaces omits back-facing portals, so they are classified from the items.
static void classify_view_objects(const struct visibility_stats *stats, const struct view *view) {
    LIST_FOR_EACH (item, view->contents->items) {
        const struct node *node = item->node;
        bool is_back_facing =
            node->kind == NODE_PORTAL && !node->material.double_sided &&
            (view->is_orthographic ? rf_view_get_plane_side(view, rf_mat4_get_xy_plane(node->matrix)) < 0
                                   : rf_link_classify_point(node, node->matrix, view->eye) < 0);
        promote_status(find_object_by_item(stats, item),
                       is_back_facing && rf_view_get_depth(
                                             view, glms_vec3_sub(rf_mat4_get_translation(node->matrix), view->eye)) > 0
                           ? VISIBILITY_BACK_FACING
                           : VISIBILITY_OUTSIDE_FRUSTUM);
    }
    LIST_FOR_EACH (batch, view->contents->batches)
        promote_status(find_object_by_node(stats, batch->node), VISIBILITY_OUTSIDE_FRUSTUM);
    LIST_FOR_EACH (surface, view->surfaces)
        classify_surface(stats, view, surface);
}

// Adds each named child to its parent, and each part to its model. Children follow their parents in the list.
static void accumulate_group_stats(const struct visibility_stats *stats) {
    for (size_t i = stats->objects.count; i--;) {
        const struct object_stats *child = &stats->objects.items[i];
        const struct node *parent_node = child->is_model_part ? child->node
                                         : child->node->name  ? child->node->parent
                                                              : nullptr;
        if (!parent_node)
            continue;
        struct object_stats *parent = find_object_by_node(stats, parent_node);
        parent->bounds = (struct aabb){.min = glms_vec3_minv(parent->bounds.min, child->bounds.min),
                                       .max = glms_vec3_maxv(parent->bounds.max, child->bounds.max)};
        parent->pixel_count += child->pixel_count;
        parent->occluder = child->status > parent->status ? child->occluder : parent->occluder;
        promote_status(parent, child->status);
    }
}

static void append_point(struct byte_buffer *text, const char *prefix, vec3s point) {
    constexpr double ROUNDING_SCALE = 1e5; // hides rounding errors such as 1e-17 in a rotated box
    for (int axis = 0; axis < 3; axis++)
        rf_string_append_format(text, "%s%.6g", axis ? "," : prefix,
                                round(ROUNDING_SCALE * point.raw[axis]) / ROUNDING_SCALE + 0.0);
}

static void append_object(struct byte_buffer *text, const struct object_stats *object) {
    static const char *const reasons[] = {
        "hidden",    "nothing to draw", "out of view, in a world that is not visible", "out of view", "back-facing",
        "too small", "occluded"};
    const struct node *node = object->node;
    rf_string_append_format(text, "  %s: in %s", object->label, node->world->name);
    if (object->bounds.min.x <= object->bounds.max.x) {
        append_point(text, ", from ", object->bounds.min);
        append_point(text, " to ", object->bounds.max);
    } else {
        append_point(text, ", at ", rf_mat4_get_translation(node->matrix));
    }
    rf_string_append_format(text, "; %zu pixel%s", object->pixel_count, object->pixel_count == 1 ? "" : "s");
    if (!object->pixel_count)
        rf_string_append_format(text, ": %s",
                                object->status == VISIBILITY_EMPTY && rf_node_is_light(node) ? "a light"
                                                                                             : reasons[object->status]);
    if (!object->pixel_count && object->status == VISIBILITY_OCCLUDED && object->occluder)
        rf_string_append_format(text, " (%s)", object->occluder->label);
    rf_string_append_format(text, "\n");
}

static bool render_id_images(struct visibility_stats *stats, struct render_settings settings,
                             const struct gpu_context *context, struct rf_error *error) {
    bool has_portals = false;
    LIST_FOR_EACH (object, stats->objects)
        has_portals |= object->node->kind == NODE_PORTAL;
    struct renderer *renderer = rf_renderer_create(context);
    [[gnu::cleanup(rf_distortion_pass_finish)]] struct distortion_pass distortion_pass = {};
    bool ok = true;
    for (int is_opaque = has_portals; ok && is_opaque >= 0; is_opaque--) {
        struct image *ids = is_opaque ? &stats->solid_id_image : &stats->id_image;
        settings.frame.opaque_portals = is_opaque;
        ok = rf_distortion_pass_draw_frame(&distortion_pass, renderer, &stats->shot->snapshot, &settings, ids, error);
        if (ok)
            count_pixels(stats, ids, is_opaque);
    }
    rf_renderer_destroy(renderer);
    return ok;
}

static void classify_objects(const struct visibility_stats *stats, const struct frame_options *options) {
    [[gnu::cleanup(rf_view_tree_finish)]] struct view_tree tree = {};
    rf_view_tree_build(&tree, &stats->shot->snapshot, options);
    for (int i = 0; i < tree.count; i++)
        classify_view_objects(stats, &tree.views[i]);
    accumulate_group_stats(stats);
}

static void finish_stats(struct visibility_stats *stats) {
    rf_image_finish(&stats->id_image);
    rf_image_finish(&stats->solid_id_image);
    json_decref(stats->index_by_id);
    LIST_FREE(stats->objects);
}

bool rf_visibility_describe_objects(struct shot *shot, int device_index, struct watchdog *watchdog,
                                    struct byte_buffer *text, struct rf_error *error) {
    if (!shot->scene->nodes.count)
        return true;
    if (!rf_shot_evaluate_pose(shot, rf_shot_get_time(shot, 0), watchdog, error))
        return false;
    [[gnu::cleanup(finish_stats)]] struct visibility_stats stats = {.shot = shot};
    stats.index_by_id = json_object();
    collect_objects(&stats);
    LIST_FOR_EACH (contents, shot->snapshot.worlds)
        compute_object_bounds(&stats, contents);

    struct render_settings settings = {.frame = shot->settings.frame};
    settings.frame.aov = AOV_ID;
    settings.frame.linear_output = false;
    struct device_options device = {
        .device_index = device_index, .thread_count = rf_system_get_core_count(), .disable_llvm_optimization = true};
    struct gpu_context context;
    rf_watchdog_arm(watchdog, rf_shot_get_timeout(shot), RF_ERROR_DRIVER, "drawing the objects");
    if (!rf_device_create_context(&context, device, error) || !render_id_images(&stats, settings, &context, error))
        return false;
    classify_objects(&stats, &settings.frame);
    rf_string_append_format(text, "Objects at %g s, and the pixels that they cover at %dx%d:\n", shot->snapshot.time,
                            stats.id_image.width, stats.id_image.height);
    LIST_FOR_EACH (object, stats.objects)
        append_object(text, object);
    return true;
}
