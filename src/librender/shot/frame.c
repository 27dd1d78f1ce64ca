#include "shot/frame.h"

#include <string.h>

static constexpr int MAX_LINEAR_LEVEL = 65535;

struct frame_state {
    struct accumulator *accumulator;
    struct shot *shot;
    struct render_settings settings;
    double time;
    struct shutter_interval shutter;
    int sample_count; // separate renders to average; MSAA counts as one
    struct watchdog *watchdog;
    struct rf_error *error;
};

// Returns an offset in pixels on a rotated grid, where no two samples share a row or a column. For a count of 4 this
// is the standard MSAA pattern.
static vec2s compute_jitter(int index, int count) {
    int grid_size = (int)lround(sqrt(count));
    int column = index % grid_size * grid_size + grid_size - 1 - index / grid_size;
    return VEC2(((float)column + 0.5F) / (float)count - 0.5F, ((float)index + 0.5F) / (float)count - 0.5F);
}

static void arm_drawing_watchdog(struct watchdog *watchdog, const struct shot *shot, double time) {
    rf_watchdog_arm(watchdog, rf_shot_get_timeout(shot), RF_ERROR_DRIVER, "drawing the frame at %g s", time);
}

// Sets the shot's snapshot and the jitter for sample `index`.
static bool prepare_sample(struct frame_state *frame, int index) {
    constexpr int JITTER_PERMUTATION_STRIDE = 7; // decorrelates a sample's position from its time
    struct shot *shot = frame->shot;
    double shutter_seconds = frame->sample_count > 1 ? shot->options->shutter_seconds : 0;
    if (shutter_seconds > 0 && index == 0 &&
        !rf_shot_compute_shutter(shot, frame->time, frame->watchdog, &frame->shutter, frame->error))
        return false;
    if (shutter_seconds > 0 || index == 0) {
        double time = rf_shot_get_subframe_time(shot, frame->time, frame->shutter, index);
        if (!rf_shot_evaluate_pose(shot, time, frame->watchdog, frame->error))
            return false;
    }
    if (frame->sample_count > 1 && shot->options->sample_count_log4) {
        int jitter_index = shutter_seconds > 0 ? index * JITTER_PERMUTATION_STRIDE % frame->sample_count : index;
        frame->settings.frame.jitter_pixels = compute_jitter(jitter_index, frame->sample_count);
    }
    arm_drawing_watchdog(frame->watchdog, shot, frame->time);
    return true;
}

static bool render_sample(struct frame_state *frame, int index, struct image *image) {
    if (!prepare_sample(frame, index))
        return false;
    return rf_distortion_pass_draw_frame(&frame->accumulator->distortion_pass, frame->accumulator->renderer,
                                         &frame->shot->snapshot, &frame->settings, image, frame->error);
}

static bool can_submit_samples(const struct frame_state *frame) {
    return rf_renderer_is_asynchronous(frame->accumulator->renderer) && !rf_shot_has_distortion(frame->shot);
}

static bool submit_sample(struct frame_state *frame, int index) {
    if (!prepare_sample(frame, index))
        return false;
    return rf_renderer_submit_frame(frame->accumulator->renderer, &frame->shot->snapshot, &frame->settings,
                                    frame->error);
}

// Call with each index in order. An asynchronous device draws the next sample while the caller accumulates this one.
static bool render_overlapped_sample(struct frame_state *frame, int index, struct image *image) {
    struct renderer *renderer = frame->accumulator->renderer;
    if (!can_submit_samples(frame))
        return render_sample(frame, index, image);
    if (index == 0) {
        rf_renderer_cancel_frames(renderer); // left by a failure
        if (!submit_sample(frame, 0))
            return false;
    }
    if (index + 1 < frame->sample_count && !submit_sample(frame, index + 1))
        return false;
    return rf_renderer_collect_frame(renderer, image, frame->error);
}

// Anti-aliasing averages sRGB-encoded values, as the MSAA resolve does. Motion blur averages linear values.
static bool accumulate_samples(struct frame_state *frame, struct image *image) {
    struct accumulator *accumulator = frame->accumulator;
    bool averages_linear = frame->shot->options->shutter_seconds > 0 && !frame->settings.transparent;
    float decode_table[256];
    uint8_t encode_table[MAX_LINEAR_LEVEL + 2];
    rf_srgb_build_lookup_tables(averages_linear, MAX_LINEAR_LEVEL, decode_table, encode_table);
    encode_table[MAX_LINEAR_LEVEL + 1] = UINT8_MAX; // for sums that round up
    for (int level = 0; level < 256; level++)
        decode_table[level] /= (float)frame->sample_count;
    for (int index = 0; index < frame->sample_count; index++) {
        if (!render_overlapped_sample(frame, index, image))
            return false;
        size_t value_count = rf_image_get_sample_count(image);
        if (index == 0) {
            accumulator->sample_sums = rf_memory_realloc(accumulator->sample_sums, value_count, sizeof(float));
            memset(accumulator->sample_sums, 0, value_count * sizeof(float));
        }
        for (size_t i = 0; i < value_count; i++)
            accumulator->sample_sums[i] += image->type == RF_SAMPLE_F32
                                               ? image->pixels_f32[i] / (float)frame->sample_count
                                               : decode_table[image->pixels[i]];
    }
    for (size_t i = 0; i < rf_image_get_sample_count(image); i++)
        if (image->type == RF_SAMPLE_F32)
            image->pixels_f32[i] = accumulator->sample_sums[i];
        else
            image->pixels[i] = encode_table[(int)(accumulator->sample_sums[i] + 0.5F)];
    return true;
}

// Additive blending can leave color greater than alpha. Such a pixel gets the minimum alpha that represents its color.
static void unpremultiply_alpha(struct image *image) {
    if (image->channel_count != 4 || image->type != RF_SAMPLE_U8)
        return;
    for (uint8_t *pixel = image->pixels; pixel < image->pixels + rf_image_get_sample_count(image); pixel += 4) {
        pixel[3] = MAX(MAX(pixel[0], pixel[1]), MAX(pixel[2], pixel[3]));
        unsigned alpha = pixel[3];
        for (int channel = 0; channel < 3 && alpha && alpha < 255; channel++)
            pixel[channel] = (uint8_t)((255U * pixel[channel] + alpha / 2) / alpha);
    }
}

static bool render_full_frame(struct frame_state *frame, struct image *image) {
    bool ok = frame->sample_count > 1 ? accumulate_samples(frame, image) : render_sample(frame, 0, image);
    if (ok)
        unpremultiply_alpha(image);
    return ok;
}

static bool render_split_frame(struct frame_state *frame, struct image *image) {
    struct image *half = &frame->accumulator->split_image;
    for (int side = 0; side < 2; side++) {
        frame->settings.frame.enable_effects = side == 1;
        if (!render_full_frame(frame, half))
            return false;
        if (!image->pixels)
            rf_image_init_with_type(image, frame->shot->options->size.width, half->height, half->channel_count,
                                    half->type);
        for (int y = 0; y < half->height; y++)
            memcpy(rf_image_get_pixel(image, side * (image->width - half->width), y), rf_image_get_pixel(half, 0, y),
                   (size_t)half->width * rf_image_get_bytes_per_pixel(half));
    }
    return true;
}

// Advances an image shader's buffers to frame->time. All samples of the frame read the same buffer contents.
static bool advance_shader_buffers(const struct frame_state *frame) {
    struct renderer *renderer = frame->accumulator->renderer;
    const struct shot_options *options = frame->shot->options;
    long step_count = rf_renderer_count_pending_steps(renderer, &frame->settings, frame->time);
    if (step_count > (long)MAX_SIMULATION_SECONDS * IMAGE_SHADER_FRAME_RATE)
        return FAIL(frame->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the shader's buffers must run until %g s; the limit is %d s; lower --start", frame->time,
                    (int)MAX_SIMULATION_SECONDS);
    for (long step = 1; step <= step_count; step++) {
        rf_watchdog_arm(frame->watchdog, rf_shot_get_timeout(frame->shot), RF_ERROR_DRIVER,
                        "drawing the buffers for the frame at %g s", frame->time);
        if (!rf_renderer_run_step(renderer, &frame->settings, frame->time, frame->error))
            return false;
        if (options->on_buffer_progress && step_count > IMAGE_SHADER_FRAME_RATE / 2)
            options->on_buffer_progress((size_t)step, (size_t)step_count);
    }
    return true;
}

// Discards what is specific to the previous pass or encoding: the split image, and an image shader's programs and
// output target.
static void prepare_accumulator(struct accumulator *accumulator, const struct gpu_context *context,
                                const struct render_settings *settings) {
    if (accumulator->pass != settings->frame.aov || accumulator->linear_output != settings->frame.linear_output) {
        if (settings->image_shader)
            rf_accumulator_finish(accumulator);
        rf_image_finish(&accumulator->split_image);
        accumulator->pass = settings->frame.aov;
        accumulator->linear_output = settings->frame.linear_output;
    }
    if (!accumulator->renderer)
        accumulator->renderer = rf_renderer_create(context);
}

static void select_sampling(struct frame_state *frame, const struct gpu_context *context) {
    const struct shot_options *options = frame->shot->options;
    bool is_color = frame->settings.frame.aov == AOV_COLOR;
    int samples_per_pixel = is_color ? 1 << 2 * options->sample_count_log4 : 1;
    frame->sample_count = samples_per_pixel;
    if (is_color && options->shutter_seconds > 0)
        frame->sample_count = rf_shot_get_subframe_count(frame->shot);
    else if (samples_per_pixel == 4 && (context->has_msaa || options->shader))
        frame->sample_count = 1; // MSAA; or an image shader, which runs once per pixel, as on Shadertoy
    frame->settings.frame.multisample = samples_per_pixel == 4 && frame->sample_count == 1 && context->has_msaa;
}

static struct frame_state begin_frame(struct accumulator *accumulator, const struct gpu_context *context,
                                      struct shot *shot, double time, struct watchdog *watchdog,
                                      struct rf_error *error) {
    struct frame_state frame = {.accumulator = accumulator,
                                .shot = shot,
                                .settings = shot->settings,
                                .time = time,
                                .watchdog = watchdog,
                                .error = error};
    select_sampling(&frame, context);
    prepare_accumulator(accumulator, context, &frame.settings);
    return frame;
}

bool rf_frame_compile_programs(const struct gpu_context *context, struct shot *shot, double time,
                               struct rf_error *error) {
    [[gnu::cleanup(rf_accumulator_finish)]] struct accumulator accumulator = {};
    struct frame_state frame = begin_frame(&accumulator, context, shot, time, nullptr, error);
    frame.settings.compile_only = true;
    return render_sample(&frame, 0, nullptr);
}

bool rf_frame_render(struct accumulator *accumulator, const struct gpu_context *context, struct shot *shot, double time,
                     struct watchdog *watchdog, struct image *image, struct rf_error *error) {
    struct frame_state frame = begin_frame(accumulator, context, shot, time, watchdog, error);
    bool ok = advance_shader_buffers(&frame);
    if (ok)
        ok = shot->options->effects == EFFECTS_SPLIT ? render_split_frame(&frame, image)
                                                     : render_full_frame(&frame, image);
    rf_watchdog_disarm(watchdog);
    return ok;
}

bool rf_frame_can_overlap(struct accumulator *accumulator, const struct gpu_context *context, struct shot *shot) {
    struct frame_state frame = begin_frame(accumulator, context, shot, 0, nullptr, nullptr);
    return can_submit_samples(&frame) && frame.sample_count == 1 && shot->options->effects != EFFECTS_SPLIT;
}

bool rf_frame_submit(struct accumulator *accumulator, const struct gpu_context *context, struct shot *shot, double time,
                     struct watchdog *watchdog, struct rf_error *error) {
    struct frame_state frame = begin_frame(accumulator, context, shot, time, watchdog, error);
    bool ok = advance_shader_buffers(&frame);
    if (ok)
        ok = submit_sample(&frame, 0);
    rf_watchdog_disarm(watchdog);
    return ok;
}

bool rf_frame_collect(struct accumulator *accumulator, struct shot *shot, double time, struct watchdog *watchdog,
                      struct image *image, struct rf_error *error) {
    arm_drawing_watchdog(watchdog, shot, time);
    bool ok = rf_renderer_collect_frame(accumulator->renderer, image, error);
    rf_watchdog_disarm(watchdog);
    if (ok)
        unpremultiply_alpha(image);
    return ok;
}

static void free_buffers(struct accumulator *accumulator) {
    rf_image_finish(&accumulator->split_image);
    rf_distortion_pass_finish(&accumulator->distortion_pass);
    free(accumulator->sample_sums);
}

void rf_accumulator_release_scene(struct accumulator *accumulator) {
    if (accumulator->renderer)
        rf_renderer_release_scene(accumulator->renderer);
    free_buffers(accumulator);
    *accumulator = (struct accumulator){.renderer = accumulator->renderer};
}

void rf_accumulator_finish(struct accumulator *accumulator) {
    rf_renderer_destroy(accumulator->renderer);
    free_buffers(accumulator);
    *accumulator = (struct accumulator){};
}

size_t rf_frame_estimate_memory(struct frame_size size) {
    constexpr size_t BASE_BYTES = 150 << 20;
    constexpr size_t BYTES_PER_PIXEL = 100;
    return BASE_BYTES + BYTES_PER_PIXEL * (size_t)size.width * (size_t)size.height;
}
