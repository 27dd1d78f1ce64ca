#include "pass/draw_geometry.h"

mat4s rf_draw_compute_view_projection(const struct view *view, const struct draw *draw, int guard_band_pixels) {
    int width = view->options->width, height = view->options->height;
    mat4s matrix = glms_mat4_mul(glms_scale_make(VEC3((float)width / (float)(width + 2 * guard_band_pixels),
                                                      (float)height / (float)(height + 2 * guard_band_pixels), 1)),
                                 view->view_projection);
    matrix.m32 = rf_view_apply_depth_bias(view, matrix.m32, draw->surface->depth_bias);
    for (int column = 0; draw->depth_blend == DEPTH_BLEND_APERTURE && column < 4; column++)
        matrix.raw[column][2] = 2 * matrix.raw[column][3]; // a depth of 2, which is clamped to exactly 1
    return matrix;
}

struct draw_clipping rf_draw_compute_clipping(const struct view *view, const struct draw *draw) {
    const struct surface *surface = draw->surface;
    bool is_clipped = surface->clipped || surface->item.is_clipped;
    struct draw_clipping clipping;
    for (int i = 0; i < MAX_CLIP_PLANES; i++)
        clipping.planes[i] = is_clipped && i < view->clip_plane_count ? view->clip_planes[i] : VEC4(0, 0, 0, 1);
    clipping.planes[MAX_CLIP_PLANES] = surface->item.is_clipped ? surface->item.clip_plane : VEC4(0, 0, 0, 1);
    float pixels = is_clipped && surface->overlaps_clip_plane ? 2 : 0;
    clipping.overlap.col[0] =
        glms_vec3_scale(rf_mat4_get_axis(view->pose, 0), pixels / (view->projection.m00 * (float)view->options->width));
    clipping.overlap.col[1] = glms_vec3_scale(rf_mat4_get_axis(view->pose, 1),
                                              pixels / (view->projection.m11 * (float)view->options->height));
    // The height of an orthographic view stands in for the depth.
    float max_overlap = MAX_CLIP_OVERLAP * view->scale * (view->is_orthographic ? 2 / view->projection.m11 : 1);
    clipping.overlap.col[2] = VEC3(max_overlap, 0, 0);
    return clipping;
}
