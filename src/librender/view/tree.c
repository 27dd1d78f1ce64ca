#include "view/tree.h"

#include "image/image.h"
#include "scene/link.h"
#include "view/gather.h"
#include "view/glass.h"
#include "view/glass_layers.h"
#include "view/lens.h"
#include "view/mesh_refinement.h"
#include "view/occlusion.h"
#include "view/reflection.h"

// The optical depth that hides everything, and the one to which the last recursion level fades.
static constexpr float OPAQUE_OPTICAL_DEPTH = 7.0F;
static constexpr float FADE_OPTICAL_DEPTH = 4.0F;
// A point lies in a clip plane if it is within this fraction of the plane's distance from the eye.
static constexpr float CLIP_PLANE_EPSILON = 1e-4F;
// The field of view of MAPPING_LOOKAT.
static constexpr int LOOKAT_FOV_DEGREES = 45;

// Appends a copy of `prototype`, reusing the list memory of the slot.
static struct view *add_view(struct view_tree *tree, const struct view *prototype, struct gl_rect rect) {
    struct view *view = &tree->views[tree->count], previous = *view;
    tree->count++;
    *view = *prototype;
    view->surfaces = previous.surfaces;
    view->billboard_meshes = previous.billboard_meshes;
    view->sorted_meshes = previous.sorted_meshes;
    view->glass_layers = previous.glass_layers;
    view->refined_meshes = previous.refined_meshes;
    view->rect = rect;
    tree->pixel_count += rf_gl_rect_get_area(rect);
    return view;
}

// A shader that samples inward stays within its outline, unless its radius carries it out on the opposite side.
static vec4s compute_sample_bounds(const struct view *view, const struct surface *surface) {
    constexpr float min_chord_fraction = 0.7F; // chord length over bounds size; a circle has the minimum, 1 / √2
    constexpr float filter_margin = 2;         // in pixels
    vec2s frame = VEC2((float)view->options->width, (float)view->options->height);
    vec4s frame_bounds = VEC4(0, 0, frame.x, frame.y), bounds = surface->extent.bounds;
    if (!surface->item.material->samples_inward || rf_surface_has_blur(surface) || rf_item_is_glass(&surface->item) ||
        surface->item.node->portal.mapping != MAPPING_SCREEN || surface->contains_eye)
        return frame_bounds;
    vec2s radius = rf_surface_get_sample_radius_pixels(view, surface);
    vec2s margin = VEC2(glm_max(radius.x - min_chord_fraction * (bounds.z - bounds.x), filter_margin),
                        glm_max(radius.y - min_chord_fraction * (bounds.w - bounds.y), filter_margin));
    return VEC4(glm_max(bounds.x - margin.x, 0), glm_max(bounds.y - margin.y, 0), glm_min(bounds.z + margin.x, frame.x),
                glm_min(bounds.w + margin.y, frame.y));
}

static bool is_budget_exhausted(const struct view_tree *tree) {
    return tree->count == MAX_VIEWS ||
           tree->pixel_count > MAX_VIEW_AREA_FRAMES * rf_gl_rect_get_area(rf_frame_get_rect(&tree->options));
}

// Reflections, and the views within them, leave half of the views to the portals that are seen directly.
static bool is_reflection_budget_exhausted(const struct view_tree *tree) {
    return tree->count >= MAX_VIEWS / 2;
}

// Appends the view that `surface` samples, still with its parent's camera, and stores its index in `index`. Returns
// nullptr if the frame's budget is exhausted.
static struct view *add_child_view(struct view_tree *tree, const struct view *view, struct surface *surface,
                                   int *index) {
    bool is_reflected = view->reflection_depth || index == &surface->reflection_view_index;
    if (is_budget_exhausted(tree) || (is_reflected && is_reflection_budget_exhausted(tree)))
        return nullptr;
    surface->sample_bounds = compute_sample_bounds(view, surface);
    *index = tree->count;
    struct view *child =
        add_view(tree, view, rf_surface_get_sample_rect(view, surface, rf_surface_get_rect(view, surface)));
    child->parent = view;
    child->linear_output = view->linear_output || !surface->is_passthrough;
    child->aperture = child->lens = child->glass = nullptr;
    child->blurred = index == &surface->view_index && rf_surface_has_blur(surface);
    child->is_effect_input = false;
    return child;
}

// Returns the plane of `surface`, oriented to keep the side away from the eye.
static vec4s get_clip_plane(const struct view *view, const struct surface *surface) {
    vec4s plane = rf_mat4_get_xy_plane(surface->item.matrix);
    return rf_view_get_plane_side(view, plane) > 0 ? glms_vec4_negate(plane) : plane;
}

// Returns the maximum rounding error of the distance between `plane`, in the child view, and a point on it.
static float compute_plane_tolerance(const struct view *child, vec4s plane, const struct surface *surface) {
    float magnitude = glms_vec3_dot(glms_vec3_abs(glms_vec3(plane)), glms_vec3_abs(child->eye)) +
                      child->scale / child->parent->scale *
                          glms_vec3_dot(glms_vec3_abs(surface->item.plane_normal), glms_vec3_abs(child->parent->eye));
    return CLIP_PLANE_EPSILON * (fabsf(plane.w) + child->scale) + 4 * FLT_EPSILON * magnitude + surface->rounding_error;
}

// Returns the minimum distance of `surface` from the portal that shows `view`, or from the eye if there is none.
static float get_surface_distance(const struct view *view, const struct surface *surface) {
    if (!view->recursion_depth || !view->clip_plane_count)
        return glm_max(rf_view_get_ray_length(view, surface->bounding_sphere.center) - surface->bounding_sphere.radius,
                       0);
    return glm_max(-rf_aabb_compute_max_plane_distance(surface->item.mesh->bounds, surface->item.matrix,
                                                       glms_vec4_negate(view->clip_planes[0])),
                   0);
}

// A view through a portal applies only post-processing effects, and only the kinds that no ancestor view applies.
static void skip_redundant_screens(struct view *view) {
    while (view->recursion_depth && view->pending_screen_count &&
           (!rf_view_get_effect(view) || view->effect_mask >> rf_view_get_effect(view) & 1))
        view->pending_screen_count--;
}

static void add_portal_view(struct view_tree *tree, const struct view *view, struct surface *surface) {
    const struct node *node = surface->item.node;
    float optical_depth = view->optical_depth + view->fog.density * get_surface_distance(view, surface);
    if (surface->closed || optical_depth > OPAQUE_OPTICAL_DEPTH)
        return;
    struct view *child = add_child_view(tree, view, surface, &surface->view_index);
    if (!child)
        return;
    child->contents = &tree->snapshot->worlds.items[rf_link_get_destination_world(node)->index];
    child->recursion_depth++;
    child->optical_depth = optical_depth;
    child->shows_overlays = true;
    child->mirror = nullptr;
    child->is_reflection = false;
    child->pending_screen_count = rf_view_count_screens(child);
    skip_redundant_screens(child);
    mat4s link = rf_link_compute_matrix(node);
    rf_view_apply_transform(child, link);
    vec4s plane = get_clip_plane(view, surface);
    plane = glms_vec4(rf_vec3_normalize_safe(rf_mat4_transform_direction(link, glms_vec3(plane))),
                      plane.w * rf_mat4_get_max_scale(link));
    child->clip_planes[0] = glms_vec4(glms_vec3(plane), plane.w - compute_plane_tolerance(child, plane, surface));
    child->clip_plane_count = node->portal.clips_at_exit;
    if (surface->is_passthrough || (node->portal.clips_at_exit && node->portal.mapping == MAPPING_SCREEN))
        child->aperture = surface;
    if (!rf_surface_view_is_fogged(surface)) {
        child->fog_segment_count = 0;
        child->fog = (struct fog){};
    }
    rf_view_add_fog_segment(child, plane, child->contents->world->fog);
    if (node->portal.mapping == MAPPING_LOOKAT) {
        child->far = child->camera_far;
        child->shift = VEC2(0, 0);
        vec3s exit_position = rf_mat4_transform_point(link, rf_mat4_get_translation(node->matrix));
        rf_view_set_camera(
            child,
            rf_mat4_look_at(exit_position, glms_vec3_sub(glms_vec3_scale(exit_position, 2), child->eye), VEC3(0, 1, 0)),
            glms_perspective(glm_rad(LOOKAT_FOV_DEGREES), 1, view->near, view->far));
        child->clip_plane_count = child->fog_segment_count = 0;
    }
}

// A closed portal has the fog color of its destination, or the sky color if there is no fog.
static void close_portal(struct view_tree *tree, struct surface *surface) {
    const struct world *world = rf_link_get_destination_world(surface->item.node);
    struct material *material = &tree->closed_portal_materials.items[world->index];
    *material = rf_material_get_default();
    material->shading_model = SHADING_MODEL_UNLIT;
    material->blend = BLEND_OPAQUE;
    for (int i = 0; i < 3; i++)
        material->color.raw[i] = world->fog.density > 0
                                     ? world->fog.color.raw[i]
                                     : rf_srgb_to_linear(world->sky.stops[world->sky.stop_count / 2].raw[i]);
    surface->item.material = material;
    surface->closed = true;
    surface->is_passthrough = surface->depth_peeled = false;
}

static void add_lens_view(struct view_tree *tree, const struct view *view, struct surface *surface) {
    struct view *child = add_child_view(tree, view, surface, &surface->view_index);
    if (!child)
        return;
    if (surface->item.node->kind == NODE_SCREEN) {
        child->pending_screen_count--;
        return;
    }
    child->lens = surface;
    child->shows_overlays = false;
    if (!rf_lens_is_planar(surface))
        return;
    vec4s plane = get_clip_plane(view, surface); // coplanar geometry stays visible, like the floor under a puddle
    plane.w += surface->item.material->max_displacement + compute_plane_tolerance(child, plane, surface);
    child->clip_plane_count += child->clip_plane_count < MAX_CLIP_PLANES;
    child->clip_planes[child->clip_plane_count - 1] = plane;
    child->aperture = surface;
}

// Glass shows a transparent background as transparent.
static void keep_background_alpha(struct view *child) {
    child->linear_output = child->parent->linear_output || child->contents->world->sky.alpha >= 1;
}

// Gives `surface` a sphere view if it is one of the first solid glass spheres of `view`, which `sphere_count` counts.
static void add_sphere_view(struct view_tree *tree, const struct view *view, struct surface *surface,
                            int *sphere_count) {
    if (rf_glass_contains_opaque_surface(view, surface)) { // longer rays would all end behind the sphere's center
        surface->item.thickness_scale /= 4;
        return;
    }
    if (!rf_glass_is_solid_sphere(view, surface) || *sphere_count == MAX_SPHERE_VIEWS)
        return;
    (*sphere_count)++;
    struct view *child = add_child_view(tree, view, surface, &surface->view_index);
    if (!child)
        return;
    tree->pixel_count -= rf_gl_rect_get_area(child->rect);
    rf_glass_init_sphere_view(child, surface);
    keep_background_alpha(child);
    tree->pixel_count += rf_gl_rect_get_area(child->rect);
}

// Returns a child of `owner` that `surface` can sample, or nullptr if the budget is exhausted. Only the views after
// `view` can still grow, since their surfaces have not been gathered.
static struct view *find_or_add_glass_view(struct view_tree *tree, const struct view *view, const struct view *owner,
                                           struct surface *surface) {
    for (struct view *child = &tree->views[tree->count - 1]; child > view; child--)
        if (child->glass && child->parent == owner && rf_glass_can_reuse_view(child, surface))
            return child;
    struct view *child = add_child_view(tree, owner, surface, &surface->view_index);
    if (!child)
        return nullptr;
    child->glass = surface;
    child->glass_layer = rf_glass_layers_get_layer(owner, surface);
    child->glass_inverse_depth = 0;
    child->shows_overlays = false;
    keep_background_alpha(child);
    return child;
}

static void add_glass_view(struct view_tree *tree, const struct view *view, const struct view *owner,
                           struct surface *surface) {
    struct view *child = find_or_add_glass_view(tree, view, owner, surface);
    if (!child)
        return;
    surface->view_index = (int)(child - tree->views);
    surface->sample_bounds = child->glass->sample_bounds;
    tree->pixel_count -= rf_gl_rect_get_area(child->rect);
    child->rect =
        rf_gl_rect_union(child->rect, rf_surface_get_sample_rect(view, surface, rf_surface_get_rect(view, surface)));
    tree->pixel_count += rf_gl_rect_get_area(child->rect);
    child->glass_inverse_depth = glm_max(child->glass_inverse_depth, surface->extent.max_inverse_depth);
    child->blurred |= surface->blur_radius > 0;
}

// The views are added from front to back, so that each precedes those that its glass samples.
static void add_glass_views(struct view_tree *tree, struct view *view) {
    const struct view *owner = view->glass ? view->parent : view;
    if (!view->glass)
        rf_glass_layers_assign(view);
    for (int layer = 0; layer < MAX_GLASS_LAYERS; layer++)
        LIST_FOR_EACH (surface, view->surfaces)
            if (rf_item_is_glass(&surface->item) && !surface->view_index &&
                !rf_gl_rect_is_empty(rf_surface_get_rect(view, surface)) &&
                rf_glass_layers_get_layer(owner, surface) == layer)
                add_glass_view(tree, view, owner, surface);
}

static void add_mirror_view(struct view_tree *tree, const struct view *view, struct surface *surface) {
    if (view->recursion_depth >= surface->item.node->portal.max_depth)
        return;
    struct view *child = add_child_view(tree, view, surface, &surface->mirror_view_index);
    if (!child)
        return;
    vec4s plane = get_clip_plane(view, surface);
    rf_view_apply_transform(child, rf_plane_compute_reflection(glms_vec4(
                                       glms_vec3(plane), plane.w - glms_vec3_dot(glms_vec3(plane), view->eye))));
    child->recursion_depth++;
    child->clip_planes[0] =
        glms_vec4(glms_vec3_negate(glms_vec3(plane)), plane.w - compute_plane_tolerance(child, plane, surface));
    child->clip_plane_count = 1;
    child->aperture = child->mirror = surface;
    child->is_reflection = false;
    child->shows_overlays = false;
}

static void add_reflection_view(struct view_tree *tree, const struct view *view, struct surface *surface) {
    vec4s plane;
    if (!rf_reflection_find_plane(view, surface, &plane))
        return;
    struct view *child = &tree->views[tree->count - 1];
    while (child->parent == view && !rf_reflection_can_reuse_view(child, surface, plane))
        child--;
    bool is_new = child->parent != view;
    child = is_new ? add_child_view(tree, view, surface, &surface->reflection_view_index) : child;
    if (!child)
        return;
    surface->reflection_view_index = (int)(child - tree->views);
    tree->pixel_count -= rf_gl_rect_get_area(child->rect);
    if (is_new)
        rf_reflection_init_view(child, surface, plane);
    rf_reflection_add_surface(child, surface);
    tree->pixel_count += rf_gl_rect_get_area(child->rect);
}

// Adds enough fog to the last recursion level to hide its closed portals.
static void fade_last_level(struct view *view) {
    float min_distance = INFINITY;
    if (!view->recursion_depth || !view->clip_plane_count || view->lens || view->glass || view->fog.density == 0)
        return;
    LIST_FOR_EACH (surface, view->surfaces)
        if (surface->closed && !rf_gl_rect_is_empty(rf_surface_get_rect(view, surface)) &&
            get_surface_distance(view, surface) > 0)
            min_distance = glm_min(min_distance, get_surface_distance(view, surface));
    float missing_optical_depth = FADE_OPTICAL_DEPTH - view->optical_depth;
    if (missing_optical_depth > view->fog.density * min_distance)
        rf_view_add_fog_segment(
            view, view->clip_planes[0],
            (struct fog){.color = view->fog.color, .density = missing_optical_depth / min_distance});
}

// An effect samples the whole frame.
static void add_effect_view(struct view_tree *tree, struct view *view) {
    view->effect_mask |= 1U << rf_view_get_effect(view);
    struct view *child = add_view(tree, view, rf_frame_get_rect(&tree->options));
    child->parent = view;
    child->is_effect_input = true;
    child->blurred = false;
    child->pending_screen_count--;
    skip_redundant_screens(child);
}

static void add_child_views(struct view_tree *tree, struct view *view) {
    if (rf_view_get_effect(view))
        add_effect_view(tree, view);
    bool has_color = rf_aov_has_color(tree->options.aov);
    bool has_glass = false;
    int sphere_count = 0;
    fade_last_level(view);
    LIST_FOR_EACH (surface, view->surfaces) {
        bool is_visible = !rf_gl_rect_is_empty(rf_surface_get_rect(view, surface));
        if (tree->options.opaque_portals)
            continue;
        if (is_visible && rf_surface_is_portal(surface))
            add_portal_view(tree, view, surface);
        else if (is_visible && has_color && rf_material_reads_view(surface->item.material))
            add_lens_view(tree, view, surface);
        else if (is_visible && has_color && rf_item_is_glass(&surface->item))
            add_sphere_view(tree, view, surface, &sphere_count);
        has_glass |= is_visible && has_color && rf_item_is_glass(&surface->item);
        if (rf_surface_is_portal(surface) && !surface->view_index)
            close_portal(tree, surface);
        if (is_visible && has_color && rf_material_reads_mirror(surface->item.material))
            add_mirror_view(tree, view, surface);
        if (is_visible && has_color && surface->item.material->has_reflection)
            add_reflection_view(tree, view, surface);
    }
    if (has_glass)
        add_glass_views(tree, view);
}

// Clip planes cost only per vertex. Fog costs per pixel, so the camera's view gets no more segments than it needs.
static void unify_program_variants(const struct view_tree *tree, struct view *view) {
    view->program_fog_segment_count = view->fog_segment_count;
    view->program_has_clip_planes = false;
    for (const struct view *other = tree->views; other < tree->views + tree->count; other++) {
        bool is_same_world = other->contents == view->contents;
        view->program_has_clip_planes |= is_same_world && other->clip_plane_count;
        if (view->fog_segment_count || (is_same_world && view->recursion_depth))
            view->program_fog_segment_count = MAX(view->program_fog_segment_count, other->fog_segment_count);
    }
}

void rf_view_tree_build(struct view_tree *tree, const struct snapshot *snapshot, const struct frame_options *options) {
    if (!tree->views)
        tree->views = rf_memory_alloc_zeroed(MAX_VIEWS, sizeof *tree->views);
    tree->options = *options;
    tree->snapshot = snapshot;
    tree->count = 0;
    tree->pixel_count = 0;
    LIST_RESIZE(tree->closed_portal_materials, snapshot->worlds.count);
    struct view camera = rf_view_make_root(snapshot, &tree->options);
    add_view(tree, &camera, camera.rect);
    for (int i = 0; i < tree->count; i++) { // breadth first, so that the nearest levels get the budget
        if (is_budget_exhausted(tree))
            tree->views[i].pending_screen_count = 0;
        rf_view_fit_depth_range(&tree->views[i]);
        rf_occlusion_init_view(&tree->views[i]);
        rf_gather_surfaces(&tree->views[i]);
        add_child_views(tree, &tree->views[i]);
    }
    for (int i = 0; i < tree->count; i++)
        unify_program_variants(tree, &tree->views[i]);
}

void rf_view_tree_finish(struct view_tree *tree) {
    for (int i = 0; tree->views && i < MAX_VIEWS; i++) {
        LIST_FOR_EACH (mesh, tree->views[i].billboard_meshes)
            rf_mesh_finish(mesh);
        LIST_FOR_EACH (mesh, tree->views[i].sorted_meshes)
            LIST_FREE(mesh->indices);
        LIST_FREE(tree->views[i].sorted_meshes);
        LIST_FREE(tree->views[i].billboard_meshes);
        LIST_FREE(tree->views[i].glass_layers);
        rf_mesh_pool_finish(&tree->views[i].refined_meshes);
        LIST_FREE(tree->views[i].surfaces);
    }
    free(tree->views);
    LIST_FREE(tree->closed_portal_materials);
    *tree = (struct view_tree){};
}
