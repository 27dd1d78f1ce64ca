#include "visibility/optimizer.h"

#include "visibility/fragment_batch.h"
#include "visibility/triangle_subset.h"

// Forward tiles are drawn in bands of this many rows, so that their multisampled targets are small.
static constexpr int BAND_ROWS = 12 * TILE_SIZE;
// The side of the largest blocks in which llvmpipe rasterizes, in pixels.
static constexpr int LLVMPIPE_BIN_SIZE = 64;

static void require_whole_target(struct optimizer *optimizer, target_id target) {
    if (target)
        rf_tile_mask_reset(&optimizer->required_tiles.items[target],
                           rf_tile_rect_from_pixels(rf_pass_list_get_target(&optimizer->list, target)->rect), true);
}

static struct gl_rect get_surface_tiles(const struct visibility_buffer *buffer, const struct surface *surface) {
    return rf_gl_rect_cover_bounds(glms_vec4_scale(surface->extent.bounds, 1.0F / TILE_SIZE),
                                   buffer->forward_tiles.bounds);
}

// Sets the tiles of `mask` in which the draw is visible, or may be drawn forward.
static void mark_visible_tiles(const struct visibility_buffer *buffer, const struct visibility_draw *draw,
                               struct tile_mask *mask) {
    struct gl_rect tiles = rf_gl_rect_intersect(get_surface_tiles(buffer, draw->draw->surface), mask->bounds);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++) {
            size_t index = rf_tile_get_index(buffer->forward_tiles.bounds, x, y);
            struct visibility_tile tile = buffer->tiles.items[index];
            bool is_visible = buffer->forward_tiles.flags.items[index];
            for (uint32_t i = 0; i < tile.coverage_count && !is_visible; i++)
                is_visible = &buffer->draws.items[buffer->coverages.items[tile.first_coverage + i].draw_index] == draw;
            *rf_tile_mask_get_flag(mask, x, y) = is_visible;
        }
}

// An input is required where the draw is visible, and within its shader's sampling radius of that. Several draws may
// share an input.
static void require_input(struct optimizer *optimizer, const struct visibility_buffer *buffer,
                          const struct visibility_draw *draw, enum draw_input input) {
    const struct surface *surface = draw->draw->surface;
    target_id target = draw->draw->inputs[input];
    struct tile_mask *required = &optimizer->required_tiles.items[target], *visible = &optimizer->scratch_mask;
    struct gl_rect bounds = rf_tile_rect_from_pixels(rf_pass_list_get_target(&optimizer->list, target)->rect);
    bool is_sampled_anywhere = input == INPUT_LENS_FRONT || input > INPUT_REFLECTION || surface->has_sphere_view;
    rf_tile_mask_reset(visible, is_sampled_anywhere ? buffer->forward_tiles.bounds : bounds, false);
    mark_visible_tiles(buffer, draw, visible);
    if (!buffer->view->options->disable_culling &&
        rf_gl_rect_is_empty(rf_tile_mask_compute_bounds(visible, visible->bounds)))
        return;
    if (is_sampled_anywhere || buffer->view->options->disable_culling) {
        require_whole_target(optimizer, target);
        return;
    }
    if (draw->draw->shading != SHADING_COPY && input != INPUT_REFLECTION) {
        vec2s radius = rf_surface_get_sample_radius_pixels(buffer->view, surface);
        rf_tile_mask_dilate(visible, (int)ceilf(radius.x / TILE_SIZE), (int)ceilf(radius.y / TILE_SIZE));
    }
    if (rf_gl_rect_is_empty(required->bounds))
        rf_tile_mask_reset(required, bounds, false);
    for (size_t i = 0; i < required->flags.count; i++)
        required->flags.items[i] |= visible->flags.items[i];
}

static bool receives_shadows(const struct visibility_buffer *buffer, const struct draw *draw) {
    return rf_format_has_color(buffer->format) && draw->shading == SHADING_MATERIAL &&
           rf_material_is_lit(draw->surface->item.material) && rf_draw_get_shadowed_lights(draw);
}

// The passes of one view image, restricted to the forward tiles of a band.
struct forward_band {
    const struct visibility_buffer *buffer;
    struct gl_rect pixels;
    int margin; // in pixels, by which the scissor of all passes but the resolve is larger
    int first_row, row_count;
    target_id image_target;
    target_id originals[3], copies[3]; // the samples, the depth buffer and the display layer
};

static target_id get_band_target(struct optimizer *optimizer, struct forward_band *band, target_id original) {
    if (!original || original == band->image_target)
        return original;
    size_t index = 0;
    while (band->originals[index] && band->originals[index] != original)
        index++;
    if (!band->originals[index]) {
        struct target target = *rf_pass_list_get_target(band->buffer->list, original);
        target.rect = band->pixels;
        target.first_row = band->first_row;
        target.row_count = band->row_count;
        band->originals[index] = original;
        band->copies[index] = (target_id)optimizer->list.targets.count;
        LIST_PUSH(optimizer->list.targets, target);
    }
    return band->copies[index];
}

static void add_forward_pass(struct optimizer *optimizer, struct forward_band *band, const struct pass *pass) {
    static const enum draw_input resolve_inputs[] = {INPUT_SAMPLES, INPUT_DISPLAY_LAYER, INPUT_APERTURE};
    struct pass_list *list = &optimizer->list;
    const struct tile_mask *forward_tiles = &band->buffer->forward_tiles;
    target_id color = get_band_target(optimizer, band, pass->color);
    rf_pass_list_begin_pass(list, pass->view, color, get_band_target(optimizer, band, pass->depth));
    int margin = pass->color == band->image_target ? 0 : band->margin;
    list->passes.items[list->passes.count - 1].scissor =
        rf_gl_rect_intersect(rf_gl_rect_expand(band->pixels, margin, margin), pass->scissor);
    for (size_t i = 0; i < pass->draw_count; i++) {
        struct draw draw = band->buffer->list->draws.items[pass->first_draw + i];
        for (size_t j = 0; j < ARRAY_SIZE(resolve_inputs); j++)
            draw.inputs[resolve_inputs[j]] = get_band_target(optimizer, band, draw.inputs[resolve_inputs[j]]);
        if (!draw.surface) {
            rf_pass_list_add_fill_draw(list, draw);
            continue;
        }
        struct gl_rect tiles =
            rf_gl_rect_intersect(get_surface_tiles(band->buffer, draw.surface), rf_tile_rect_from_pixels(band->pixels));
        if (rf_gl_rect_is_empty(rf_tile_mask_compute_bounds(forward_tiles, tiles)))
            continue;
        rf_triangle_subset_add_draw(&optimizer->rasterizer.setup, list, draw, forward_tiles);
        optimizer->samples_shadow_pages |= receives_shadows(band->buffer, &draw);
    }
}

// A band's offset changes the rounding of interpolation, which can move a step in a texture or a shader by a pixel.
// A float image would show that rounding anywhere, and the few edge samples that the offset flips.
static bool can_offset_bands(const struct visibility_buffer *buffer) {
    LIST_FOR_EACH (draw, buffer->draws)
        if (draw->role <= ROLE_MASKED && (draw->depends_on_rounding || draw->max_exact_depth == -INFINITY))
            return false;
    return buffer->view->options->height > BAND_ROWS && !buffer->view->options->linear_output;
}

static bool has_lines_or_points(const struct visibility_buffer *buffer) {
    LIST_FOR_EACH (draw, buffer->draws)
        if (draw->draw->surface && draw->draw->surface->item.mesh->topology != TOPOLOGY_TRIANGLES)
            return true;
    return false;
}

// llvmpipe bounds a line by pixel centers, and then covers the samples beyond those bounds only within the blocks that
// it visits. So a band with lines needs a margin, and blocks that are aligned as the frame's.
static void add_forward_bands(struct optimizer *optimizer, const struct visibility_buffer *buffer, target_id target) {
    struct gl_rect rect = rf_pass_list_get_target(&optimizer->list, target)->rect;
    bool is_offset = can_offset_bands(buffer);
    int margin = has_lines_or_points(buffer) ? TILE_SIZE : 0, alignment = margin ? LLVMPIPE_BIN_SIZE : 1;
    for (int row = rect.y0 / BAND_ROWS * BAND_ROWS; row < rect.y1; row += BAND_ROWS) {
        struct gl_rect tiles =
            rf_tile_rect_from_pixels((struct gl_rect){.y0 = row, .x1 = rect.x1, .y1 = row + BAND_ROWS});
        struct forward_band band = {
            .buffer = buffer,
            .pixels = rf_tile_rect_to_pixels(rf_tile_mask_compute_bounds(&buffer->forward_tiles, tiles), rect),
            .margin = margin,
            .first_row = is_offset ? MAX(row - margin, 0) / alignment * alignment : 0,
            .row_count = is_offset ? BAND_ROWS + 2 * margin + alignment - 1 : buffer->view->options->height,
            .image_target = target};
        for (size_t i = buffer->image.first_pass; i <= buffer->image.resolve_pass && !rf_gl_rect_is_empty(band.pixels);
             i++)
            add_forward_pass(optimizer, &band, &buffer->list->passes.items[i]);
    }
}

// The forward passes fill the bounds of their tiles. The shading pass comes after them, and overwrites the other tiles.
static void add_view_image(struct optimizer *optimizer, const struct pass_list *reference, size_t image_index) {
    struct pass_list *list = &optimizer->list;
    struct view_image image = reference->view_images.items[image_index];
    struct visibility_buffer *buffer = &optimizer->buffers.items[image_index];
    target_id target = reference->passes.items[image.resolve_pass].color;
    const struct tile_mask *required = &optimizer->required_tiles.items[target];
    struct gl_rect rect = rf_tile_rect_to_pixels(rf_tile_mask_compute_bounds(required, required->bounds),
                                                 rf_pass_list_get_target(list, target)->rect);
    list->targets.items[target].rect = rect;
    if (rf_gl_rect_is_empty(rect))
        return;
    rf_rasterizer_fill_buffer(&optimizer->rasterizer, reference, image, required, buffer);
    rf_transparency_culling_remove_coverages(&optimizer->occupancy, buffer);
    add_forward_bands(optimizer, buffer, target);
    rf_pass_list_begin_pass(list, buffer->view, target, 0);
    struct pass *pass = &list->passes.items[list->passes.count - 1];
    pass->visibility_index = image_index + 1;
    LIST_FOR_EACH (draw, buffer->draws) {
        for (enum draw_input input = 0; input < INPUT_COUNT; input++)
            if (draw->draw->inputs[input])
                require_input(optimizer, buffer, draw, input);
        if (!draw->is_visible)
            continue;
        struct draw shaded = rf_fragment_batch_describe_draw(buffer, draw);
        draw->pass_draw_index = (uint32_t)pass->draw_count;
        optimizer->samples_shadow_pages |= receives_shadows(buffer, &shaded) && !draw->format.words.shadow_count;
        if (draw->format.rate > RATE_DEPTH)
            rf_pass_list_add_draw(list, shaded);
    }
}

static void copy_pass(struct optimizer *optimizer, const struct pass_list *reference, const struct pass *pass) {
    if (rf_gl_rect_is_empty(optimizer->required_tiles.items[pass->color ? pass->color : pass->depth].bounds))
        return;
    struct pass *copy = LIST_ADD(optimizer->list.passes, *pass);
    copy->first_draw = optimizer->list.draws.count;
    copy->draw_count = 0;
    for (size_t i = 0; i < pass->draw_count; i++) {
        const struct draw *draw = &reference->draws.items[pass->first_draw + i];
        rf_pass_list_add_draw(&optimizer->list, *draw);
        for (enum draw_input input = 0; input < INPUT_COUNT; input++)
            require_whole_target(optimizer, draw->inputs[input]);
    }
}

static void reverse_passes(struct pass_list *list, size_t first) {
    for (size_t low = first, high = list->passes.count; low + 1 < high; low++, high--) {
        struct pass pass = list->passes.items[low];
        list->passes.items[low] = list->passes.items[high - 1];
        list->passes.items[high - 1] = pass;
    }
}

// The required tiles of a target depend on the passes that sample it, so the passes are visited from the last.
void rf_optimizer_rewrite_passes(struct optimizer *optimizer, const struct pass_list *reference) {
    struct pass_list *list = &optimizer->list;
    rf_pass_list_reset(list, reference->tree);
    LIST_COPY(list->targets, reference->targets);
    LIST_COPY(list->vertices, reference->vertices);
    LIST_COPY(list->indices, reference->indices);
    while (optimizer->required_tiles.count < reference->targets.count)
        LIST_PUSH(optimizer->required_tiles, (struct tile_mask){});
    while (optimizer->buffers.count < reference->view_images.count)
        LIST_PUSH(optimizer->buffers, (struct visibility_buffer){});
    LIST_FOR_EACH (mask, optimizer->required_tiles)
        mask->bounds = (struct gl_rect){};
    list->output_target = reference->output_target;
    require_whole_target(optimizer, list->output_target);
    optimizer->samples_shadow_pages = false;
    for (size_t end = reference->passes.count, image_count = reference->view_images.count; end > 0;) {
        size_t first = list->passes.count;
        if (image_count && reference->view_images.items[image_count - 1].resolve_pass == end - 1) {
            add_view_image(optimizer, reference, --image_count);
            end = reference->view_images.items[image_count].first_pass;
        } else {
            copy_pass(optimizer, reference, &reference->passes.items[--end]);
        }
        reverse_passes(list, first);
    }
    reverse_passes(list, 0);
}

void rf_optimizer_finish(struct optimizer *optimizer) {
    rf_pass_list_finish(&optimizer->list);
    LIST_FOR_EACH (buffer, optimizer->buffers)
        rf_visibility_buffer_finish(buffer);
    LIST_FREE(optimizer->buffers);
    rf_rasterizer_finish(&optimizer->rasterizer);
    LIST_FOR_EACH (mask, optimizer->required_tiles)
        rf_tile_mask_finish(mask);
    LIST_FREE(optimizer->required_tiles);
    rf_tile_mask_finish(&optimizer->scratch_mask);
    LIST_FREE(optimizer->occupancy.grids);
    rf_mip_cache_finish(&optimizer->lookup_sources.mips);
}
