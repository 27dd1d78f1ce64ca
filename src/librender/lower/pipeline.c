#include "lower/pipeline.h"

#include "pass/draw_geometry.h"
#include "pass/fragment_list.h"

static_assert(MAX_CLIP_DISTANCES == DRAW_CLIP_PLANE_COUNT, "surface.vert clips to the view's planes and to the item's");

int rf_pipeline_get_guard_band(const struct draw_context *context) {
    const struct target *target = rf_pass_get_target(context->list, context->pass);
    int available_pixels = (context->commands->profile.max_target_size - MAX(target->width, target->height)) / 2;
    return context->draw->surface ? MIN(GUARD_BAND_PIXELS, available_pixels) : 0;
}

struct output_state rf_pipeline_select_output_state(const struct draw_context *context) {
    // Depth is reversed: nearer is greater.
    static const struct output_state states[] = {
        [DEPTH_BLEND_REPLACE] = {.depth_test = DEPTH_TEST_ALWAYS, .writes_depth = true, .writes_rgb = true},
        [DEPTH_BLEND_OPAQUE] = {.depth_test = DEPTH_TEST_GT, .writes_depth = true, .writes_rgb = true},
        [DEPTH_BLEND_TRANSPARENT] = {.depth_test = DEPTH_TEST_GE, .writes_rgb = true},
        [DEPTH_BLEND_DST_OUT] = {.depth_test = DEPTH_TEST_GE, .writes_rgb = true},
        [DEPTH_BLEND_CLEAR_ALPHA] = {.depth_test = DEPTH_TEST_LT, .writes_alpha = true},
        [DEPTH_BLEND_COLOR_ONLY] = {.depth_test = DEPTH_TEST_OFF, .writes_rgb = true},
        [DEPTH_BLEND_DEPTH_ONLY] = {.depth_test = DEPTH_TEST_ALWAYS, .writes_depth = true},
        [DEPTH_BLEND_APERTURE] = {.depth_test = DEPTH_TEST_ALWAYS, .writes_depth = true},
    };
    if (context->draw->shades_fragment_list)
        return (struct output_state){.writes_rgb = true, .writes_alpha = true};
    const struct pass *pass = context->pass;
    const struct surface *surface = context->draw->surface;
    enum depth_blend_state depth_blend = context->draw->depth_blend;
    struct output_state output = states[depth_blend];
    output.writes_alpha |= output.writes_rgb;
    if (!pass->depth || (surface && surface->item.material->is_overlay && output.writes_rgb && pass->color))
        output.depth_test = DEPTH_TEST_OFF;
    if (!surface)
        return output;
    // Colors are premultiplied, so additive blending is OVER with an alpha of 0.
    if (depth_blend == DEPTH_BLEND_DST_OUT)
        output.blend = BLEND_OPERATOR_DST_OUT;
    else if (depth_blend == DEPTH_BLEND_TRANSPARENT && rf_surface_is_blended(surface))
        output.blend = BLEND_OPERATOR_OVER;
    // A view that a shader samples has full coverage, which blending in half floats would erode.
    output.blend_keeps_alpha =
        pass->view->linear_output && rf_pass_get_target(context->list, pass)->format == FORMAT_HDR_COLOR;
    return output;
}

struct raster_state rf_pipeline_select_raster_state(const struct draw_context *context) {
    const struct draw *draw = context->draw;
    if (draw->shades_fragment_list)
        return (struct raster_state){.viewport = {.width = FRAGMENT_LIST_WIDTH, .height = FRAGMENT_LIST_HEIGHT}};
    const struct surface *surface = draw->surface;
    const struct target *target = rf_pass_get_target(context->list, context->pass);
    int guard = context->guard_band_pixels;
    return (struct raster_state){.viewport = {.x = -guard,
                                              .y = -guard - target->first_row,
                                              .width = target->width + 2 * guard,
                                              .height = target->height + 2 * guard},
                                 .culls_back_faces = surface && !rf_surface_is_double_sided(surface) &&
                                                     context->variant->key.format != FORMAT_SHADOW,
                                 .is_front_clockwise = surface && surface->winding_flipped,
                                 .depth_clamp = surface && rf_draw_clamps_depth(draw),
                                 .uses_clip_distances = context->variant->key.clipped,
                                 .line_width = surface && surface->item.mesh->topology == TOPOLOGY_LINES
                                                   ? rf_view_get_line_point_sizes(context->pass->view).x
                                                   : 1};
}
