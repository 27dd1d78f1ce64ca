#include "visibility/transparency_culling.h"

#include "visibility/flat_region.h"
#include "visibility/interpolator.h"

// A smaller surface would not repay the scan of its texture.
static constexpr size_t MIN_SURFACE_PIXELS = 10000;

// One primitive, and its texel coordinates as affine functions of an eye-relative position.
struct textured_plane {
    uint32_t draw_index, primitive_index; // draw 0 is the sky, so a zeroed plane matches no primitive
    const struct occupancy_grid *grid;    // nullptr if the primitive cannot be culled
    struct flat_primitive flat;
    vec2s at_point;
    vec3s gradients[2];
};

// Returns the map whose alpha multiplies all that the draw adds to the image, or nullptr.
static const struct texture *find_alpha_map(const struct visibility_buffer *buffer,
                                            const struct visibility_draw *draw) {
    if ((draw->role != ROLE_BLENDED && draw->role != ROLE_LAYER_BLENDED) || draw->draw->shading != SHADING_MATERIAL)
        return nullptr;
    const struct surface *surface = draw->draw->surface;
    const struct material *material = surface->item.material;
    const struct texture *texture = material->maps[rf_material_uses_color_alpha(material) ? MAP_COLOR : MAP_OPACITY];
    if (!texture || texture->alpha_source || texture->is_hdr || material->shader || material->uv_mappings ||
        surface->item.node->kind == NODE_SCREEN || !surface->item.mesh->faces.count)
        return nullptr;
    struct gl_rect pixels = rf_gl_rect_cover_bounds(surface->extent.bounds, rf_frame_get_rect(buffer->view->options));
    return rf_gl_rect_get_area(pixels) >= MIN_SURFACE_PIXELS ? texture : nullptr;
}

static void build_grid(struct occupancy_grid *grid, const struct texture *texture) {
    *grid = (struct occupancy_grid){
        .texture = texture,
        .revision = texture->revision,
        .cell_size = {(texture->width - 1) / OCCUPANCY_GRID_SIZE + 1, (texture->height - 1) / OCCUPANCY_GRID_SIZE + 1}};
    const uint8_t *alpha = texture->pixels + 3;
    for (int y = 0; y < texture->height; y++) {
        uint64_t cells = 0;
        for (int x = 0, cell = 0; x < texture->width; cell++)
            for (int end = MIN(x + grid->cell_size[0], texture->width); x < end; x++, alpha += 4)
                cells |= (uint64_t)(*alpha != 0) << cell;
        grid->rows[y / grid->cell_size[1]] |= cells;
    }
}

// The result is valid until the next call.
static const struct occupancy_grid *get_grid(struct occupancy_cache *cache, const struct texture *texture) {
    struct occupancy_grid *grid = nullptr;
    LIST_FOR_EACH (entry, cache->grids)
        grid = entry->texture == texture ? entry : grid;
    if (!grid || grid->revision != texture->revision)
        build_grid(grid = grid ? grid : LIST_ADD(cache->grids, (struct occupancy_grid){}), texture);
    return grid;
}

static struct textured_plane make_plane(struct occupancy_cache *cache, const struct visibility_buffer *buffer,
                                        const struct coverage *coverage) {
    struct textured_plane plane = {.draw_index = coverage->draw_index, .primitive_index = coverage->primitive_index};
    const struct visibility_draw *draw = &buffer->draws.items[coverage->draw_index];
    const struct item *item = &draw->draw->surface->item;
    const struct texture *texture = draw->alpha_map;
    if (!rf_flat_primitive_init(&plane.flat, item, glms_mat3_identity(), coverage))
        return plane;
    uint32_t corners[3];
    rf_primitive_get_corners(item->mesh, coverage->primitive_index, corners);
    struct uv_matrix uv_matrix = rf_uv_transform_get_matrix(item->material->uv_transform);
    vec3s edges[3];
    vec2s texels[3];
    for (int i = 0; i < 3; i++) {
        const struct vertex *vertex = &item->mesh->vertices.items[corners[i]];
        edges[i] = glms_vec3_sub(rf_mat4_transform_point(item->matrix, vertex->position), plane.flat.point);
        vec2s uv = glms_vec2_muladds(uv_matrix.columns[0], vertex->uv.x,
                                     glms_vec2_muladds(uv_matrix.columns[1], vertex->uv.y, uv_matrix.columns[2]));
        texels[i] = glms_vec2_mul(uv, VEC2((float)texture->width, (float)texture->height));
    }
    vec3s normal = glms_vec3_cross(edges[1], edges[2]);
    normal = glms_vec3_divs(normal, glms_vec3_norm2(normal));
    for (int axis = 0; axis < 2; axis++)
        plane.gradients[axis] = rf_vec3_add_scaled(
            glms_vec3_scale(glms_vec3_cross(edges[2], normal), texels[1].raw[axis] - texels[0].raw[axis]),
            glms_vec3_cross(normal, edges[1]), texels[2].raw[axis] - texels[0].raw[axis]);
    plane.at_point = texels[0];
    plane.grid = get_grid(cache, texture);
    return plane;
}

// For lookups from `low` to `high`, which may lie outside the texture, and which reach `margin` farther. All are in
// texels.
static bool is_region_transparent(const struct occupancy_grid *grid, vec2s low, vec2s high, float margin) {
    const struct texture *texture = grid->texture;
    int first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        float size = (float)(axis ? texture->height : texture->width);
        // A clamped lookup reads a mip texel at the edge, which reaches as far inward.
        float start = glm_min(low.raw[axis], size) - margin, end = glm_max(high.raw[axis], 0) + margin;
        if (!(start >= 0 && end < size) && !(texture->sampler.wrap[axis] == WRAP_CLAMP && start <= end))
            return false;
        first[axis] = (int)glm_clamp(start, 0, size - 1) / grid->cell_size[axis];
        last[axis] = (int)glm_clamp(end, 0, size - 1) / grid->cell_size[axis];
    }
    uint64_t cells = 0;
    for (int y = first[1]; y <= last[1]; y++)
        cells |= grid->rows[y];
    return !(cells >> first[0] << (OCCUPANCY_GRID_SIZE - 1 - (last[0] - first[0])));
}

static bool is_tile_transparent(const struct textured_plane *plane, const struct view *view,
                                const struct view_rays *rays, int tile_x, int tile_y) {
    struct surface_part part;
    vec3s corners[4];
    if (!plane->grid || !rf_flat_primitive_get_part(&plane->flat, view, rays, tile_x, tile_y, 1, corners, &part))
        return false;
    vec2s low = glms_vec2_fill(INFINITY), high = glms_vec2_fill(-INFINITY);
    for (int i = 0; i < 4; i++) {
        vec3s offset = glms_vec3_sub(corners[i], plane->flat.point);
        vec2s texel = glms_vec2_add(plane->at_point, VEC2(glms_vec3_dot(plane->gradients[0], offset),
                                                          glms_vec3_dot(plane->gradients[1], offset)));
        low = glms_vec2_minv(low, texel);
        high = glms_vec2_maxv(high, texel);
    }
    // A trilinear lookup reaches three times as far as a pixel's footprint, which is less than the tile's size.
    bool has_mipmaps = plane->grid->texture->sampler.mipmap_mode != MIPMAP_NONE;
    float margin = 1 + (has_mipmaps ? glm_max(high.x - low.x, high.y - low.y) : 0);
    return is_region_transparent(plane->grid, low, high, margin);
}

// Returns true if any draw has one.
static bool assign_alpha_maps(struct visibility_buffer *buffer) {
    bool has_alpha_map = false;
    LIST_FOR_EACH (draw, buffer->draws) {
        draw->alpha_map = draw->is_visible ? find_alpha_map(buffer, draw) : nullptr;
        has_alpha_map |= draw->alpha_map != nullptr;
    }
    return has_alpha_map;
}

void rf_transparency_culling_remove_coverages(struct occupancy_cache *cache, struct visibility_buffer *buffer) {
    if (buffer->view->options->aov != AOV_COLOR || !assign_alpha_maps(buffer))
        return;
    struct view_rays rays = rf_view_compute_rays(buffer->view);
    struct textured_plane plane = {};
    struct gl_rect bounds = buffer->forward_tiles.bounds;
    struct visibility_tile *tile = buffer->tiles.items;
    uint32_t kept_count = 0;
    for (int y = bounds.y0; y < bounds.y1; y++)
        for (int x = bounds.x0; x < bounds.x1; x++, tile++) {
            const struct coverage *coverage = buffer->coverages.items + tile->first_coverage;
            tile->first_coverage = kept_count;
            for (const struct coverage *end = coverage + tile->coverage_count; coverage < end; coverage++) {
                bool is_candidate = buffer->draws.items[coverage->draw_index].alpha_map;
                if (is_candidate &&
                    (plane.draw_index != coverage->draw_index || plane.primitive_index != coverage->primitive_index))
                    plane = make_plane(cache, buffer, coverage);
                if (!is_candidate || !is_tile_transparent(&plane, buffer->view, &rays, x, y))
                    buffer->coverages.items[kept_count++] = *coverage;
            }
            tile->coverage_count = kept_count - tile->first_coverage;
        }
    buffer->coverages.count = kept_count;
}
