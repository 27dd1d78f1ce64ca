#include "shot/distortion_pass.h"

#define REMEDY "set --size to the aspect ratio of the camera's images, or add --distortion off"

static constexpr int FILTER_RADIUS = 2; // in pixels

void rf_distortion_pass_finish(struct distortion_pass *pass) {
    LIST_FREE(pass->positions);
    rf_image_finish(&pass->source);
    *pass = (struct distortion_pass){};
}

static bool compute_positions(struct distortion_pass *pass, struct rf_error *error) {
    const struct camera_intrinsics *camera = &pass->intrinsics;
    for (int y = 0; y < (int)camera->height; y++)
        for (int x = 0; x < (int)camera->width; x++) {
            struct lens_point point = {.x = (x + 0.5 - camera->cx) / camera->fx,
                                       .y = (y + 0.5 - camera->cy) / camera->fy};
            if (!rf_lens_undistort_point(&pass->lens, &point))
                return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                            "the camera's lens distortion (k1 = %g, k2 = %g) maps no ray to pixel (%d, %d) of the "
                            "%gx%g frame; " REMEDY,
                            (double)pass->lens.k1, (double)pass->lens.k2, x, y, camera->width, camera->height);
            LIST_PUSH(pass->positions,
                      VEC2((float)(camera->cx + point.x * camera->fx), (float)(camera->cy + point.y * camera->fy)));
        }
    return true;
}

static bool compute_source_rect(struct distortion_pass *pass, struct rf_error *error) {
    constexpr float max_overscan_ratio = 4; // of each side
    constexpr float margin = FILTER_RADIUS + 1;
    vec2s min = pass->positions.items[0], max = min;
    LIST_FOR_EACH (position, pass->positions) {
        min = glms_vec2_minv(min, *position);
        max = glms_vec2_maxv(max, *position);
    }
    vec2s extent = glms_vec2_sub(max, min), origin = VEC2(floorf(min.x - margin), floorf(min.y - margin));
    if (extent.x > max_overscan_ratio * pass->intrinsics.width ||
        extent.y > max_overscan_ratio * pass->intrinsics.height)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "the camera's lens distortion needs a %.0fx%.0f pinhole image for a %gx%g frame; the limit is %g "
                    "times each side; " REMEDY,
                    (double)extent.x, (double)extent.y, pass->intrinsics.width, pass->intrinsics.height,
                    (double)max_overscan_ratio);
    pass->source_rect = (struct rf_image_rect){.x = (int)origin.x,
                                               .y = (int)origin.y,
                                               .width = (int)ceilf(max.x + margin - origin.x),
                                               .height = (int)ceilf(max.y + margin - origin.y)};
    return true;
}

static bool is_map_current(const struct distortion_pass *pass, const struct camera_intrinsics *intrinsics,
                           const struct lens_distortion *lens) {
    for (size_t i = 0; i < DISTORTION_COEFFICIENT_COUNT; i++)
        if (pass->lens.coefficients[i] != lens->coefficients[i])
            return false;
    const struct camera_intrinsics *cached = &pass->intrinsics;
    return cached->width == intrinsics->width && cached->height == intrinsics->height && cached->fx == intrinsics->fx &&
           cached->fy == intrinsics->fy && cached->cx == intrinsics->cx && cached->cy == intrinsics->cy;
}

static bool update_map(struct distortion_pass *pass, const struct camera *camera, const struct frame_options *frame,
                       struct rf_error *error) {
    struct camera_intrinsics intrinsics = rf_camera_compute_intrinsics(camera, frame->width, frame->height);
    if (is_map_current(pass, &intrinsics, &camera->distortion))
        return true;
    pass->positions.count = 0;
    pass->intrinsics = intrinsics;
    pass->lens = camera->distortion;
    if (compute_positions(pass, error) && compute_source_rect(pass, error))
        return true;
    pass->intrinsics = (struct camera_intrinsics){}; // matches no camera
    return false;
}

static float read_sample(const struct image *image, int x, int y, int channel) {
    size_t pixel_index = (size_t)y * (size_t)image->width + (size_t)x;
    return rf_image_get_normalized_sample(image, pixel_index * (size_t)image->channel_count + (size_t)channel);
}

// A Catmull-Rom spline from values[1] to values[2], clamped to them so that it does not ring. NaN is kept.
static float interpolate_cubic(const float values[static 4], float t) {
    float a = values[0], b = values[1], c = values[2], d = values[3];
    float value = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
    return value < MIN(b, c) ? MIN(b, c) : value > MAX(b, c) ? MAX(b, c) : value;
}

static float sample_color(const struct image *source, vec2s position, int channel) {
    vec2s center = VEC2(position.x - 0.5F, position.y - 0.5F);
    int left = (int)center.x, top = (int)center.y;
    float rows[2 * FILTER_RADIUS];
    for (int row = 0; row < 2 * FILTER_RADIUS; row++) {
        float values[2 * FILTER_RADIUS];
        for (int column = 0; column < 2 * FILTER_RADIUS; column++)
            values[column] = read_sample(source, left - 1 + column, top - 1 + row, channel);
        rows[row] = interpolate_cubic(values, center.x - (float)left);
    }
    return interpolate_cubic(rows, center.y - (float)top);
}

// Returns the slope of inverse depth, relative to that at (x, y), per step. The minmod limiter ignores a neighbor
// across a silhouette.
static float compute_depth_slope(const struct image *source, int x, int y, int step_x, int step_y) {
    float depth = read_sample(source, x, y, 0), previous = read_sample(source, x - step_x, y - step_y, 0),
          next = read_sample(source, x + step_x, y + step_y, 0);
    if (!(previous > 0 && next > 0))
        return 0;
    float backward = 1 - depth / previous, forward = depth / next - 1;
    if (!(backward * forward > 0))
        return 0;
    return fabsf(backward) < fabsf(forward) ? backward : forward;
}

// Inverse depth is linear across the image of a plane.
static float sample_depth(const struct image *source, vec2s position) {
    int x = (int)position.x, y = (int)position.y;
    float change = (position.x - (float)x - 0.5F) * compute_depth_slope(source, x, y, 1, 0) +
                   (position.y - (float)y - 0.5F) * compute_depth_slope(source, x, y, 0, 1);
    return read_sample(source, x, y, 0) / (1 + change);
}

static void resample_image(const struct distortion_pass *pass, enum aov aov, struct image *image) {
    const struct image *source = &pass->source;
    vec2s origin = VEC2((float)pass->source_rect.x, (float)pass->source_rect.y);
    size_t sample_index = 0;
    LIST_FOR_EACH (frame_position, pass->positions) {
        vec2s position = glms_vec2_sub(*frame_position, origin);
        for (int channel = 0; channel < image->channel_count; channel++) {
            float value = aov == AOV_COLOR   ? sample_color(source, position, channel)
                          : aov == AOV_DEPTH ? sample_depth(source, position)
                                             : read_sample(source, (int)position.x, (int)position.y, channel);
            rf_image_set_normalized_sample(image, sample_index++, value);
        }
    }
}

static bool draw_source(struct distortion_pass *pass, struct renderer *renderer, struct snapshot snapshot,
                        struct render_settings settings, struct rf_error *error) {
    struct camera_intrinsics intrinsics = pass->intrinsics;
    intrinsics.width = settings.frame.width = pass->source_rect.width;
    intrinsics.height = settings.frame.height = pass->source_rect.height;
    intrinsics.cx -= pass->source_rect.x;
    intrinsics.cy -= pass->source_rect.y;
    rf_camera_set_intrinsics(&snapshot.camera, intrinsics, false);
    rf_image_finish(&pass->source); // the previous frame may have had another format
    return rf_renderer_draw_frame(renderer, &snapshot, &settings, &pass->source, error);
}

bool rf_distortion_pass_draw_frame(struct distortion_pass *pass, struct renderer *renderer,
                                   const struct snapshot *snapshot, const struct render_settings *settings,
                                   struct image *image, struct rf_error *error) {
    if (!rf_lens_has_distortion(&snapshot->camera.distortion) || settings->compile_only)
        return rf_renderer_draw_frame(renderer, snapshot, settings, image, error);
    if (settings->image_shader)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--shader cannot follow a camera with lens distortion; add --distortion off");
    if (!update_map(pass, &snapshot->camera, &settings->frame, error))
        return false;
    if (!draw_source(pass, renderer, *snapshot, *settings, error))
        return false;
    if (!image->pixels)
        rf_image_init_with_type(image, settings->frame.width, settings->frame.height, pass->source.channel_count,
                                pass->source.type);
    resample_image(pass, settings->frame.aov, image);
    return true;
}
