#include "visibility/rasterizer.h"

#include <string.h>

#include "view/gather.h"
#include "visibility/coverage_merge.h"
#include "visibility/rounding.h"
#include "visibility/simd.h"

static_assert(CULLING_MARGIN_PIXELS >= TILE_SIZE, "a surface that was culled could touch a required tile");

// Images are rasterized in bands, which bounds the memory for depths. The clusters of a dense mesh are set up again for
// each band that they overlap, so an image that holds one gets larger bands.
static constexpr int BAND_TILES = 2048;
static constexpr int DENSE_BAND_TILES = 16384;
// Sample positions are multiples of 1/8 pixel, so edge functions can drop this many bits and fit in 32.
static constexpr int SAMPLE_GRID_BITS = SUBPIXEL_BITS - 3;
static constexpr int GRID_STEPS_PER_PIXEL = 8;

// By sample position, then by row.
struct tile_depths {
    float8 rows[MSAA_SAMPLE_COUNT][TILE_SIZE];
};

struct raster_tile {
    uint32_t last_candidate; // each links to the one before it; 0 is the sky, and ends the list
    uint32_t depths_index;   // 0 while one opaque primitive covers the tile, whose plane then gives the depths
    uint32_t base_candidate; // that primitive
    float min_depth;         // a lower bound
    int layer_count;
    bool is_min_depth_stale;
    bool is_active; // required, and not left to the forward path
    bool has_display_layer, has_masked_draw;
};

struct raster_context {
    struct triangle_sink sink;
    struct rasterizer *rasterizer;
    struct visibility_buffer *buffer;
    struct gl_rect band; // in tiles
    uint32_t draw_index;
    struct visibility_draw draw;
    float sample_x[MSAA_SAMPLE_COUNT], sample_y[MSAA_SAMPLE_COUNT]; // in pixels
};

// A triangle's edge functions from a tile's corner, in grid steps.
struct tile_edges {
    int32_t at_corner[3], dx[3], dy[3];
    int8 sample_offsets[MSAA_SAMPLE_COUNT][3]; // of each edge, for the pixels of a row
    float8 depth_offsets[MSAA_SAMPLE_COUNT];
    int first_row, end_row;
    bool covers_tile;
};

static struct raster_tile *get_tile(const struct raster_context *context, int x, int y) {
    return &context->rasterizer->tiles.items[rf_tile_get_index(context->band, x, y)];
}

static void mark_forward(struct raster_context *context, int x, int y) {
    struct raster_tile *tile = get_tile(context, x, y);
    *rf_tile_mask_get_flag(&context->buffer->forward_tiles, x, y) |= tile->is_active;
    tile->is_active = false;
}

// Within this distance a driver's rounding may decide the depth test.
SIMD_INLINE float get_depth_tolerance(const struct coverage *coverage) {
    constexpr float relative_error = 1e-6F;
    constexpr float error_pixels = 1e-3F;
    return relative_error * fabsf(coverage->depth) +
           error_pixels * (fabsf(coverage->depth_dx) + fabsf(coverage->depth_dy));
}

struct depth_range {
    float min, max;
};

// Returns the range of a - b over a tile.
SIMD_INLINE struct depth_range compute_depth_difference(const struct coverage *a, const struct coverage *b) {
    float dx = (a->depth_dx - b->depth_dx) * TILE_SIZE, dy = (a->depth_dy - b->depth_dy) * TILE_SIZE,
          at_corner = a->depth - b->depth;
    return (struct depth_range){.min = at_corner + glm_min(dx, 0) + glm_min(dy, 0),
                                .max = at_corner + glm_max(dx, 0) + glm_max(dy, 0)};
}

#define PIXEL_COLUMNS ((float8){0, 1, 2, 3, 4, 5, 6, 7})

SIMD_INLINE void expand_depths(struct raster_context *context, struct raster_tile *tile) {
    struct rasterizer *rasterizer = context->rasterizer;
    tile->depths_index = (uint32_t)rasterizer->depths.count;
    LIST_RESIZE(rasterizer->depths, rasterizer->depths.count + 1);
    const struct coverage *base = &rasterizer->candidates.items[tile->base_candidate];
    for (int sample = 0; sample < context->sink.sample_count; sample++) {
        float8 depth = base->depth + (PIXEL_COLUMNS + context->sample_x[sample]) * base->depth_dx +
                       context->sample_y[sample] * base->depth_dy;
        for (int row = 0; row < TILE_SIZE; row++)
            rasterizer->depths.items[tile->depths_index].rows[sample][row] = depth + (float)row * base->depth_dy;
    }
}

// Called when `coverage` has about the stored depth at some sample. That is z-fighting if it holds for a whole plane.
static bool mark_z_fighting(struct raster_context *context, const struct raster_tile *tile,
                            const struct coverage *coverage) {
    struct coverage *candidates = context->rasterizer->candidates.items;
    bool is_z_fighting = false;
    for (uint32_t index = tile->last_candidate; index; index = candidates[index].link) {
        struct coverage *other = &candidates[index];
        const struct visibility_draw *other_draw = &context->buffer->draws.items[other->draw_index];
        // Within one mesh, coplanar faces with the same winding are neighbors.
        bool is_same_draw = other->draw_index == coverage->draw_index;
        if ((is_same_draw && other->is_front_facing == coverage->is_front_facing) || other_draw->role != ROLE_OPAQUE ||
            other_draw->draw->surface->depth_bias != context->draw.draw->surface->depth_bias)
            continue;
        struct depth_range difference = compute_depth_difference(coverage, other);
        if (glm_max(-difference.min, difference.max) <= 4 * get_depth_tolerance(coverage) &&
            ((is_same_draw && other_draw->draw->surface->item.mesh->is_curved) ||
             !rf_rounding_have_same_color(&context->draw, other_draw))) {
            other->is_z_fighting = true;
            is_z_fighting = true;
        }
    }
    return is_z_fighting;
}

// Sets the masks to the samples that are covered and pass the depth test. Returns true if a test was a close call.
// `role` and `tests_depth` are constants at each call, so that each gets its own loop.
SIMD_INLINE bool test_samples(const struct raster_context *context, const struct screen_triangle *triangle,
                              const struct tile_edges *edges, struct tile_depths *depths, enum draw_role role,
                              bool tests_depth, struct coverage *coverage) {
    float8 tolerance = (float8){} + get_depth_tolerance(coverage), low = (float8){} + triangle->min_depth,
           high = (float8){} + triangle->max_depth;
    int8 close_calls = {};
    uint64_t masks[MSAA_SAMPLE_COUNT] = {};
    bool is_multisampled = context->sink.sample_count > 1;
    for (int row = edges->first_row; row < edges->end_row; row++) {
        int32_t at_row[3];
        for (int i = 0; i < 3; i++)
            at_row[i] = edges->at_corner[i] + edges->dy[i] * GRID_STEPS_PER_PIXEL * row;
        float row_depth = coverage->depth + coverage->depth_dy * (float)row;
#pragma GCC unroll 4
        for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
            if (sample && !is_multisampled)
                break;
            const int8 *offsets = edges->sample_offsets[sample];
            int8 passes = ((offsets[0] + at_row[0]) | (offsets[1] + at_row[1]) | (offsets[2] + at_row[2])) >= 0;
            if (tests_depth) {
                float8 depth = edges->depth_offsets[sample] + row_depth, stored = depths->rows[sample][row];
                depth = FLOAT8_SELECT(depth > low, depth, low);
                depth = FLOAT8_SELECT(depth < high, depth, high);
                close_calls |= passes & ((float8)((int8)(depth - stored) & INT32_MAX) <= tolerance);
                passes &= role == ROLE_OPAQUE        ? depth > stored
                          : role == ROLE_CLEAR_ALPHA ? depth < stored
                                                     : depth >= stored;
                if (role == ROLE_OPAQUE)
                    depths->rows[sample][row] = FLOAT8_SELECT(passes, depth, stored);
            }
            masks[sample] |= (uint64_t)INT8_GET_SIGN_MASK(passes) << TILE_SIZE * row;
        }
    }
    for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++)
        coverage->masks[sample] = is_multisampled ? masks[sample] : masks[0];
    return INT8_GET_SIGN_MASK(close_calls);
}

// The triangles of one face merge, so that a tile on their shared edge is shaded once. So do all those of a draw that
// has no color.
SIMD_INLINE void add_candidate(struct raster_context *context, struct raster_tile *tile, struct coverage *coverage) {
    struct rasterizer *rasterizer = context->rasterizer;
    struct coverage *last = &rasterizer->candidates.items[tile->last_candidate];
    if (last->draw_index == coverage->draw_index &&
        (last->primitive_index == coverage->primitive_index || context->draw.role == ROLE_APERTURE)) {
        for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++)
            last->masks[sample] |= coverage->masks[sample];
        last->is_z_fighting |= coverage->is_z_fighting;
        return;
    }
    coverage->link = tile->last_candidate;
    tile->last_candidate = (uint32_t)rasterizer->candidates.count;
    LIST_PUSH(rasterizer->candidates, *coverage);
    tile->layer_count += context->draw.role != ROLE_OPAQUE;
    tile->has_display_layer |= context->draw.role == ROLE_LAYER_BLENDED;
    tile->has_masked_draw |= context->draw.role == ROLE_MASKED;
}

enum depth_result : int { DEPTH_FAILS, DEPTH_PASSES, DEPTH_VARIES };

// Decides the depth test for a whole tile, where that is possible without its samples.
SIMD_INLINE enum depth_result test_tile_depth(const struct raster_context *context, const struct raster_tile *tile,
                                              const struct screen_triangle *triangle, const struct coverage *coverage) {
    if (!context->draw.tests_depth)
        return DEPTH_PASSES;
    if (context->draw.role == ROLE_CLEAR_ALPHA)
        return DEPTH_VARIES;
    float tolerance = get_depth_tolerance(coverage);
    if (triangle->max_depth + tolerance < tile->min_depth)
        return DEPTH_FAILS;
    if (tile->depths_index)
        return DEPTH_VARIES;
    struct depth_range difference =
        compute_depth_difference(coverage, &context->rasterizer->candidates.items[tile->base_candidate]);
    if (difference.min > tolerance)
        return DEPTH_PASSES;
    return difference.max < -tolerance ? DEPTH_FAILS : DEPTH_VARIES;
}

SIMD_INLINE void rasterize_tile(struct raster_context *context, const struct screen_triangle *triangle,
                                const struct tile_edges *edges, int x, int y) {
    struct raster_tile *tile = get_tile(context, x, y);
    enum draw_role role = context->draw.role;
    struct depth_plane plane = triangle->depth;
    struct coverage coverage = {.depth = (float)(plane.at_origin + (plane.dx * x + plane.dy * y) * TILE_SIZE),
                                .depth_dx = (float)plane.dx,
                                .depth_dy = (float)plane.dy,
                                .draw_index = context->draw_index,
                                .primitive_index = triangle->primitive_index & ((1U << 30) - 1),
                                .is_front_facing = triangle->is_front_facing,
                                .is_z_fighting = triangle->lies_in_clip_plane};
    enum depth_result result = test_tile_depth(context, tile, triangle, &coverage);
    if (result == DEPTH_FAILS)
        return;
    struct depth_range range = compute_depth_difference(&coverage, &(struct coverage){});
    if (result == DEPTH_PASSES && edges->covers_tile && (role != ROLE_OPAQUE || range.max <= 1)) {
        memset(coverage.masks, UINT8_MAX, sizeof coverage.masks);
        if (role == ROLE_OPAQUE)
            *tile = (struct raster_tile){.base_candidate = (uint32_t)context->rasterizer->candidates.count,
                                         .min_depth = range.min,
                                         .is_active = true};
    } else if (result == DEPTH_PASSES && role != ROLE_OPAQUE) {
        test_samples(context, triangle, edges, nullptr, role, false, &coverage);
    } else {
        if (!tile->depths_index)
            expand_depths(context, tile);
        struct tile_depths *depths = &context->rasterizer->depths.items[tile->depths_index];
        bool is_close = role == ROLE_OPAQUE
                            ? test_samples(context, triangle, edges, depths, ROLE_OPAQUE, true, &coverage)
                            : test_samples(context, triangle, edges, depths, role, true, &coverage);
        if (is_close && role != ROLE_CLEAR_ALPHA)
            coverage.is_z_fighting |= mark_z_fighting(context, tile, &coverage);
        tile->is_min_depth_stale |= role == ROLE_OPAQUE;
    }
    if (rf_coverage_get_pixels(&coverage))
        add_candidate(context, tile, &coverage);
    // The inverted depth test needs the depths of masked draws, which are not known yet.
    if (tile->layer_count > MAX_TILE_LAYERS || (role == ROLE_CLEAR_ALPHA && tile->has_masked_draw))
        mark_forward(context, x, y);
}

SIMD_TARGET_CLONES static void rasterize_triangle(struct triangle_sink *sink, const struct screen_triangle *triangle) {
    constexpr int64_t tile_steps = (int64_t)TILE_SIZE * GRID_STEPS_PER_PIXEL;
    constexpr int64_t edge_limit = 1 << 30;
    struct raster_context *context = (struct raster_context *)sink;
    struct gl_rect tiles = rf_tile_rect_from_pixels(triangle->pixels);
    struct tile_edges edges;
    int64_t at_origin[3], min_offset[3], max_offset[3];
    for (int i = 0; i < 3; i++) {
        struct edge_function edge = rf_screen_triangle_get_edge(triangle, i);
        edges.dx[i] = (int32_t)edge.dx;
        edges.dy[i] = (int32_t)edge.dy;
        at_origin[i] = edge.constant >> SAMPLE_GRID_BITS;
        min_offset[i] = (MIN(edge.dx, 0) + MIN(edge.dy, 0)) * tile_steps;
        max_offset[i] = (MAX(edge.dx, 0) + MAX(edge.dy, 0)) * tile_steps;
    }
    for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
        float8 x = PIXEL_COLUMNS + context->sample_x[sample];
        int8 grid_x = __builtin_convertvector(x * GRID_STEPS_PER_PIXEL, int8);
        int grid_y = (int)(context->sample_y[sample] * GRID_STEPS_PER_PIXEL);
        for (int i = 0; i < 3; i++)
            edges.sample_offsets[sample][i] = grid_x * edges.dx[i] + grid_y * edges.dy[i];
        edges.depth_offsets[sample] =
            x * (float)triangle->depth.dx + context->sample_y[sample] * (float)triangle->depth.dy;
    }
    for (int y = tiles.y0; y < tiles.y1; y++) {
        struct gl_rect span = tiles;
        for (int i = 0; i < 3 && tiles.x1 - tiles.x0 > 3; i++)
            rf_edge_clip_span(at_origin[i] + edges.dy[i] * tile_steps * y + max_offset[i], edges.dx[i] * tile_steps,
                              &span);
        edges.first_row = MAX(triangle->pixels.y0 - y * TILE_SIZE, 0);
        edges.end_row = MIN(triangle->pixels.y1 - y * TILE_SIZE, TILE_SIZE);
        for (int x = span.x0; x < span.x1; x++) {
            int64_t min_signs = 0, max_signs = 0;
            for (int i = 0; i < 3; i++) {
                int64_t at_corner = at_origin[i] + ((int64_t)edges.dx[i] * x + (int64_t)edges.dy[i] * y) * tile_steps;
                min_signs |= at_corner + min_offset[i];
                max_signs |= at_corner + max_offset[i];
                edges.at_corner[i] = (int32_t)MIN(at_corner, edge_limit);
            }
            const struct raster_tile *tile = get_tile(context, x, y);
            edges.covers_tile = min_signs >= 0;
            if (max_signs >= 0 && tile->is_active &&
                (context->draw.role != ROLE_LAYER_ERASE || tile->has_display_layer))
                rasterize_tile(context, triangle, &edges, x, y);
        }
    }
}

SIMD_TARGET_CLONES static float find_min_depth(const struct tile_depths *depths, int sample_count) {
    const float *values = (const float *)depths;
    float min_depth = 1;
#pragma omp simd reduction(min : min_depth)
    for (int i = 0; i < sample_count * TILE_PIXEL_COUNT; i++)
        min_depth = MIN(min_depth, values[i]);
    return min_depth;
}

// Hierarchical depth culling.
static bool is_region_visible(struct triangle_sink *sink, struct gl_rect pixels, float max_depth) {
    struct raster_context *context = (struct raster_context *)sink;
    struct gl_rect tiles = rf_tile_rect_from_pixels(pixels);
    bool can_be_hidden = context->draw.tests_depth && context->draw.role != ROLE_CLEAR_ALPHA;
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            struct raster_tile *tile = get_tile(context, x, y);
            if (!tile->is_active)
                continue;
            if (can_be_hidden && tile->is_min_depth_stale && max_depth >= tile->min_depth) {
                tile->min_depth =
                    find_min_depth(&context->rasterizer->depths.items[tile->depths_index], sink->sample_count);
                tile->is_min_depth_stale = false;
            }
            if (!can_be_hidden || max_depth >= tile->min_depth)
                return true;
        }
    return false;
}

static void rasterize_draw(struct raster_context *context, const struct visibility_draw *draw) {
    constexpr float depth_margin = 1e-4F;
    const struct surface *surface = draw->draw->surface;
    const struct view *view = draw->pass->view;
    context->draw = *draw;
    context->draw_index = (uint32_t)(draw - context->buffer->draws.items);
    struct gl_rect pixels = rf_gl_rect_cover_bounds(surface->extent.bounds, context->sink.scissor);
    float max_depth = rf_view_apply_depth_bias(view, rf_view_encode_depth(view, 1 / surface->extent.max_inverse_depth),
                                               surface->depth_bias);
    if (!is_region_visible(&context->sink, pixels, max_depth + depth_margin))
        return;
    if (rf_triangle_setup_supports_draw(draw->draw)) {
        rf_triangle_setup_process_draw(&context->rasterizer->setup, view, draw->draw,
                                       !rf_surface_is_double_sided(surface), &context->sink);
        return;
    }
    struct gl_rect tiles = rf_tile_rect_from_pixels(pixels);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++)
            if (is_region_visible(
                    &context->sink,
                    rf_tile_rect_to_pixels((struct gl_rect){.x0 = x, .y0 = y, .x1 = x + 1, .y1 = y + 1}, pixels),
                    max_depth + depth_margin))
                mark_forward(context, x, y);
}

// Returns the depth at one covered sample. Elsewhere in the tile, the plane of an edge-on triangle has any depth.
static float get_first_depth(const struct coverage *coverage) {
    static const float sample_x[] = {MSAA_SAMPLE_X}, sample_y[] = {MSAA_SAMPLE_Y};
    int sample = 0;
    while (!coverage->masks[sample])
        sample++;
    return rf_coverage_get_depth(coverage, (uint64_t)__builtin_ctzll(coverage->masks[sample]), sample_x[sample],
                                 sample_y[sample]);
}

// Appends the coverages of a tile that remain visible. Returns false if the tile must be drawn forward.
static bool collect_coverages(const struct raster_context *context, int x, int y) {
    struct visibility_buffer *buffer = context->buffer;
    const struct raster_tile *tile = get_tile(context, x, y);
    bool has_axis_pixels = rf_rounding_has_axis_pixels(buffer->view->options, x, y);
    size_t first = buffer->coverages.count;
    uint64_t hidden[MSAA_SAMPLE_COUNT] = {};
    bool may_merge = false;
    for (uint32_t index = tile->last_candidate;;) {
        struct coverage coverage = context->rasterizer->candidates.items[index];
        enum draw_role role = buffer->draws.items[coverage.draw_index].role;
        for (int sample = 0; sample < MSAA_SAMPLE_COUNT && role <= ROLE_OPAQUE; sample++) {
            coverage.masks[sample] &= ~hidden[sample];
            hidden[sample] |= coverage.masks[sample];
        }
        bool is_redundant = role == ROLE_APERTURE && rf_coverage_get_full_pixels(&coverage) == UINT64_MAX;
        if (rf_coverage_get_pixels(&coverage) && !is_redundant) {
            struct visibility_draw *draw = &buffer->draws.items[coverage.draw_index];
            bool is_inexact = draw->max_exact_depth < INFINITY && get_first_depth(&coverage) > draw->max_exact_depth;
            is_inexact |= has_axis_pixels && draw->draw->shading == SHADING_MATERIAL &&
                          draw->draw->surface->item.material->shader;
            draw->depends_on_rounding |= is_inexact;
            if (coverage.is_z_fighting || is_inexact)
                return false;
            LIST_PUSH(buffer->coverages, coverage);
            draw->is_visible = true;
            may_merge |= draw->merges_coverages;
        }
        if (!index)
            break;
        index = coverage.link;
    }
    for (struct coverage *low = buffer->coverages.items + first,
                         *high = buffer->coverages.items + buffer->coverages.count - 1;
         low < high; low++, high--) {
        struct coverage swapped = *low;
        *low = *high;
        *high = swapped;
    }
    if (may_merge)
        rf_coverage_merge_tile(buffer, first);
    return true;
}

static void rasterize_band(struct raster_context *context, const struct tile_mask *required) {
    struct rasterizer *rasterizer = context->rasterizer;
    struct visibility_buffer *buffer = context->buffer;
    struct gl_rect band = context->band;
    LIST_RESIZE(rasterizer->tiles, rf_gl_rect_get_area(band));
    const bool *flags = rf_tile_mask_get_flag(required, band.x0, band.y0);
    for (size_t i = 0; i < rasterizer->tiles.count; i++)
        rasterizer->tiles.items[i] = (struct raster_tile){.is_active = flags[i]};
    LIST_RESIZE(rasterizer->depths, 1);
    rasterizer->candidates.count = 0;
    LIST_PUSH(rasterizer->candidates, (struct coverage){.masks = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}});
    context->sink.scissor =
        rf_tile_rect_to_pixels(rf_tile_mask_compute_bounds(required, band), rf_frame_get_rect(buffer->view->options));
    for (int is_opaque = 1; is_opaque >= 0; is_opaque--)
        LIST_FOR_EACH (draw, buffer->draws)
            if (draw->role != ROLE_SKY && (draw->role == ROLE_OPAQUE) == is_opaque)
                rasterize_draw(context, draw);
    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x++) {
            size_t first = buffer->coverages.count;
            if (get_tile(context, x, y)->is_active && !collect_coverages(context, x, y)) {
                buffer->coverages.count = first;
                mark_forward(context, x, y);
            }
            LIST_PUSH(buffer->tiles,
                      (struct visibility_tile){.first_coverage = (uint32_t)first,
                                               .coverage_count = (uint32_t)(buffer->coverages.count - first)});
        }
}

static enum draw_role get_role(const struct draw *draw, bool is_in_display_layer) {
    if (draw->shading == SHADING_SKY)
        return ROLE_SKY;
    const struct material *material = draw->surface->item.material;
    switch (draw->depth_blend) {
    case DEPTH_BLEND_APERTURE:
        return ROLE_APERTURE;
    case DEPTH_BLEND_CLEAR_ALPHA:
        return ROLE_CLEAR_ALPHA;
    case DEPTH_BLEND_DST_OUT:
        return ROLE_LAYER_ERASE;
    case DEPTH_BLEND_TRANSPARENT:
        return is_in_display_layer                    ? ROLE_LAYER_BLENDED
               : rf_surface_is_blended(draw->surface) ? ROLE_BLENDED
                                                      : ROLE_OVERLAY;
    default:
        return draw->shading == SHADING_MATERIAL && rf_material_may_discard(material) ? ROLE_MASKED : ROLE_OPAQUE;
    }
}

static void collect_draws(struct visibility_buffer *buffer, const struct pass_list *list, struct view_image image) {
    buffer->draws.count = 0;
    for (size_t pass_index = image.first_pass; pass_index < image.resolve_pass; pass_index++) {
        const struct pass *pass = &list->passes.items[pass_index];
        for (size_t i = 0; i < pass->draw_count; i++) {
            const struct draw *draw = &list->draws.items[pass->first_draw + i];
            if (!draw->surface && draw->shading != SHADING_SKY)
                continue; // clears the display layer
            enum draw_role role = get_role(draw, pass_index > image.first_pass);
            bool is_overlay = draw->surface && draw->surface->item.material->is_overlay && role != ROLE_CLEAR_ALPHA;
            LIST_PUSH(buffer->draws,
                      (struct visibility_draw){
                          .draw = draw,
                          .pass = pass,
                          .role = role,
                          .max_exact_depth = rf_rounding_find_max_exact_depth(pass->view, draw, role, buffer->format),
                          .tests_depth = !is_overlay && role != ROLE_APERTURE,
                          .merges_coverages = buffer->format != FORMAT_LINEAR_DEPTH &&
                                              rf_coverage_merge_supports_draw(pass->view, draw, role)});
        }
    }
}

static int select_band_tiles(const struct visibility_buffer *buffer) {
    LIST_FOR_EACH (draw, buffer->draws)
        if (draw->draw->surface && draw->draw->surface->item.mesh->indices.count / 3 > MAX_SMALL_MESH_TRIANGLES)
            return DENSE_BAND_TILES;
    return BAND_TILES;
}

void rf_rasterizer_fill_buffer(struct rasterizer *rasterizer, const struct pass_list *list, struct view_image image,
                               const struct tile_mask *required, struct visibility_buffer *buffer) {
    buffer->list = list;
    buffer->image = image;
    buffer->format = rf_pass_get_target(list, &list->passes.items[image.resolve_pass])->format;
    buffer->view = list->passes.items[image.first_pass].view;
    buffer->has_display_layer = image.aperture_pass > image.first_pass + 1;
    buffer->tiles.count = buffer->coverages.count = 0;
    rf_tile_mask_reset(&buffer->forward_tiles, required->bounds, false);
    collect_draws(buffer, list, image);
    struct raster_context context = {.sink = {.sample_count = MSAA_SAMPLE_COUNT,
                                              .is_region_needed = is_region_visible,
                                              .add_triangle = rasterize_triangle},
                                     .rasterizer = rasterizer,
                                     .buffer = buffer,
                                     .band = required->bounds,
                                     .sample_x = {MSAA_SAMPLE_X},
                                     .sample_y = {MSAA_SAMPLE_Y}};
    if (!buffer->view->options->multisample) {
        context.sink.sample_count = 1;
        context.sample_x[0] = context.sample_y[0] = 0.5F;
    }
    int band_height = select_band_tiles(buffer) / MAX(required->bounds.x1 - required->bounds.x0, 1);
    for (; context.band.y0 < required->bounds.y1; context.band.y0 = context.band.y1) {
        context.band.y1 = MIN(context.band.y0 + band_height, required->bounds.y1);
        rasterize_band(&context, required);
    }
}

void rf_rasterizer_finish(struct rasterizer *rasterizer) {
    rf_triangle_setup_finish(&rasterizer->setup);
    LIST_FREE(rasterizer->tiles);
    LIST_FREE(rasterizer->depths);
    LIST_FREE(rasterizer->candidates);
}
