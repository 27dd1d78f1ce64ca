#include "view/view.h"

void rf_view_set_camera(struct view *view, mat4s pose, mat4s projection) {
    view->pose = pose;
    view->eye = rf_mat4_get_translation(pose);
    view->scale = rf_mat4_get_max_scale(pose);
    view->projection = projection;
    view->forward = glms_vec3_negate(rf_vec3_normalize_safe(rf_mat4_get_axis(pose, 2)));
    view->is_orthographic = projection.m23 == 0;
    projection.m22 = rf_view_get_clip_w(view, view->near) / (view->far - view->near);
    projection.m32 = projection.m22 * view->far;
    view->view_projection = glms_mat4_mul(projection, glms_mat4_inv(rf_mat4_get_linear_part(pose)));
}

struct view rf_view_make_root(const struct snapshot *snapshot, const struct frame_options *options) {
    constexpr float min_near_heights = 1e-6F; // extents store inverse depths
    const struct camera *camera = &snapshot->camera;
    const struct world_snapshot *contents = &snapshot->worlds.items[camera->world->index];
    struct view view = {.options = options,
                        .contents = contents,
                        .rect = rf_frame_get_rect(options),
                        .linear_output = options->aov == AOV_NAN,
                        .near = glm_max(camera->near, min_near_heights * camera->half_height),
                        .far = camera->far,
                        .camera_far = camera->far,
                        .fog = camera->world->fog,
                        .shows_overlays = true,
                        .reflection_weight = 1};
    view.pending_screen_count = rf_view_count_screens(&view);
    float aspect_ratio = (float)options->width / (float)options->height;
    mat4s projection = rf_camera_compute_projection(camera, aspect_ratio);
    view.shift = VEC2(camera->shift.x / aspect_ratio, camera->shift.y);
    // In a scene with round coordinates, texel edges and procedural stripes pass exactly through pixel centers, where
    // rounding would pick the side. This offset, in pixels, exceeds the rounding error and is below the rasterizer's
    // subpixel grid.
    const vec2s tie_break = VEC2(0.0013F, 0.0007F);
    vec4s offset = VEC4(2 * (options->jitter_pixels.x + tie_break.x) / (float)options->width,
                        2 * (options->jitter_pixels.y + tie_break.y) / (float)options->height, 0, 0);
    if (rf_camera_is_orthographic(camera))
        projection.col[3] = glms_vec4_sub(projection.col[3], offset);
    else
        projection.col[2] = glms_vec4_add(projection.col[2], offset);
    rf_view_set_camera(&view, camera->pose, projection);
    return view;
}

// Returns a bound on the distance of the world's contents from the camera plane, in meters.
static float find_max_distance(const struct view *view) {
    float distance = 0;
    LIST_FOR_EACH (item, view->contents->items) {
        struct bounding_sphere sphere = rf_aabb_compute_world_sphere(rf_item_compute_bounds(item), item->matrix);
        distance =
            glm_max(distance, glms_vec3_dot(view->forward, glms_vec3_sub(sphere.center, view->eye)) + sphere.radius);
    }
    LIST_FOR_EACH (sprite, view->contents->sprites)
        distance = glm_max(distance, glms_vec3_dot(view->forward, glms_vec3_sub(sprite->position, view->eye)) +
                                         glms_vec3_norm(sprite->tail_offset) + sprite->size);
    return distance;
}

// The range is a power of two, so that it rarely changes between frames.
void rf_view_fit_depth_range(struct view *view) {
    constexpr float min_depth_ratio = 4; // leaves room for full-screen surfaces
    if (!view->is_orthographic)
        return;
    float depth = glm_max(find_max_distance(view) / view->scale, 1 / view->projection.m11);
    view->far = glm_min(ldexpf(4, ilogbf(glm_max(depth, min_depth_ratio * view->near))), view->camera_far);
    rf_view_set_camera(view, view->pose, view->projection);
}

mat4s rf_view_get_depth_projection(const struct view *view) {
    mat4s matrix = view->view_projection;
    for (int column = 0; view->is_orthographic && column < 4; column++)
        matrix.raw[column][3] = column < 3 ? view->forward.raw[column] / view->scale : 0;
    return matrix;
}

void rf_view_apply_transform(struct view *view, mat4s transform) {
    float scale = rf_mat4_get_max_scale(transform);
    rf_view_set_camera(view, glms_mat4_mul(transform, view->pose), view->projection);
    view->fog.density /= scale;
    for (int i = 0; i < view->fog_segment_count; i++) {
        view->fog_segments[i].end_plane =
            glms_vec3_divs(rf_mat4_transform_direction(transform, view->fog_segments[i].end_plane), scale * scale);
        view->fog_segments[i].fog.density /= scale;
    }
}

void rf_view_add_fog_segment(struct view *view, vec4s plane, struct fog next) {
    constexpr float relative_tolerance = 1e-4F; // for a density that scaled portal links have rounded
    struct fog fog = view->fog;
    view->fog = next;
    if (fabsf(fog.density - next.density) <= relative_tolerance * next.density &&
        (next.density == 0 || glms_vec3_eqv(fog.color, next.color)))
        return;
    view->fog_segment_count += view->fog_segment_count < MAX_FOG_SEGMENTS; // at the limit, the last two merge
    view->fog_segments[view->fog_segment_count - 1] =
        (struct fog_segment){.end_plane = glms_vec3_divs(glms_vec3(plane), -plane.w), .fog = fog};
}

float rf_view_get_pixel_scale(const struct view *view) {
    float width = (float)view->options->width, height = (float)view->options->height;
    float depth_term =
        view->is_orthographic ? 0 : glm_max(width * (1 + fabsf(view->shift.x)), height * (1 + fabsf(view->shift.y)));
    return (glm_max(view->projection.m00 * width, view->projection.m11 * height) + depth_term) / 2 / view->scale;
}

float rf_view_get_near_corner_distance(const struct view *view) {
    if (view->is_orthographic)
        return view->near * view->scale;
    return view->near * view->scale *
           glms_vec3_norm(VEC3((1 + fabsf(view->shift.x)) / view->projection.m00,
                               (1 + fabsf(view->shift.y)) / view->projection.m11, 1));
}

static void expand_extent(const struct view *view, struct screen_extent *extent, vec4s point, float depth) {
    float inverse_depth = 1 / depth, inverse_w = rf_view_get_clip_w(view, inverse_depth);
    float x = point.x * inverse_w, y = point.y * inverse_w;
    vec4s bounds = extent->bounds;
    extent->bounds = VEC4(glm_min(bounds.x, x), glm_min(bounds.y, y), glm_max(bounds.z, x), glm_max(bounds.w, y));
    extent->min_inverse_depth = glm_min(extent->min_inverse_depth, inverse_depth);
    extent->max_inverse_depth = glm_max(extent->max_inverse_depth, inverse_depth);
}

bool rf_view_compute_extent(const struct view *view, const vec4s *points, size_t count, float rounding_error,
                            struct screen_extent *extent) {
    float depth_error = rounding_error / view->scale, near = glm_max(view->near - depth_error, view->near / 2);
    *extent = (struct screen_extent){.bounds = VEC4(INFINITY, INFINITY, -INFINITY, -INFINITY),
                                     .min_inverse_depth = INFINITY,
                                     .max_inverse_depth = 0};
    for (size_t i = 0; i < count; i++) {
        if (points[i].w >= near)
            expand_extent(view, extent, points[i], points[i].w);
        for (size_t j = 0; points[i].w < near && j < count; j++)
            if (points[j].w >= near)
                expand_extent(view, extent,
                              glms_vec4_lerp(points[j], points[i], (points[j].w - near) / (points[j].w - points[i].w)),
                              near);
    }
    if (extent->max_inverse_depth == 0)
        return false;
    float half_width = (float)view->options->width / 2, half_height = (float)view->options->height / 2;
    float margin = RASTER_ERROR_PIXELS +
                   rf_view_get_pixel_scale(view) * rounding_error * rf_view_get_clip_w(view, extent->max_inverse_depth);
    extent->bounds = glms_vec4_add(
        glms_vec4_mul(glms_vec4_adds(extent->bounds, 1), VEC4(half_width, half_height, half_width, half_height)),
        VEC4(-margin, -margin, margin, margin));
    extent->min_inverse_depth /= 1 + 2 * depth_error * extent->min_inverse_depth;
    extent->max_inverse_depth *= 1 + 2 * depth_error * extent->max_inverse_depth;
    return true;
}

mat4s rf_view_get_fullscreen_matrix(const struct view *view, float depth) {
    constexpr float width_in_frames = 4; // keeps the edges far outside the frame at any size and jitter
    float size = 2 * width_in_frames * rf_view_get_clip_w(view, depth);
    return glms_scale(glms_translate(rf_mat4_get_linear_part(view->pose), VEC3(0, 0, -depth)),
                      VEC3(size / view->projection.m00, size / view->projection.m11, 1));
}

struct gl_rect rf_surface_get_sample_rect(const struct view *view, const struct surface *surface,
                                          struct gl_rect covered_rect) {
    const struct frame_options *options = view->options;
    if (surface->is_passthrough)
        return covered_rect;
    vec2s radius = rf_surface_get_sample_radius_pixels(view, surface);
    struct gl_rect expanded_rect = rf_gl_rect_expand(covered_rect, (int)ceilf(radius.x), (int)ceilf(radius.y));
    return rf_gl_rect_union(covered_rect,
                            rf_gl_rect_intersect(expanded_rect, rf_gl_rect_cover_bounds(surface->sample_bounds,
                                                                                        rf_frame_get_rect(options))));
}
