#include "view/gather.h"

#include "scene/link.h"
#include "view/billboard.h"
#include "view/blend_order.h"
#include "view/glass.h"
#include "view/lens.h"
#include "view/mesh_refinement.h"
#include "view/reflection.h"
#include "view/triangle_sort.h"

// Each coplanar layer moves nearer by this fraction of its depth. The total is limited to MAX_DEPTH_BIAS.
static constexpr float LAYER_BIAS = 1e-4F;
static constexpr float MAX_DEPTH_BIAS = 0.02F;
// The minimum distance between the eye and a portal's plane, as a fraction of the portal's scale.
static constexpr float PORTAL_CLEARANCE = 1e-4F;

static constexpr int BOX_CORNER_COUNT = 8;

// Returns false for materials that the AOV or the view excludes.
static bool is_material_included(const struct view *view, const struct material *material) {
    enum aov aov = view->options->aov;
    if (rf_material_is_shadow_catcher(material))
        return aov == AOV_COLOR && view->contents->lights.shadow_mask;
    if (material->is_overlay)
        return view->shows_overlays && rf_aov_has_color(aov);
    return rf_aov_has_color(aov) || (aov == AOV_ID && !material->is_shadow_overlay) ||
           !rf_material_is_blended(material);
}

static mat4s compute_billboard_matrix(const struct view *view, const struct item *item) {
    mat4s matrix = view->pose;
    for (int axis = 0; axis < 3; axis++)
        matrix.col[axis] = glms_vec4(rf_vec3_normalize_safe(rf_mat4_get_axis(view->pose, axis)), 0);
    matrix.col[3] = item->matrix.col[3];
    vec3s size = glms_decompose_scalev(item->matrix);
    return glms_scale(glms_rotate_z(matrix, item->node->rotation.z), VEC3(size.x, size.y, 1));
}

// Moves `portal` so that the eye is PORTAL_CLEARANCE from its plane, on the side that the simulation determined.
// Returns false if the portal is back-facing.
static bool apply_portal_clearance(const struct view *view, struct item *portal) {
    const struct node *node = portal->node;
    float side = (float)rf_link_classify_point(node, node->matrix, view->eye),
          min_distance = PORTAL_CLEARANCE * rf_link_compute_scale(node);
    vec4s plane = glms_vec4_scale(rf_mat4_get_xy_plane(portal->matrix), side);
    if (plane.w < min_distance)
        portal->matrix.col[3] = glms_vec4(
            rf_vec3_add_scaled(rf_mat4_get_translation(portal->matrix), glms_vec3(plane), plane.w - min_distance), 1);
    if (view->is_orthographic) // all rays meet the portal from one side, wherever the eye is
        side *= rf_view_get_plane_side(view, plane);
    return side > 0 || portal->material->double_sided;
}

// Sets surface->clipped. Returns false if the surface is clipped away entirely.
static bool test_clip_planes(const struct view *view, struct surface *surface, struct aabb box) {
    for (int i = 0; i < view->clip_plane_count; i++) {
        if (rf_aabb_compute_max_plane_distance(box, surface->item.matrix, view->clip_planes[i]) < 0)
            return false;
        surface->clipped |=
            rf_aabb_compute_max_plane_distance(box, surface->item.matrix, glms_vec4_negate(view->clip_planes[i])) > 0;
    }
    return true;
}

// Bounds a sphere by its tangent cone from the eye, which is much tighter than its projected box.
static void tighten_sphere_bounds(const struct view *view, struct surface *surface) {
    constexpr float min_distance_radii = 1.05F; // any nearer, and the cone is too wide for floats
    constexpr float similarity_tolerance = 1e-3F;
    constexpr float margin = 0.5F; // pixels
    vec3s center = rf_mat4_transform_direction(glms_mat4_inv(view->pose), surface->bounding_sphere.center);
    float radius = (rf_mat4_get_max_scale(surface->item.matrix) + surface->rounding_error) / view->scale;
    if ((!view->is_orthographic && -center.z <= min_distance_radii * radius) ||
        !rf_mat4_is_similarity(surface->item.matrix, similarity_tolerance))
        return;
    float denominator = center.z * center.z - radius * radius;
    for (int i = 0; i < 4; i++) {
        int axis = i % 2;
        float offset = center.raw[axis], outward = i < 2 ? -1 : 1;
        float slope =
            view->is_orthographic
                ? offset + outward * radius
                : (-offset * center.z + outward * radius * sqrtf(offset * offset + denominator)) / denominator;
        float edge =
            slope * view->projection.raw[axis][axis] - view->projection.raw[2][axis] + view->projection.raw[3][axis];
        surface->extent.bounds.raw[i] =
            (edge + 1) / 2 * (float)(axis ? view->options->height : view->options->width) + outward * margin;
    }
}

// Sets the fields that derive from the surface's matrix. Returns the bounding box in mesh space.
static struct aabb compute_surface_bounds(const struct view *view, struct surface *surface) {
    const struct item *item = &surface->item;
    struct aabb box = rf_item_compute_bounds(item);
    surface->bounding_sphere = rf_aabb_compute_world_sphere(item->mesh->bounds, item->matrix);
    if (item->material->vertex_shader)
        surface->bounding_sphere.radius += item->material->max_displacement;
    surface->rounding_error = rf_aabb_estimate_rounding_error(box, item->matrix);
    if (item->material->vertex_shader) // vertex shaders compute in world space
        surface->rounding_error += 2 * FLT_EPSILON * glms_vec3_norm(view->eye);
    surface->winding_flipped = rf_mat4_is_mirrored(item->matrix) != rf_mat4_is_mirrored(view->pose);
    return box;
}

// Each layer moves nearer by a fraction of the view's height, and by the rounding errors of its plane and its depth.
static float compute_orthographic_depth_bias(const struct view *view, const struct surface *surface) {
    constexpr float min_cosine = 0.02F;
    constexpr float buffer_error = 8 * FLT_EPSILON;
    const struct item *item = &surface->item;
    float cosine = glm_max(fabsf(glms_vec3_dot(item->plane_normal, view->forward)), min_cosine);
    float plane_error =
        item->coplanar_layer > 1 ? 2 * (item->rounding_error + surface->rounding_error) / view->scale : 0;
    float offset = (LAYER_BIAS / view->projection.m11 + plane_error) / cosine;
    return (float)item->coplanar_layer * (offset / (view->far - view->near) + buffer_error);
}

// The relative depth error of a plane grows as the eye approaches that plane.
static float compute_depth_bias(const struct view *view, const struct surface *surface) {
    const struct item *item = &surface->item;
    if (view->is_orthographic)
        return compute_orthographic_depth_bias(view, surface);
    float eye_distance = fabsf(glms_vec3_dot(item->plane_normal, surface->bounding_sphere.center)) + FLT_MIN;
    float relative_error =
        item->coplanar_layer > 1 ? 2 * (item->rounding_error + surface->rounding_error) / eye_distance : 0;
    return (float)item->coplanar_layer * LAYER_BIAS +
           (float)(item->coplanar_layer - 1) * glm_min(relative_error, MAX_DEPTH_BIAS / 4);
}

// Sets the surface's depth bias and screen extent. Returns false if the surface is culled.
static bool project_surface(const struct view *view, struct surface *surface, struct aabb box) {
    const struct item *item = &surface->item;
    const struct frame_options *options = view->options;
    mat4s local_to_clip = glms_mat4_mul(rf_view_get_depth_projection(view), item->matrix);
    vec4s corners[BOX_CORNER_COUNT];
    for (int i = 0; i < BOX_CORNER_COUNT; i++)
        corners[i] = glms_mat4_mulv(local_to_clip, glms_vec4(rf_aabb_get_corner(box, i), 1));
    surface->depth_bias = glm_min(compute_depth_bias(view, surface), MAX_DEPTH_BIAS);
    bool is_in_front =
        rf_view_compute_extent(view, corners, BOX_CORNER_COUNT, surface->rounding_error, &surface->extent);
    if (surface->depth_clamp && rf_view_get_ray_length(view, surface->bounding_sphere.center) <
                                    surface->bounding_sphere.radius + rf_view_get_near_corner_distance(view))
        surface->extent = (struct screen_extent){.bounds = VEC4(0, 0, (float)options->width, (float)options->height),
                                                 .min_inverse_depth = 0,
                                                 .max_inverse_depth = INFINITY};
    else if (!is_in_front || surface->extent.max_inverse_depth * (1 + surface->depth_bias) * view->far < 1)
        return false;
    if (item->mesh->is_unit_sphere && !item->material->vertex_shader)
        tighten_sphere_bounds(view, surface);
    if (item->mesh->topology != TOPOLOGY_TRIANGLES) {
        float margin = rf_view_get_line_point_sizes(view).raw[item->mesh->topology == TOPOLOGY_POINTS] / 2 + 1;
        surface->extent.bounds = glms_vec4_add(surface->extent.bounds, VEC4(-margin, -margin, margin, margin));
    }
    struct gl_rect culling_rect = rf_gl_rect_intersect(
        rf_gl_rect_expand(view->rect, CULLING_MARGIN_PIXELS, CULLING_MARGIN_PIXELS), rf_frame_get_rect(options));
    return options->disable_culling ||
           !rf_gl_rect_is_empty(rf_gl_rect_cover_bounds(surface->extent.bounds, culling_rect));
}

struct aabb rf_gather_transform_surface(const struct view *view, struct surface *surface) {
    struct item *item = &surface->item;
    if (item->node->is_billboard)
        item->matrix = compute_billboard_matrix(view, item);
    item->matrix.col[3] = glms_vec4(glms_vec3_sub(rf_mat4_get_translation(item->matrix), view->eye), 1);
    item->clip_plane.w = rf_plane_compute_distance(item->clip_plane, view->eye);
    return compute_surface_bounds(view, surface);
}

// Depth clamping disables the near plane, and no perspective division removes what lies behind an orthographic camera.
// Returns false if all of the surface is behind it.
static bool clip_to_camera_plane(const struct view *view, struct surface *surface, struct aabb box) {
    struct item *item = &surface->item;
    vec4s plane = glms_vec4(view->forward, 0);
    if (rf_aabb_compute_max_plane_distance(box, item->matrix, glms_vec4_negate(plane)) <= 0)
        return true;
    surface->depth_clamp = !item->is_clipped;
    item->clip_plane = item->is_clipped ? item->clip_plane : plane;
    item->is_clipped = true;
    return rf_aabb_compute_max_plane_distance(box, item->matrix, plane) > 0;
}

static bool prepare_surface(const struct view *view, struct surface *surface) {
    struct item *item = &surface->item;
    struct aabb box = rf_gather_transform_surface(view, surface);
    bool is_portal = rf_surface_is_portal(surface), is_lens = rf_item_is_lens(item);
    if (!test_clip_planes(view, surface, box) || (is_portal && !apply_portal_clearance(view, item)))
        return false;
    if (is_lens && !view->is_orthographic)
        rf_lens_classify_eye(surface);
    surface->winding_flipped ^= surface->contains_eye;
    surface->depth_clamp = is_portal || is_lens;
    if (view->is_orthographic && surface->depth_clamp && !clip_to_camera_plane(view, surface, box))
        return false;
    return project_surface(view, surface, box);
}

// Returns true for the far half of an object that passes through the portal that shows `view`.
static bool is_cut_at_aperture(const struct view *view, const struct surface *surface) {
    constexpr float min_cosine = 0.999F;
    vec4s cut = surface->item.clip_plane, aperture = view->clip_planes[0];
    return view->clip_plane_count && glms_vec3_dot(glms_vec3(cut), glms_vec3(aperture)) > min_cosine &&
           fabsf(cut.w - aperture.w) < surface->bounding_sphere.radius;
}

// A floor, wall or object that crosses a portal must overlap its counterpart on the near side, or a crack appears
// between them. Overlap would thicken a frame around the portal and blend a transparent surface twice, so both are
// excluded.
static bool needs_clip_overlap(const struct view *view, const struct surface *surface) {
    constexpr int BOX_FACE_COUNT = 6;
    size_t face_count = surface->item.mesh->faces.count;
    if (!view->aperture || rf_surface_is_blended(surface))
        return false;
    if (surface->item.is_clipped)
        return is_cut_at_aperture(view, surface);
    return (face_count && face_count <= BOX_FACE_COUNT) ||
           surface->bounding_sphere.radius / view->scale >
               2 * view->aperture->bounding_sphere.radius / view->parent->scale;
}

static void add_item(struct view *view, const struct item *item) {
    bool has_color = rf_aov_has_color(view->options->aov), is_portal = item->node->kind == NODE_PORTAL;
    bool is_effect = is_portal || rf_item_is_lens(item) || item->node->is_lens;
    struct surface surface = {.item = *item, .source_item = item};
    if ((is_effect && !view->options->enable_effects) || !is_material_included(view, item->material) ||
        (view->glass_sphere && item == view->glass_sphere->source_item) ||
        (view->mirror && item->node == view->mirror->item.node && !item->node->instanced))
        return;
    if (!prepare_surface(view, &surface))
        return;
    if (rf_lens_excludes_surface(view, &surface) || (surface.contains_eye && !has_color))
        return;
    surface.is_passthrough = is_portal && !view->options->opaque_portals && (!item->material->shader || !has_color);
    if (rf_item_is_glass(item))
        rf_glass_compute_sample_radius(view, &surface);
    surface.overlaps_clip_plane = needs_clip_overlap(view, &surface);
    if (view->is_reflection && !rf_reflection_clip_surface(view, &surface))
        return;
    surface.closed = is_portal && view->recursion_depth >= item->node->portal.max_depth;
    surface.depth_peeled =
        rf_surface_is_blended(&surface) && rf_lens_may_be_behind_sphere(view, surface.bounding_sphere);
    LIST_PUSH(view->surfaces, surface);
}

static void add_sprite_batch(struct view *view, const struct sprite_batch *batch, struct mesh *mesh) {
    struct surface surface = {
        .item = {
            .node = batch->node, .mesh = mesh, .material = &batch->node->material, .matrix = glms_mat4_identity()}};
    if (!is_material_included(view, surface.item.material))
        return;
    rf_billboard_build_mesh(mesh, view, batch);
    if (!mesh->indices.count)
        return;
    struct aabb box = compute_surface_bounds(view, &surface);
    if (!test_clip_planes(view, &surface, box) || !project_surface(view, &surface, box))
        return;
    surface.depth_peeled =
        rf_surface_is_blended(&surface) && rf_lens_may_be_behind_sphere(view, surface.bounding_sphere);
    vec3s center = rf_billboard_compute_center(view, batch); // the key for depth sorting
    surface.bounding_sphere = (struct bounding_sphere){
        .center = center,
        .radius = surface.bounding_sphere.radius + glms_vec3_distance(center, surface.bounding_sphere.center)};
    LIST_PUSH(view->surfaces, surface);
}

struct surface rf_gather_make_fullscreen_surface(const struct view *view, struct item item, float depth) {
    struct surface surface = {.item = item, .depth_clamp = true};
    surface.item.matrix = rf_view_get_fullscreen_matrix(view, depth);
    project_surface(view, &surface, compute_surface_bounds(view, &surface));
    return surface;
}

// Ties are broken by declaration order.
static int compare_front_to_back(const void *lhs, const void *rhs) {
    const struct surface *a = lhs, *b = rhs;
    if (a->sort_distance != b->sort_distance)
        return THREE_WAY_COMPARE(a->sort_distance, b->sort_distance);
    return a->source_item != b->source_item
               ? THREE_WAY_COMPARE((uintptr_t)a->source_item - 1, (uintptr_t)b->source_item - 1)
               : THREE_WAY_COMPARE(a->item.mesh, b->item.mesh);
}

// If the eye is inside a lens, everything except overlays is seen through that lens.
static void cull_for_enclosing_lens(struct view *view) {
    const struct item *lens = nullptr;
    LIST_FOR_EACH (surface, view->surfaces)
        if (!lens && surface->contains_eye)
            lens = surface->source_item;
    if (!lens)
        return;
    size_t kept_count = 0;
    LIST_FOR_EACH (surface, view->surfaces)
        if (surface->source_item == lens || surface->item.material->is_overlay)
            view->surfaces.items[kept_count++] = *surface;
    view->surfaces.count = kept_count;
}

// A blended submesh may overlap itself many times. A planar one keeps its authored triangle order.
static bool needs_triangle_sort(const struct surface *surface) {
    const struct item *item = &surface->item;
    return item->node->kind == NODE_MODEL && item->material->blend == BLEND_ALPHA && !item->coplanar_layer &&
           item->mesh->topology == TOPOLOGY_TRIANGLES;
}

static void sort_blended_meshes(struct view *view) {
    size_t count = 0;
    LIST_FOR_EACH (surface, view->surfaces)
        count += needs_triangle_sort(surface);
    while (view->sorted_meshes.count < count)
        LIST_PUSH(view->sorted_meshes, (struct mesh){});
    LIST_FOR_EACH (surface, view->surfaces)
        if (needs_triangle_sort(surface)) {
            rf_sort_triangles(&view->sorted_meshes.items[--count], view, surface);
            surface->item.mesh = &view->sorted_meshes.items[count];
        }
}

static bool is_splat_surface(const struct surface *surface) {
    return surface->item.mesh->splat_axes && surface->item.material->blend == BLEND_ALPHA;
}

// Uses the view's billboard meshes from `mesh_index` on.
static void orient_splats(struct view *view, size_t mesh_index) {
    LIST_FOR_EACH (surface, view->surfaces)
        if (is_splat_surface(surface)) {
            struct mesh *mesh = &view->billboard_meshes.items[mesh_index++];
            rf_billboard_build_splat_mesh(mesh, &surface->item);
            surface->item.mesh = mesh;
        }
}

static void refine_meshes(struct view *view) {
    constexpr float max_error_pixels = 0.25F;
    float meters = max_error_pixels / rf_view_get_pixel_scale(view); // where clip-space w is 1
    struct position_tolerance tolerance = {.meters = meters * rf_view_get_clip_w(view, view->near),
                                           .slope = view->is_orthographic ? 0 : meters / view->scale};
    view->refined_meshes.used_count = 0;
    LIST_FOR_EACH (surface, view->surfaces)
        rf_mesh_refinement_apply(&view->refined_meshes, surface, tolerance);
}

void rf_gather_surfaces(struct view *view) {
    const struct world_snapshot *contents = view->contents;
    view->surfaces.count = 0;
    const struct node *screen = rf_view_get_screen(view);
    if (screen && !screen->effect.kind)
        LIST_PUSH(view->surfaces,
                  rf_gather_make_fullscreen_surface(
                      view, (struct item){.node = screen, .mesh = screen->mesh, .material = &screen->material},
                      2 * view->near));
    if (screen)
        return;
    LIST_FOR_EACH (item, contents->items)
        add_item(view, item);
    size_t mesh_count = contents->batches.count;
    LIST_FOR_EACH (surface, view->surfaces)
        mesh_count += is_splat_surface(surface);
    while (view->billboard_meshes.count < mesh_count)
        LIST_PUSH(view->billboard_meshes, (struct mesh){});
    orient_splats(view, contents->batches.count);
    LIST_FOR_EACH (batch, contents->batches)
        add_sprite_batch(view, batch, &view->billboard_meshes.items[batch - contents->batches.items]);
    cull_for_enclosing_lens(view);
    LIST_FOR_EACH (surface, view->surfaces) {
        vec3s center = surface->bounding_sphere.center;
        surface->sort_distance = glms_vec3_dot(rf_view_get_ray_direction(view, center), center);
    }
    LIST_SORT(view->surfaces, compare_front_to_back);
    sort_blended_meshes(view);
    if (rf_aov_has_color(view->options->aov))
        rf_blend_order_sort_surfaces(view);
    refine_meshes(view);
}
