#include "pass/lighting_passes.h"

#include "view/rays.h"

static constexpr int BLUR_GRID_PIXELS = 64;

static target_id add_filter_pass(struct pass_list *list, const struct view *view, struct target target,
                                 struct draw draw, struct filter_parameters filter) {
    target.sample_count = 1;
    LIST_PUSH(list->targets, target);
    return rf_pass_list_add_filter_pass(list, view, (target_id)list->targets.count - 1, draw, filter);
}

static int round_up_blur_size(int size) {
    int rounded = BLUR_GRID_PIXELS;
    while (rounded < size)
        rounded *= 2;
    return rounded;
}

struct gl_rect rf_lighting_passes_get_blur_rect(const struct view *view) {
    int x = view->rect.x0 / BLUR_GRID_PIXELS * BLUR_GRID_PIXELS,
        y = view->rect.y0 / BLUR_GRID_PIXELS * BLUR_GRID_PIXELS;
    return (struct gl_rect){.x0 = x,
                            .y0 = y,
                            .x1 = x + round_up_blur_size(view->rect.x1 - x),
                            .y1 = y + round_up_blur_size(view->rect.y1 - y)};
}

static struct reflection_parameters compute_reflection_parameters(const struct view *view, vec4s plane) {
    struct view_rays rays = rf_view_compute_rays(view);
    vec3s coefficients = {};
    float depth_slope = 0;
    for (int axis = 0; axis < 3; axis++) {
        coefficients = rf_vec3_add_scaled(coefficients,
                                          VEC3((float)rays.dx[axis], (float)rays.dy[axis], (float)rays.at_origin[axis]),
                                          plane.raw[axis]);
        depth_slope += (float)rays.direction[axis] * plane.raw[axis];
    }
    coefficients.z += view->is_orthographic ? plane.w : 0;
    return (struct reflection_parameters){
        .mirror_depth = glms_vec3_divs(coefficients, view->is_orthographic ? -depth_slope : -plane.w)};
}

target_id rf_lighting_passes_add_reflection_blur(struct pass_list *list, const struct view *view, target_id color,
                                                 target_id depth) {
    struct gl_rect pixels = rf_lighting_passes_get_blur_rect(view),
                   rect = {.x1 = (pixels.x1 - pixels.x0) / 2, .y1 = (pixels.y1 - pixels.y0) / 2};
    return add_filter_pass(
        list, view,
        (struct target){
            .format = FORMAT_HDR_COLOR, .width = rect.x1, .height = rect.y1, .rect = rect, .mipmapped = true},
        (struct draw){.inputs = {[INPUT_REFLECTION] = color, [INPUT_VIEW_DEPTH] = depth}},
        (struct filter_parameters){.kind = FILTER_REFLECTION,
                                   .reflection = compute_reflection_parameters(view->parent, view->reflection_plane)});
}

int rf_lighting_passes_get_occlusion_factor(const struct view *view) {
    constexpr int row_count = 270; // occlusion is smooth, so more rows add only cost
    return MAX((view->options->height + row_count / 2) / row_count, 1);
}

static struct gl_rect downsample_rect(struct gl_rect rect, int factor) {
    return (struct gl_rect){.x0 = rect.x0 / factor,
                            .y0 = rect.y0 / factor,
                            .x1 = (rect.x1 - 1) / factor + 1,
                            .y1 = (rect.y1 - 1) / factor + 1};
}

struct gl_rect rf_lighting_passes_get_occlusion_rect(const struct view *view) {
    return downsample_rect(view->rect, rf_lighting_passes_get_occlusion_factor(view));
}

target_id rf_lighting_passes_add_occlusion(struct pass_list *list, const struct view *view, target_id depth) {
    struct gl_rect frame =
        downsample_rect(rf_frame_get_rect(view->options), rf_lighting_passes_get_occlusion_factor(view));
    struct target target = {.format = FORMAT_LINEAR_DEPTH,
                            .width = frame.x1,
                            .height = frame.y1,
                            .rect = rf_lighting_passes_get_occlusion_rect(view)};
    target_id image = add_filter_pass(list, view, target, (struct draw){.inputs[INPUT_VIEW_DEPTH] = depth},
                                      (struct filter_parameters){.kind = FILTER_OCCLUSION});
    // The first blur sums the interleaved samples. The second smooths the edges, where some of them were missing.
    for (int i = 0; i < 2; i++)
        image = add_filter_pass(list, view, target, (struct draw){.inputs[INPUT_OCCLUSION] = image},
                                (struct filter_parameters){.kind = FILTER_OCCLUSION_BLUR});
    return image;
}
