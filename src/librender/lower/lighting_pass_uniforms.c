#include "lower/lighting_pass_uniforms.h"

#include "pass/lighting_passes.h"
#include "view/occlusion.h"
#include "view/reflection.h"

// Returns the first and the last pixel.
static vec4s get_inclusive_bounds(struct gl_rect rect) {
    return VEC4((float)rect.x0, (float)rect.y0, (float)(rect.x1 - 1), (float)(rect.y1 - 1));
}

static void add_blur_rect(const struct draw_context *context, const struct view *mirrored_view) {
    struct gl_rect rect = rf_lighting_passes_get_blur_rect(mirrored_view);
    rf_uniform_add_vec4(
        context, U_REFLECTION_BLUR_RECT,
        VEC4((float)rect.x0, (float)rect.y0, 1 / (float)(rect.x1 - rect.x0), 1 / (float)(rect.y1 - rect.y0)));
}

static void add_occlusion_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    float factor = (float)rf_lighting_passes_get_occlusion_factor(view);
    rf_uniform_add_vec4(context, U_OCCLUSION_RECT,
                        get_inclusive_bounds(rf_lighting_passes_get_occlusion_rect(view->occlusion_view)));
    rf_uniform_add_vec4(context, U_OCCLUSION_PARAMETERS,
                        VEC4(1 / factor, factor / rf_view_get_focal_length(view), rf_occlusion_get_radius(view),
                             view->contents->ambient_occlusion->occlusion.strength));
}

void rf_lighting_pass_uniforms_add_for_filter(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct filter_parameters *filter = &context->pass->filter;
    rf_uniform_add_vec4(context, U_FILTER_RECT, get_inclusive_bounds(view->rect));
    if (filter->kind == FILTER_REFLECTION) {
        add_blur_rect(context, view);
        rf_uniform_add_vec4(context, U_MIRROR_PLANE,
                            glms_vec4(filter->reflection.mirror_depth, rf_reflection_get_reference_depth(view)));
        return;
    }
    mat4s projection = view->projection;
    vec4s offset = view->is_orthographic ? glms_vec4_negate(projection.col[3]) : projection.col[2];
    add_occlusion_uniforms(context);
    rf_uniform_add_vec4(context, U_CAMERA_RAYS,
                        VEC4(2 / (projection.m00 * (float)view->options->width),
                             2 / (projection.m11 * (float)view->options->height), (offset.x - 1) / projection.m00,
                             (offset.y - 1) / projection.m11));
}

static void add_reflection_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view,
                      *mirrored_view = &context->list->tree->views[context->draw->surface->reflection_view_index];
    mat3s to_pixels;
    for (int axis = 0; axis < 3; axis++) {
        vec4s clip =
            glms_vec4_scale(view->view_projection.col[axis], view->scale * rf_reflection_get_reference_depth(view));
        to_pixels.col[axis] = VEC3((clip.x + clip.w) * (float)view->options->width / 2,
                                   (clip.y + clip.w) * (float)view->options->height / 2, clip.w);
    }
    rf_uniform_add_mat3(context, U_REFLECTION_PROJECTION, to_pixels);
    rf_uniform_add_vec4(context, U_REFLECTION_NORMAL,
                        glms_vec4(glms_vec3(mirrored_view->reflection_plane), rf_reflection_get_focal_length(view)));
    rf_uniform_add_vec4(context, U_REFLECTION_RECT, get_inclusive_bounds(mirrored_view->rect));
    add_blur_rect(context, mirrored_view);
}

void rf_lighting_pass_uniforms_add_for_surface(const struct draw_context *context) {
    if (context->draw->inputs[INPUT_REFLECTION_BLUR])
        add_reflection_uniforms(context);
    if (context->draw->inputs[INPUT_OCCLUSION])
        add_occlusion_uniforms(context);
}
