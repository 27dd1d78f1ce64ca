#include "shadow/plan.h"

static constexpr int MAX_PROBED_PAGES = 16 * MAX_SHADOW_PAGES; // pages tested for casters, required or not
static constexpr int MAX_LOD_BIAS = 3;                         // each step halves the resolution, until the pages fit
static constexpr int MAX_TABLE_SIZE = 64;
static constexpr int MAX_SUBDIVISIONS = 72; // of one bounding box
// Meshes up to SMALL_MESH_INDICES are marked in short runs of triangles, and larger ones in long runs.
static constexpr int SMALL_MESH_INDICES = 3 * 64;
static constexpr int SHORT_RUN_INDICES = 6;
static constexpr int LONG_RUN_INDICES = 3 * 32;
// The distance of a shadow lookup from its surface point: the filter radius plus the normal offset.
static constexpr float SHARP_LOOKUP_RADIUS_TEXELS = 3;
static constexpr float SOFT_LOOKUP_RADIUS_TEXELS = 5;

// The state for marking the pages of one light over the surfaces of one view.
struct page_marker {
    struct shadow_plan *plan;
    const struct view *view;
    struct shadow_lookup *lookup;
    const struct surface *surface;
    vec4s cull_planes[4 + MAX_CLIP_PLANES + 1]; // points outside are invisible or unlit
    int cull_plane_count;
    bool marked;            // the current surface has marked a page
    bool overflowed;        // a limit was exceeded
    size_t last_page_index; // where the next page search starts
};

struct depth_range {
    double min, max;
};

// Narrows `range` to the depths at which the box of `caster` lies within a directional light's `page`.
static struct depth_range clip_range_to_page(const struct shadow_page *page, const struct shadow_caster *caster,
                                             struct depth_range range) {
    constexpr double min_cosine = 1e-6;
    double corners[2][2], error = 8 * FLT_EPSILON * (fabs(range.min) + fabs(range.max));
    rf_shadow_source_get_page_bounds(page->source, page->coordinates, corners[0], corners[1]);
    mat4s rows = glms_mat4_transpose(glms_mat4_inv(caster->matrix));
    for (int axis = 0; axis < 3; axis++) { // each pair of faces bounds the depth
        vec3s normal = glms_mat3_mulv(glms_mat3_transpose(page->source->basis), glms_vec3(rows.col[axis]));
        if (!(fabsf(normal.z) > min_cosine * glms_vec3_norm(normal)))
            continue;
        struct depth_range slab = {.min = INFINITY, .max = -INFINITY};
        for (int i = 0; i < 8; i++) {
            double face = (i & 4 ? caster->box.max : caster->box.min).raw[axis];
            double depth =
                (face - rows.col[axis].w - normal.x * corners[i & 1][0] - normal.y * corners[i >> 1 & 1][1]) / normal.z;
            slab = (struct depth_range){.min = fmin(slab.min, depth), .max = fmax(slab.max, depth)};
        }
        range =
            (struct depth_range){.min = fmax(range.min, slab.min - error), .max = fmin(range.max, slab.max + error)};
    }
    return range;
}

// The whole range of a huge caster, such as the ground, would leave no precision for the others.
static struct depth_range compute_depth_range(const struct shadow_plan *plan, const struct shadow_page *page) {
    constexpr double max_radius_pages = 64;
    constexpr double max_distance_ratio = 256;
    const struct light *light = page->source->light;
    double page_size = ldexp(page->source->base_page_size, page->coordinates.level), nearest_end = INFINITY;
    struct depth_range total = {.min = INFINITY, .max = -INFINITY};
    for (size_t i = page->first_caster; i < page->first_caster + page->caster_count; i++) {
        const struct shadow_caster *caster = plan->page_casters.items[i];
        struct bounding_sphere sphere = caster->bounding_sphere;
        double center_depth = light->directional ? glms_vec3_dot(sphere.center, light->position)
                                                 : glms_vec3_distance(sphere.center, light->position);
        struct depth_range range = {.min = center_depth - sphere.radius, .max = center_depth + sphere.radius};
        if (light->directional && sphere.radius > max_radius_pages * page_size)
            range = clip_range_to_page(page, caster, range);
        total = (struct depth_range){.min = fmin(total.min, fmin(range.min, range.max)),
                                     .max = fmax(total.max, fmax(range.min, range.max))};
        nearest_end = fmin(nearest_end, range.max);
    }
    total.max = light->directional ? total.max : fmin(total.max, max_distance_ratio * nearest_end);
    return total;
}

// For a directional light, the depth range is that of the page's casters plus a margin for their bias.
static void fit_depth_range(const struct shadow_plan *plan, struct shadow_page *page) {
    constexpr double margin_pages = 0.25;
    constexpr double near_plane_fraction = 1e-5;
    const struct shadow_source *source = page->source;
    const struct light *light = source->light;
    struct depth_range range = compute_depth_range(plan, page);
    double min_depth = range.min, max_depth = range.max;
    double margin = margin_pages * ldexp(source->base_page_size, page->coordinates.level) +
                    8 * FLT_EPSILON * (fabs(min_depth) + fabs(max_depth));
    // The scale and offset are quantized, so that small caster movements leave them unchanged.
    double step = ldexp(2, ilogb(light->directional ? max_depth - min_depth + 2 * margin : max_depth));
    page->depth_scale = light->directional ? 1 / (2 * step) : near_plane_fraction * step;
    page->depth_offset = light->directional ? -floor((min_depth - margin) / step) / 2 : 0;
}

static struct shadow_page *add_page(struct shadow_plan *plan, const struct shadow_source *source,
                                    struct page_coordinates coordinates) {
    struct shadow_page *page = LIST_ADD(
        plan->pages,
        (struct shadow_page){.source = source, .coordinates = coordinates, .first_caster = plan->page_casters.count});
    struct page_frustum frustum = rf_shadow_source_get_page_frustum(source, coordinates);
    bool is_lit = !source->light->portal;
    for (size_t i = 0; !is_lit && i < source->casters.count; i++)
        is_lit = source->casters.items[i].is_aperture &&
                 rf_shadow_caster_intersects_frustum(&source->casters.items[i], &frustum);
    for (size_t i = 0; is_lit && i < source->casters.count; i++)
        if (rf_shadow_caster_intersects_frustum(&source->casters.items[i], &frustum))
            LIST_PUSH(plan->page_casters, &source->casters.items[i]);
    page->caster_count = plan->page_casters.count - page->first_caster;
    if (page->caster_count)
        fit_depth_range(plan, page);
    return page;
}

static struct shadow_page *find_or_add_page(struct page_marker *marker, struct page_coordinates coordinates) {
    struct shadow_plan *plan = marker->plan;
    for (size_t tested_count = 0, index = marker->last_page_index; tested_count < plan->pages.count;
         tested_count++, index = (index ? index : plan->pages.count) - 1) {
        struct shadow_page *page = &plan->pages.items[index];
        if (page->coordinates.x == coordinates.x && page->coordinates.y == coordinates.y &&
            page->coordinates.level == coordinates.level && page->coordinates.face == coordinates.face &&
            page->source == marker->lookup->source) {
            marker->last_page_index = index;
            return page;
        }
    }
    marker->last_page_index = plan->pages.count;
    return add_page(plan, marker->lookup->source, coordinates);
}

static bool can_self_shadow(const struct item *item) {
    enum shape_kind kind = item->node->shape.kind;
    const struct aabb *box = &item->mesh->bounds;
    if (item->material->vertex_shader)
        return true;
    return glms_vec3_min(glms_vec3_sub(box->max, box->min)) > 0 &&
           (item->material->double_sided || kind == SHAPE_NONE || kind == SHAPE_TORUS || kind == SHAPE_MESH);
}

static void mark_page(struct page_marker *marker, struct page_coordinates coordinates) {
    struct shadow_plan *plan = marker->plan;
    struct shadow_page *page = find_or_add_page(marker, coordinates);
    const struct shadow_caster *first = page->caster_count ? plan->page_casters.items[page->first_caster] : nullptr;
    marker->overflowed |= plan->pages.count > MAX_PROBED_PAGES;
    if (!first || (page->caster_count == 1 && !first->is_aperture && first->item == marker->surface->source_item &&
                   !can_self_shadow(first->item)))
        return;
    marker->marked = true;
    plan->required_page_count += !page->required;
    page->required = true;
    marker->overflowed |= plan->required_page_count > MAX_SHADOW_PAGES;
    if (page->last_view != marker->view)
        LIST_PUSH(plan->page_refs, (size_t)(page - plan->pages.items));
    page->last_view = marker->view;
}

// `low` and `high` are in level-0 pages.
static void mark_rect(struct page_marker *marker, int face, int level, const double low[2], const double high[2]) {
    const double margin = 8.0 / SHADOW_PAGE_INNER_SIZE; // covers the normal offset of a lookup
    bool is_punctual = !marker->lookup->source->light->directional;
    double page_range[2][2], last_page = ceil(ldexp(2, -level)) - 1;
    for (int axis = 0; axis < 2; axis++) {
        page_range[0][axis] = fmax(floor(ldexp(low[axis], -level) - margin), is_punctual ? 0 : -INFINITY);
        page_range[1][axis] = fmin(floor(ldexp(high[axis], -level) + margin), is_punctual ? last_page : INFINITY);
        marker->overflowed |=
            !(page_range[1][axis] - page_range[0][axis] < MAX_PROBED_PAGES && fabs(page_range[0][axis]) < 0x1p60);
    }
    for (int64_t y = marker->overflowed ? 0 : (int64_t)page_range[0][1];
         !marker->overflowed && (double)y <= page_range[1][1]; y++)
        for (int64_t x = (int64_t)page_range[0][0]; !marker->overflowed && (double)x <= page_range[1][0]; x++)
            mark_page(marker, (struct page_coordinates){.face = face, .level = level, .x = x, .y = y});
}

// Must match shadow.glsl. `distance` is the depth from a punctual light, or 1 for a directional light.
static int select_level(const struct shadow_lookup *lookup, float depth, float distance) {
    const struct shadow_source *source = lookup->source;
    float texel_size =
        lookup->is_orthographic
            ? lookup->texel_slope / distance
            : lookup->texel_slope * depth / (source->light->directional ? 1 : glm_max(lookup->light_distance, depth));
    float soft_texel_size = source->light->shadow_softness * SHADOW_SOFT_TEXEL_SIZE / distance;
    int level = ilogbf(
        glm_max(glm_max(texel_size, soft_texel_size) * SHADOW_PAGE_INNER_SIZE / source->base_page_size, FLT_MIN));
    return source->light->directional ? level : MIN(level, SHADOW_PUNCTUAL_MAX_LEVEL);
}

// `center` is relative to the light, in the basis of `face`.
static void mark_face(struct page_marker *marker, int face, vec3s center, float radius, vec2s depth_range) {
    float near = center.z - radius, far = center.z + radius;
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        float left = center.raw[axis] - radius, right = center.raw[axis] + radius;
        if (far <= 0 || left > far || right < -far)
            return;
        low[axis] = 1 + (left >= 0 ? left / far : near > 0 ? left / near : -1);
        high[axis] = 1 + (right <= 0 ? right / far : near > 0 ? right / near : 1);
    }
    int last = select_level(marker->lookup, depth_range.y, glm_max(near, FLT_EPSILON * far));
    for (int level = select_level(marker->lookup, depth_range.x, far); level <= last; level++)
        mark_rect(marker, face, level, low, high);
}

static void mark_sphere(struct page_marker *marker, struct bounding_sphere sphere, vec2s depth_range) {
    const struct shadow_lookup *lookup = marker->lookup;
    const struct shadow_source *source = lookup->source;
    if (!source->light->directional) {
        vec3s offset = glms_vec3_add(sphere.center, glms_vec3_sub(marker->view->eye, source->light->position));
        for (int face = 0; face < SHADOW_FACE_COUNT; face++)
            mark_face(marker, face,
                      glms_mat3_mulv(glms_mat3_transpose(rf_shadow_source_get_basis(source, face)), offset),
                      sphere.radius, depth_range);
        return;
    }
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        float center = glms_vec3_dot(source->basis.col[axis], sphere.center);
        low[axis] = lookup->eye[axis] + (center - sphere.radius) / source->base_page_size;
        high[axis] = lookup->eye[axis] + (center + sphere.radius) / source->base_page_size;
    }
    for (int level = select_level(lookup, depth_range.x, 1), last = select_level(lookup, depth_range.y, 1);
         level <= last; level++)
        mark_rect(marker, 0, level, low, high);
}

// Returns false if no part of `sphere` is both visible and lit. Otherwise sets `depth_range`, and sets `is_small` if
// the sphere can be marked without subdivision.
static bool classify_sphere(const struct page_marker *marker, struct bounding_sphere sphere, vec2s *depth_range,
                            bool *is_small) {
    constexpr float max_radius_texels = 64;
    constexpr float depth_margin = 1.02F;
    const struct view *view = marker->view;
    const struct light *light = marker->lookup->source->light;
    float depth = rf_view_get_depth(view, sphere.center), radius = sphere.radius / view->scale;
    for (int i = 0; i < marker->cull_plane_count; i++)
        if (rf_plane_compute_distance(marker->cull_planes[i], sphere.center) < -sphere.radius)
            return false;
    *depth_range =
        VEC2(glm_max(depth - radius, view->near) / depth_margin, glm_min(depth + radius, view->far) * depth_margin);
    float texel_size = marker->lookup->texel_slope;
    if (!view->is_orthographic)
        texel_size = texel_size * depth_range->x * (light->directional ? 1 : view->scale);
    *is_small =
        sphere.radius < max_radius_texels * glm_max(texel_size, light->shadow_softness * SHADOW_SOFT_TEXEL_SIZE) &&
        (view->is_orthographic || 2 * radius < depth_range->x);
    return depth + radius >= view->near && depth_range->x <= depth_range->y &&
           rf_light_intersects_sphere(
               light, (struct bounding_sphere){
                          .center = glms_vec3_add(sphere.center, glms_vec3_sub(view->eye, light->position)),
                          .radius = sphere.radius});
}

// Bisects `box`, which is in mesh space, until each part is small on the screen.
static void mark_box(struct page_marker *marker, struct aabb box, int remaining_subdivisions) {
    const struct item *item = &marker->surface->item;
    struct bounding_sphere sphere = rf_aabb_compute_world_sphere(box, item->matrix);
    vec2s depth_range;
    bool is_small = false;
    sphere.radius += marker->surface->rounding_error;
    if (marker->overflowed || !classify_sphere(marker, sphere, &depth_range, &is_small))
        return;
    if (is_small || !remaining_subdivisions || sphere.radius < 4 * marker->surface->rounding_error) {
        mark_sphere(marker, sphere, depth_range);
        return;
    }
    vec3s lengths = glms_vec3_mul(glms_vec3_sub(box.max, box.min), glms_decompose_scalev(item->matrix));
    int axis = lengths.x >= glm_max(lengths.y, lengths.z) ? 0 : lengths.y >= lengths.z ? 1 : 2;
    struct aabb other = box;
    box.max.raw[axis] = other.min.raw[axis] = (box.min.raw[axis] + box.max.raw[axis]) / 2;
    mark_box(marker, box, remaining_subdivisions - 1);
    mark_box(marker, other, remaining_subdivisions - 1);
}

// A mesh that is large on the screen is marked in runs of triangles, which skips the empty space inside a room or above
// a terrain.
static void mark_surface(struct page_marker *marker) {
    const struct item *item = &marker->surface->item;
    const struct mesh *mesh = item->mesh;
    struct aabb bounds = rf_item_compute_bounds(item);
    vec3s displacement = glms_vec3_sub(bounds.max, mesh->bounds.max);
    vec2s depth_range;
    bool is_small = false;
    if (!classify_sphere(marker, rf_aabb_compute_world_sphere(bounds, item->matrix), &depth_range, &is_small))
        return;
    if (is_small || glms_vec3_min(glms_vec3_sub(mesh->bounds.max, mesh->bounds.min)) == 0) {
        mark_box(marker, bounds, MAX_SUBDIVISIONS);
        return;
    }
    size_t run_length = mesh->indices.count <= SMALL_MESH_INDICES ? SHORT_RUN_INDICES : LONG_RUN_INDICES;
    for (size_t first = 0; first < mesh->indices.count; first += run_length) {
        struct aabb box = AABB_EMPTY;
        for (size_t i = first; i < MIN(first + run_length, mesh->indices.count); i++)
            rf_aabb_add_point(&box, mesh->vertices.items[mesh->indices.items[i]].position);
        mark_box(
            marker,
            (struct aabb){.min = glms_vec3_sub(box.min, displacement), .max = glms_vec3_add(box.max, displacement)},
            MAX_SUBDIVISIONS);
    }
}

static void compute_cull_planes(struct page_marker *marker) {
    constexpr float margin = 2; // in pixels
    const struct view *view = marker->view;
    const struct light *light = marker->lookup->source->light;
    const int edges[] = {view->rect.x0, view->rect.y0, view->rect.x1, view->rect.y1};
    mat4s rows = glms_mat4_transpose(view->view_projection);
    for (int i = 0; i < 4; i++) {
        float outward = i < 2 ? -1 : 1, size = (float)(i % 2 ? view->options->height : view->options->width);
        float edge = 2 * ((float)edges[i] + outward * margin) / size - 1;
        vec4s plane = glms_vec4_sub(glms_vec4_scale(rows.col[3], edge), rows.col[i % 2]);
        vec3s inward = glms_vec3(plane);
        marker->cull_planes[marker->cull_plane_count++] = glms_vec4(
            rf_vec3_normalize_safe(glms_vec3_scale(inward, outward)), outward * plane.w / glms_vec3_norm(inward));
    }
    for (int i = 0; i < view->clip_plane_count; i++)
        marker->cull_planes[marker->cull_plane_count++] = view->clip_planes[i];
    if (light->portal)
        marker->cull_planes[marker->cull_plane_count++] =
            glms_vec4(glms_vec3(light->portal_plane), rf_plane_compute_distance(light->portal_plane, view->eye));
}

static bool receives_shadow(const struct surface *surface, const struct light *light) {
    return rf_material_is_lit(surface->item.material) && !surface->is_passthrough &&
           (surface->item.node->effective_receives_shadow || light->portal);
}

static struct shadow_lookup make_lookup(const struct view *view, const struct shadow_source *source,
                                        float texel_scale) {
    constexpr float texel_pixels = 2;
    // The frame height is clamped to this range.
    constexpr float min_height = 540;
    constexpr float max_height = 1080;
    const struct light *light = source->light;
    float height = (float)view->options->height;
    float slope = texel_scale * texel_pixels * 2 / (view->projection.m11 * glm_clamp(height, min_height, max_height));
    struct shadow_lookup lookup = {.source = source,
                                   .texel_slope =
                                       slope * (light->directional || view->is_orthographic ? view->scale : 2),
                                   .is_orthographic = view->is_orthographic,
                                   .light_distance = glms_vec3_distance(light->position, view->eye) / view->scale};
    for (int axis = 0; light->directional && axis < 3; axis++)
        for (int i = 0; i < 3; i++)
            lookup.eye[axis] +=
                (double)source->basis.raw[axis][i] * view->eye.raw[i] / (axis < 2 ? source->base_page_size : 1);
    return lookup;
}

// Sets the level range and table size of `lookup`. Returns false if the size exceeds MAX_TABLE_SIZE.
static bool compute_table_size(const struct shadow_plan *plan, struct shadow_lookup *lookup) {
    const size_t *page_indices = plan->page_refs.items + lookup->first_page_ref;
    int last_level = INT32_MIN;
    int64_t span = 0;
    lookup->first_level = lookup->page_ref_count ? INT32_MAX : 0;
    for (size_t i = 0; i < lookup->page_ref_count; i++) {
        struct page_coordinates page = plan->pages.items[page_indices[i]].coordinates;
        lookup->first_level = MIN(lookup->first_level, page.level);
        last_level = MAX(last_level, page.level);
        for (size_t j = 0; j < i; j++) {
            struct page_coordinates other = plan->pages.items[page_indices[j]].coordinates;
            if (page.level == other.level && page.face == other.face)
                span = MAX(span, MAX(llabs(page.x - other.x), llabs(page.y - other.y)));
        }
    }
    lookup->level_count = lookup->page_ref_count ? last_level - lookup->first_level + 1 : 0;
    for (lookup->table_size = 1; lookup->table_size <= MIN(span, MAX_TABLE_SIZE);)
        lookup->table_size *= 2;
    return lookup->table_size <= MAX_TABLE_SIZE;
}

static bool mark_view(struct shadow_plan *plan, const struct view_tree *tree, struct view *view, float texel_scale) {
    const struct world_snapshot *contents = view->contents;
    struct shadow_source *source = &plan->sources.items[contents->world->index * MAX_SHADOW_LIGHTS];
    struct shadow_lookup *lookup = &plan->lookups.items[(view - tree->views) * MAX_SHADOW_LIGHTS];
    view->shadow_lookups = lookup;
    LIST_FOR_EACH (surface, view->surfaces)
        surface->shadowed_lights = 0;
    LIGHT_MASK_EACH (index, contents->lights.shadow_mask) {
        if (!source->light)
            rf_shadow_source_init(source, tree->snapshot, contents, &contents->lights.items[index]);
        *lookup = make_lookup(view, source, texel_scale);
        lookup->first_page_ref = plan->page_refs.count;
        struct page_marker marker = {.plan = plan, .view = view, .lookup = lookup};
        compute_cull_planes(&marker);
        LIST_FOR_EACH (surface, view->surfaces) {
            marker.surface = surface;
            marker.marked = false;
            if (receives_shadow(surface, source->light) && !rf_gl_rect_is_empty(rf_surface_get_rect(view, surface)))
                mark_surface(&marker);
            surface->shadowed_lights |= (light_mask)marker.marked << index;
        }
        lookup->page_ref_count = plan->page_refs.count - lookup->first_page_ref;
        if (marker.overflowed || !compute_table_size(plan, lookup))
            return false;
        source++;
        lookup++;
    }
    return true;
}

static bool has_shadow_lights(const struct view_tree *tree) {
    for (int i = 0; i < tree->count; i++)
        if (tree->views[i].contents->lights.shadow_mask)
            return true;
    return false;
}

// Marks the pages of all views with texels 2^lod_bias times as large. Returns false if the pages do not fit.
static bool mark_all_views(struct shadow_plan *plan, struct view_tree *tree, int lod_bias) {
    plan->required_page_count = plan->pages.count = plan->page_casters.count = 0;
    plan->page_refs.count = plan->lookups.count = 0;
    while (plan->lookups.count < (size_t)tree->count * MAX_SHADOW_LIGHTS)
        LIST_PUSH(plan->lookups, (struct shadow_lookup){});
    for (int i = 0; i < tree->count; i++)
        if (!mark_view(plan, tree, &tree->views[i], ldexpf(1, lod_bias)))
            return false;
    return true;
}

bool rf_shadow_plan_build(struct shadow_plan *plan, struct view_tree *tree, struct rf_error *error) {
    plan->required_page_count = plan->pages.count = plan->lookups.count = 0;
    if (!has_shadow_lights(tree) || !rf_aov_has_color(tree->options.aov))
        return true;
    while (plan->sources.count < tree->snapshot->worlds.count * MAX_SHADOW_LIGHTS)
        LIST_PUSH(plan->sources, (struct shadow_source){});
    LIST_FOR_EACH (source, plan->sources)
        source->light = nullptr;
    for (int lod_bias = 0; lod_bias <= MAX_LOD_BIAS; lod_bias++)
        if (mark_all_views(plan, tree, lod_bias))
            return true;
    return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                "at %g s, the shadow maps exceed their limit of %zu MB even at 1/%d resolution; enable shadows on "
                "fewer lights, or increase their softness",
                tree->snapshot->time, MAX_SHADOW_PAGES * sizeof(float) * SHADOW_PAGE_SIZE * SHADOW_PAGE_SIZE >> 20,
                1 << MAX_LOD_BIAS);
}

void rf_shadow_plan_finish(struct shadow_plan *plan) {
    LIST_FOR_EACH (source, plan->sources)
        LIST_FREE(source->casters);
    LIST_FREE(plan->sources);
    LIST_FREE(plan->lookups);
    LIST_FREE(plan->pages);
    LIST_FREE(plan->page_casters);
    LIST_FREE(plan->page_refs);
}

bool rf_shadow_may_affect_part(const struct view *view, const struct surface *surface,
                               const struct surface_part *part) {
    struct bounding_sphere sphere = part->bounding_sphere;
    float depth = rf_view_get_depth(view, sphere.center) + sphere.radius / view->scale;
    vec3s center = glms_vec3_add(sphere.center, view->eye);
    float tolerance = 2 * surface->rounding_error + 4 * FLT_EPSILON * glms_vec3_max(glms_vec3_abs(center));
    struct shadow_receiver receiver = {.plane =
                                           glms_vec4(part->normal, -glms_vec3_dot(part->normal, center) - tolerance),
                                       .bounding_sphere = {.center = center, .radius = sphere.radius},
                                       .corners = part->corners,
                                       .corner_count = part->corner_count,
                                       .origin = view->eye};
    LIGHT_MASK_EACH (index, surface->shadowed_lights) {
        const struct shadow_lookup *lookup = rf_shadow_get_lookup(view, index);
        const struct light *light = lookup->source->light;
        float texel_size = lookup->texel_slope * rf_view_get_clip_w(view, depth);
        if (!light->directional && !view->is_orthographic)
            texel_size *=
                (glms_vec3_distance(center, light->position) + sphere.radius) / glm_max(lookup->light_distance, depth);
        receiver.margin =
            tolerance + (light->shadow_softness > 0 ? SOFT_LOOKUP_RADIUS_TEXELS : SHARP_LOOKUP_RADIUS_TEXELS) *
                            glm_max(texel_size, light->shadow_softness * SHADOW_SOFT_TEXEL_SIZE);
        if (rf_shadow_source_may_affect_receiver(lookup->source, &receiver))
            return true;
    }
    return false;
}
