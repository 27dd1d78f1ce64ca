#include "pass/shadow_passes.h"

#include "view/gather.h"
#include "view/mesh_refinement.h"

static uint64_t hash_page(const struct shadow_page *page) {
    const struct shadow_source *source = page->source;
    const struct light *light = source->light;
    const double values[] = {light->position.x,
                             light->position.y,
                             light->position.z,
                             light->directional,
                             source->base_page_size,
                             page->depth_scale,
                             page->depth_offset,
                             light->shadow_softness > 0,
                             (double)source->contents->world->index,
                             (double)(uintptr_t)light->portal,
                             light->portal_plane.x,
                             light->portal_plane.y,
                             light->portal_plane.z,
                             light->portal_plane.w};
    return 1 | rf_hash_compute_u64(
                   &page->coordinates, sizeof page->coordinates,
                   rf_hash_compute_u64(values, sizeof values,
                                       rf_hash_compute_u64(&source->link_transform, sizeof source->link_transform, 0)));
}

// The camera is at a punctual light, or at the center of a directional light's page.
static void set_page_camera(struct view *view, const struct shadow_page *page) {
    const struct light *light = page->source->light;
    mat3s basis = rf_shadow_source_get_basis(page->source, page->coordinates.face);
    double min_corner[2], max_corner[2];
    rf_shadow_source_get_page_bounds(page->source, page->coordinates, min_corner, max_corner);
    const double center[] = {(min_corner[0] + max_corner[0]) / 2, (min_corner[1] + max_corner[1]) / 2,
                             (0.5 - page->depth_offset) / page->depth_scale};
    const double scales[] = {2 / (max_corner[0] - min_corner[0]), 2 / (max_corner[1] - min_corner[1]),
                             page->depth_scale};
    view->eye = light->directional ? glms_mat3_mulv(basis, VEC3((float)center[0], (float)center[1], (float)center[2]))
                                   : light->position;
    mat4s rows = {.col[2] = VEC4(0, 0, 0, (float)page->depth_scale),
                  .col[3] = light->directional ? VEC4(0, 0, 0, 1) : glms_vec4(basis.col[2], 0)};
    for (int axis = 0; axis < 2 + light->directional; axis++) {
        double eye = 0;
        for (int i = 0; i < 3; i++)
            eye += (double)basis.raw[axis][i] * view->eye.raw[i];
        vec3s direction = light->directional ? basis.col[axis]
                                             : rf_vec3_add_scaled(basis.col[axis], basis.col[2], (float)-center[axis]);
        rows.col[axis] =
            glms_vec4(glms_vec3_scale(direction, (float)scales[axis]),
                      light->directional ? (float)((eye - center[axis]) * scales[axis] + (axis == 2) * 0.5) : 0);
    }
    view->view_projection = glms_mat4_transpose(rows);
    view->pose = glms_translate_make(view->eye);
    for (int axis = 0; axis < 3; axis++) // mirrored if the basis is, to preserve winding
        view->pose.col[axis] =
            glms_vec4(glms_vec3_scale(basis.col[axis], axis == 2 && !light->directional ? -1 : 1), 0);
}

static struct view *init_page_view(struct shadow_passes *shadows, const struct shadow_page *page, bool behind_portal) {
    const struct shadow_source *source = page->source;
    const struct light *light = source->light;
    struct view *view = &shadows->views[2 * page->layer_index + behind_portal], previous = *view;
    *view = (struct view){.options = &shadows->options,
                          .contents = source->contents,
                          .scale = 1,
                          .projection = glms_mat4_identity(),
                          .clip_plane_count = light->portal != nullptr};
    view->surfaces = previous.surfaces;
    view->surfaces.count = 0;
    view->refined_meshes.meshes = previous.refined_meshes.meshes;
    set_page_camera(view, page);
    view->clip_planes[0] =
        glms_vec4(glms_vec3(light->portal_plane), rf_plane_compute_distance(light->portal_plane, view->eye));
    if (!behind_portal)
        return view;
    mat4s inverse_link = glms_mat4_inv(source->link_transform);
    view->pose = glms_mat4_mul(source->link_transform, view->pose);
    vec3s eye = rf_mat4_get_translation(view->pose);
    inverse_link.col[3] = glms_vec4(glms_vec3_sub(rf_mat4_transform_point(inverse_link, eye), view->eye), 1);
    view->eye = eye;
    view->view_projection = glms_mat4_mul(view->view_projection, inverse_link);
    view->clip_planes[0] = glms_vec4_negate(glms_mat4_mulv(glms_mat4_transpose(inverse_link), view->clip_planes[0]));
    return view;
}

// In meters for a directional light, and otherwise as a fraction of the distance.
static float get_texel_size(const struct shadow_page *page) {
    return ldexpf(page->source->base_page_size, page->coordinates.level) / SHADOW_PAGE_INNER_SIZE;
}

// A face toward the light is pushed away from it, so that it cannot shadow an adjoining lit face. The bias is its depth
// slope over the filter's width, plus a fraction of a texel's size.
static struct shadow_bias compute_depth_bias(const struct shadow_page *page) {
    const struct shadow_source *source = page->source;
    float texel_size = get_texel_size(page);
    struct shadow_bias bias = {.filter_width =
                                   2 * (source->light->shadow_softness > 0 ? SHADOW_SOFT_RADIUS_TEXELS : 1)};
    if (source->light->directional)
        bias.constant_texel_size = texel_size * (float)page->depth_scale;
    else
        bias.relative_texel_size = texel_size;
    return bias;
}

// The full bias could push a wall's lit face through the wall, which would then leak light like one without
// thickness. A caster that is thinner than a texel leaks anyway.
struct shadow_bias rf_shadow_get_caster_bias(const struct pass *pass, const struct draw *draw) {
    constexpr float max_bias_fraction = 1.0F / 3; // of the thickness
    struct shadow_bias bias = pass->shadow_bias;
    const struct item *item = &draw->surface->item;
    mat4s rows = glms_mat4_transpose(pass->view->view_projection);
    float clip_w = fabsf(rf_plane_compute_distance(rows.col[3], draw->surface->bounding_sphere.center));
    float texel_size = 2 * clip_w / (glms_vec3_norm(glms_vec3(rows.col[0])) * SHADOW_PAGE_SIZE);
    vec3s size = glms_vec3_mul(glms_vec3_sub(item->mesh->bounds.max, item->mesh->bounds.min),
                               glms_decompose_scalev(item->matrix));
    float thickness_texels = glms_vec3_min(size) / texel_size;
    if (thickness_texels >= 1)
        bias.filter_width = glm_clamp(max_bias_fraction * thickness_texels, 1, bias.filter_width);
    return bias;
}

static struct position_tolerance get_position_tolerance(const struct shadow_page *page) {
    constexpr float max_error_texels = 0.1F;
    float error = max_error_texels * get_texel_size(page);
    return page->source->light->directional ? (struct position_tolerance){.meters = error}
                                            : (struct position_tolerance){.slope = error};
}

// Returns the cells of the page that `caster` may overlap.
static struct gl_rect compute_caster_cells(const struct view *view, const struct shadow_caster *caster) {
    constexpr float margin = 0.05F; // in cells
    const struct gl_rect all_cells = {.x0 = 0, .y0 = 0, .x1 = SHADOW_CELLS_PER_AXIS, .y1 = SHADOW_CELLS_PER_AXIS};
    struct bounding_sphere sphere = {.center = glms_vec3_sub(caster->bounding_sphere.center, view->eye),
                                     .radius = caster->bounding_sphere.radius};
    sphere.radius += 8 * FLT_EPSILON * glms_vec3_max(glms_vec3_abs(caster->bounding_sphere.center));
    mat4s rows = glms_mat4_transpose(view->view_projection);
    vec4s center = glms_mat4_mulv(view->view_projection, glms_vec4(sphere.center, 1)), bounds;
    float near = center.w - sphere.radius * glms_vec3_norm(glms_vec3(rows.col[3])), far = 2 * center.w - near;
    if (!(near > 0) || caster->item->material->vertex_shader) // a vertex shader may exceed its declared displacement
        return all_cells;
    for (int i = 0; i < 4; i++) {
        float outward = i < 2 ? -1 : 1,
              edge = outward * center.raw[i % 2] + sphere.radius * glms_vec3_norm(glms_vec3(rows.col[i % 2]));
        bounds.raw[i] = (outward * edge / (edge > 0 ? near : far) + 1) * SHADOW_CELLS_PER_AXIS / 2 + outward * margin;
    }
    return rf_gl_rect_cover_bounds(bounds, all_cells);
}

// Updates the layer's hashes, and returns the cells that must be redrawn.
static struct gl_rect update_dirty_cells(struct shadow_passes *shadows, const struct shadow_plan *plan,
                                         const struct shadow_page *page) {
    struct shadow_layer *layer = &shadows->layers.items[page->layer_index],
                        updated = {.page_hash = hash_page(page), .last_used_frame = shadows->frame_index};
    const struct view *view = init_page_view(shadows, page, false);
    LIST_RESIZE(shadows->caster_cells, page->caster_count);
    for (size_t i = 0; i < page->caster_count; i++) {
        const struct shadow_caster *caster = plan->page_casters.items[page->first_caster + i];
        struct gl_rect cells = shadows->caster_cells.items[i] = compute_caster_cells(view, caster);
        for (int y = cells.y0; y < cells.y1; y++)
            for (int x = cells.x0; x < cells.x1; x++)
                updated.cell_hashes[y][x] += caster->hash;
    }
    struct gl_rect dirty_cells = {};
    for (int y = 0; y < SHADOW_CELLS_PER_AXIS; y++)
        for (int x = 0; x < SHADOW_CELLS_PER_AXIS; x++)
            if (layer->page_hash != updated.page_hash || layer->cell_hashes[y][x] != updated.cell_hashes[y][x] ||
                shadows->list.tree->options.disable_optimizer)
                dirty_cells =
                    rf_gl_rect_union(dirty_cells, (struct gl_rect){.x0 = x, .y0 = y, .x1 = x + 1, .y1 = y + 1});
    *layer = updated;
    return dirty_cells;
}

// Returns true for a hollow solid, such as a room, that is seen from inside and lit from outside. A two-sided
// portal needs no bias either, and with one it would leak light onto an object that passes through it.
static bool is_shell(const struct shadow_caster *caster, const struct light *light) {
    const struct item *item = caster->item;
    enum shape_kind kind = item->node->shape.kind;
    if (item->node->kind == NODE_PORTAL)
        return item->material->double_sided;
    return item->material->double_sided && (kind == SHAPE_BOX || kind == SHAPE_SPHERE || kind == SHAPE_CYLINDER) &&
           (light->directional || !rf_shadow_caster_contains_point(caster, light->position));
}

// A page of a light that passes through a portal is cleared to "blocked", and the aperture is drawn first to open it.
static void add_page_passes(struct shadow_passes *shadows, const struct shadow_plan *plan,
                            const struct shadow_page *page) {
    struct pass_list *list = &shadows->list;
    const struct shadow_caster *const *casters = plan->page_casters.items + page->first_caster;
    bool has_portal = page->source->light->portal;
    const int cell_size = SHADOW_PAGE_SIZE / SHADOW_CELLS_PER_AXIS;
    struct gl_rect cells = update_dirty_cells(shadows, plan, page);
    if (rf_gl_rect_is_empty(cells))
        return;
    LIST_PUSH(list->targets, (struct target){.format = FORMAT_SHADOW,
                                             .width = SHADOW_PAGE_SIZE,
                                             .height = SHADOW_PAGE_SIZE,
                                             .sample_count = 1,
                                             .rect = {.x0 = cell_size * cells.x0,
                                                      .y0 = cell_size * cells.y0,
                                                      .x1 = cell_size * cells.x1,
                                                      .y1 = cell_size * cells.y1},
                                             .layer_index = page->layer_index});
    for (int behind_portal = 0; behind_portal <= has_portal; behind_portal++) {
        struct view *view = init_page_view(shadows, page, behind_portal);
        rf_pass_list_begin_pass(list, view, 0, (target_id)list->targets.count - 1);
        struct pass *pass = &list->passes.items[list->passes.count - 1];
        pass->clears_depth = !behind_portal;
        pass->depth_clear_value = has_portal;
        pass->shadow_bias = compute_depth_bias(page);
        LIST_RESERVE(view->surfaces, page->caster_count);
        for (int is_aperture = has_portal; is_aperture >= 0; is_aperture--)
            for (size_t i = 0; i < page->caster_count; i++) {
                if (casters[i]->behind_portal != behind_portal || casters[i]->is_aperture != is_aperture ||
                    rf_gl_rect_is_empty(rf_gl_rect_intersect(cells, shadows->caster_cells.items[i])))
                    continue;
                struct surface *surface =
                    LIST_ADD(view->surfaces, (struct surface){.item = *casters[i]->item,
                                                              .source_item = casters[i]->item,
                                                              .clipped = has_portal && !is_aperture});
                rf_gather_transform_surface(view, surface);
                rf_mesh_refinement_apply(&view->refined_meshes, surface, get_position_tolerance(page));
                surface->is_shell = is_shell(casters[i], page->source->light);
                rf_pass_list_add_draw(&shadows->list, (struct draw){.depth_blend = is_aperture ? DEPTH_BLEND_DEPTH_ONLY
                                                                                               : DEPTH_BLEND_OPAQUE,
                                                                    .shading = SHADING_MATERIAL,
                                                                    .surface = surface});
            }
    }
}

// Returns the layer that caches `page` and is not yet used in this frame, or -1.
static int find_cached_layer(const struct shadow_passes *shadows, const struct shadow_page *page) {
    uint64_t hash = hash_page(page);
    LIST_FOR_EACH (layer, shadows->layers)
        if (layer->page_hash == hash && layer->last_used_frame != shadows->frame_index)
            return (int)(layer - shadows->layers.items);
    return -1;
}

static int find_oldest_layer(const struct shadow_passes *shadows) {
    int oldest = 0;
    for (int i = 1; i < (int)shadows->layers.count; i++)
        if (shadows->layers.items[i].last_used_frame < shadows->layers.items[oldest].last_used_frame)
            oldest = i;
    return oldest;
}

// Cached pages keep their layers, and the others evict by LRU. Adds the passes of each required page.
static void assign_layers(struct shadow_passes *shadows, struct shadow_plan *plan) {
    LIST_FOR_EACH (page, plan->pages) {
        page->layer_index = page->required ? find_cached_layer(shadows, page) : -1;
        if (page->layer_index >= 0)
            shadows->layers.items[page->layer_index].last_used_frame = shadows->frame_index;
    }
    LIST_FOR_EACH (page, plan->pages) {
        if (!page->required)
            continue;
        if (page->layer_index < 0)
            page->layer_index = find_oldest_layer(shadows);
        add_page_passes(shadows, plan, page);
    }
}

static void add_page_table_entries(struct shadow_passes *shadows, const struct shadow_plan *plan,
                                   struct shadow_lookup *lookup) {
    size_t face_count = lookup->source->light->directional ? 1 : SHADOW_FACE_COUNT,
           table_size = (size_t)lookup->table_size;
    lookup->first_entry = shadows->page_table.count;
    for (size_t i = 0; i < face_count * (size_t)lookup->level_count * table_size * table_size; i++)
        LIST_PUSH(shadows->page_table, VEC4(0, -1, 0, 0));
    for (size_t i = 0; i < lookup->page_ref_count; i++) {
        const struct shadow_page *page = &plan->pages.items[plan->page_refs.items[lookup->first_page_ref + i]];
        struct page_coordinates coordinates = page->coordinates;
        size_t x = (size_t)(coordinates.x - (int64_t)floorf(ldexpf((float)lookup->eye[0], -coordinates.level)));
        size_t y = (size_t)(coordinates.y - (int64_t)floorf(ldexpf((float)lookup->eye[1], -coordinates.level)));
        size_t grid = (size_t)(coordinates.level - lookup->first_level) * face_count + (size_t)coordinates.face;
        shadows->page_table
            .items[lookup->first_entry + (grid * table_size + y % table_size) * table_size + x % table_size] =
            VEC4((float)page->layer_index, (float)(x % SHADOW_KEY_RANGE + y % SHADOW_KEY_RANGE * SHADOW_KEY_RANGE),
                 (float)page->depth_scale, (float)(page->depth_offset + page->depth_scale * lookup->eye[2]));
    }
}

void rf_shadow_passes_build(struct shadow_passes *shadows, struct shadow_plan *plan, const struct view_tree *tree) {
    rf_pass_list_reset(&shadows->list, tree);
    shadows->page_table.count = 0;

    if (!shadows->views)
        shadows->views = rf_memory_alloc_zeroed(MAX_SHADOW_PAGES, 2 * sizeof *shadows->views);
    shadows->options = (struct frame_options){.width = SHADOW_PAGE_SIZE, .height = SHADOW_PAGE_SIZE, .aov = AOV_DEPTH};
    shadows->frame_index++;
    size_t spare_layer_count = shadows->layers.count ? plan->required_page_count / 4 + 2 : 0; // none for a single frame
    if (plan->required_page_count > shadows->layers.count)
        for (shadows->layers.count = 0;
             shadows->layers.count < MIN(plan->required_page_count + spare_layer_count, MAX_SHADOW_PAGES);)
            LIST_PUSH(shadows->layers, (struct shadow_layer){});
    assign_layers(shadows, plan);
    LIST_FOR_EACH (lookup, plan->lookups)
        if (lookup->page_ref_count)
            add_page_table_entries(shadows, plan, lookup);
    while (shadows->page_table.count % SHADOW_TABLE_WIDTH)
        LIST_PUSH(shadows->page_table, VEC4(0, -1, 0, 0));
}

void rf_shadow_passes_finish(struct shadow_passes *shadows) {
    for (int i = 0; shadows->views && i < 2 * MAX_SHADOW_PAGES; i++) {
        LIST_FREE(shadows->views[i].surfaces);
        rf_mesh_pool_finish(&shadows->views[i].refined_meshes);
    }
    free(shadows->views);
    rf_pass_list_finish(&shadows->list);
    LIST_FREE(shadows->layers);
    LIST_FREE(shadows->page_table);
    LIST_FREE(shadows->caster_cells);
}
