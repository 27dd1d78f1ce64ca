#include "visibility/shadow_rasterizer.h"

#include "pass/shadow_passes.h"
#include "visibility/simd.h"

static constexpr int LANE_COUNT = 8;

struct shadow_sink {
    struct triangle_sink sink;
    struct shadow_bias bias;
    enum caster_kind kind;
    float *depths;
};

bool rf_shadow_rasterizer_supports_draw(const struct draw *draw) {
    const struct material *material = draw->surface->item.material;
    return rf_triangle_setup_supports_draw(draw) &&
           (draw->depth_blend == DEPTH_BLEND_DEPTH_ONLY || !rf_material_may_discard(material));
}

// As rf_compute_caster_depth in shadow.glsl.
SIMD_INLINE float8 apply_bias(float8 depth, struct shadow_bias bias, float plane_slope) {
    float8 texel_size = bias.relative_texel_size * depth + bias.constant_texel_size;
    float8 slope = rf_float8_min(plane_slope + 0.5F * bias.relative_texel_size * depth, 12 * texel_size);
    return depth - bias.filter_width * slope - 0.5F * texel_size - 1e-6F * depth;
}

SIMD_TARGET_CLONES static void rasterize_triangle(struct triangle_sink *sink, const struct screen_triangle *triangle) {
    constexpr int64_t half_pixel = 1 << (SUBPIXEL_BITS - 1);
    struct shadow_sink page = *(const struct shadow_sink *)sink; // a copy, which no store can alias
    struct gl_rect pixels = triangle->pixels;
    int first_x = pixels.x0 / LANE_COUNT * LANE_COUNT;
    // A page is small enough for edge functions in whole pixels to fit in 32 bits.
    int32_t dx[3], dy[3], at_row[3];
    for (int i = 0; i < 3; i++) {
        struct edge_function edge = rf_screen_triangle_get_edge(triangle, i);
        dx[i] = (int32_t)edge.dx;
        dy[i] = (int32_t)edge.dy;
        at_row[i] = (int32_t)(((edge.constant + (edge.dx + edge.dy) * half_pixel) >> SUBPIXEL_BITS) +
                              edge.dx * first_x + edge.dy * pixels.y0);
    }
    const int8 columns = {0, 1, 2, 3, 4, 5, 6, 7};
    struct depth_plane plane = triangle->depth;
    float depth_slope = (float)(fabs(plane.dx) + fabs(plane.dy));
    float low = triangle->min_depth, high = triangle->max_depth;
    bool is_biased = triangle->is_front_facing ? page.kind != CASTER_SHELL : page.kind == CASTER_TWO_SIDED;
    int group_count = (pixels.x1 - first_x + LANE_COUNT - 1) / LANE_COUNT;
    for (int y = pixels.y0; y < pixels.y1; y++) {
        struct gl_rect span = {.x1 = group_count};
        for (int i = 0; i < 3 && group_count > 3; i++)
            rf_edge_clip_span((int64_t)at_row[i] + (int64_t)MAX(dx[i], 0) * (LANE_COUNT - 1),
                              (int64_t)dx[i] * LANE_COUNT, &span);
        int8 offsets = columns + span.x0 * LANE_COUNT;
        int8 e0 = at_row[0] + offsets * dx[0], e1 = at_row[1] + offsets * dx[1], e2 = at_row[2] + offsets * dx[2];
        for (int x = first_x + span.x0 * LANE_COUNT; x < first_x + span.x1 * LANE_COUNT; x += LANE_COUNT) {
            int8 covered = (e0 | e1 | e2) >= 0;
            e0 += LANE_COUNT * dx[0];
            e1 += LANE_COUNT * dx[1];
            e2 += LANE_COUNT * dx[2];
            float8 *stored = (float8 *)(page.depths + (size_t)y * SHADOW_PAGE_SIZE + x);
            float8 depth = rf_float8_clamp((float)(plane.at_origin + plane.dx * (x + 0.5) + plane.dy * (y + 0.5)) +
                                               TO_FLOAT8(columns) * (float)plane.dx,
                                           low, high);
            if (is_biased)
                depth = apply_bias(depth, page.bias, depth_slope);
            if (page.kind == CASTER_APERTURE)
                *stored = (float8)((int8)*stored & ~covered);
            else // stored depths are not negative
                *stored = rf_float8_max((float8)((int8)depth & covered), *stored);
        }
        for (int i = 0; i < 3; i++)
            at_row[i] += dy[i];
    }
}

void rf_shadow_rasterizer_draw_caster(struct triangle_setup *setup, const struct pass *pass, const struct draw *draw,
                                      float *depths) {
    struct shadow_sink page = {
        .sink = {.scissor = pass->scissor, .sample_count = 1, .add_triangle = rasterize_triangle},
        .bias = rf_shadow_get_caster_bias(pass, draw),
        .kind = rf_shadow_get_caster_kind(draw),
        .depths = depths};
    rf_triangle_setup_process_draw(setup, pass->view, draw, false, &page.sink);
}
