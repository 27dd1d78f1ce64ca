#include "render/image_runner.h"

#include "gpu/context.h"
#include "gpu/fence.h"
#include "image/image.h"
#include "lower/resource.h"

static bool has_feedback(const struct image_shader *shader, size_t pass) {
    for (int channel_index = 0; channel_index < CHANNEL_COUNT; channel_index++)
        if (shader->passes[pass].channels[channel_index].kind == CHANNEL_BUFFER &&
            shader->passes[pass].channels[channel_index].pass_index == pass)
            return true;
    return false;
}

// Returns `frame` with the size of the pass's target.
static struct fullscreen_state resize_for_pass(struct fullscreen_state frame, const struct image_pass *pass) {
    vec2s size = pass->fixed_size.x > 0 ? pass->fixed_size
                                        : glms_vec2_scale(VEC2((float)frame.width, (float)frame.height),
                                                          pass->size_scale > 0 ? pass->size_scale : 1);
    frame.width = (int)CLAMP(size.x, 1, MAX_IMAGE_DIMENSION);
    frame.height = (int)CLAMP(size.y, 1, MAX_IMAGE_DIMENSION);
    return frame;
}

static struct fullscreen_state get_pass_state(const struct image_runner *runner, size_t index) {
    return resize_for_pass(runner->fullscreen, &runner->shader->passes[index]);
}

static void bind_buffer(const struct image_runner *runner, size_t index, struct fullscreen_target target) {
    struct fullscreen_state state = get_pass_state(runner, index);
    rf_fullscreen_bind_target(&state, target);
}

size_t rf_image_runner_compute_memory_size(const struct image_shader *shader, int width, int height) {
    size_t pixel_thirds = 0; // mipmaps add a third
    for (size_t i = 0; i < shader->buffer_count; i++) {
        const struct image_pass *pass = &shader->passes[shader->buffer_order[i]];
        struct fullscreen_state state =
            resize_for_pass((struct fullscreen_state){.width = width, .height = height}, pass);
        pixel_thirds += (size_t)(1 + has_feedback(shader, shader->buffer_order[i])) * (pass->has_mipmaps ? 4 : 3) *
                        (size_t)state.width * (size_t)state.height;
    }
    return pixel_thirds * sizeof(vec4s) / 3;
}

static bool needs_loop_check(const struct image_runner *runner, const struct image_pass *pass) {
    return runner->has_loop_limit && pass->shader->has_loops;
}

// A shader that is valid GLSL ES keeps that meaning, and needs no extension.
static program_handle create_program(const struct image_pass *pass, struct image_program_options options,
                                     struct rf_error *error) {
    struct rf_error es_error, desktop_error;
    program_handle program = rf_program_create(rf_image_program_describe(pass, options), &es_error);
    bool retries = !program && es_error.code == RF_ERROR_SHADER && pass->may_be_desktop_glsl;
    options.uses_desktop_rules = true;
    if (retries)
        program = rf_program_create(rf_image_program_describe(pass, options), &desktop_error);
    if (!program)
        *error = retries && !strstr(desktop_error.message, IMPLICIT_CONVERSIONS_EXTENSION) ? desktop_error : es_error;
    return program;
}

static bool init_pass(struct image_runner *runner, const struct frame_options *options, size_t index,
                      struct rf_error *error) {
    const struct image_pass *pass = &runner->shader->passes[index];
    bool is_buffer = index > 0;
    struct image_program_options program_options = {.detects_nan = options->aov == AOV_NAN && !is_buffer,
                                                    .checks_loop_limit = needs_loop_check(runner, pass),
                                                    .has_jitter =
                                                        !is_buffer && !glms_vec2_eq(options->jitter_pixels, 0)};
    runner->programs[index] = create_program(pass, program_options, error);
    if (!runner->programs[index])
        return false;
    struct fullscreen_state state = get_pass_state(runner, index);
    int target_count = is_buffer ? 1 + has_feedback(runner->shader, index) : 0;
    for (int i = 0; i < target_count; i++)
        if (!rf_fullscreen_init_target(&state, &runner->buffers[index][i], pass->is_rgba8 ? PIXEL_RGBA8 : PIXEL_RGBA32F,
                                       pass->has_mipmaps, error))
            return false;
    return true;
}

// Creates the resources of the loop check, if a pass needs them. All targets share its depth buffer.
static bool ensure_loop_check(struct image_runner *runner, struct rf_error *error) {
    struct fullscreen_state largest = runner->fullscreen;
    bool is_needed = false;
    for (size_t i = 0; i < runner->shader->pass_count; i++) {
        is_needed |= needs_loop_check(runner, &runner->shader->passes[i]);
        largest.width = MAX(largest.width, get_pass_state(runner, i).width);
        largest.height = MAX(largest.height, get_pass_state(runner, i).height);
    }
    if (!is_needed || runner->fullscreen.loop_check_program)
        return true;
    bool ok = rf_fullscreen_init_loop_check(
        &largest, rf_image_program_describe(nullptr, (struct image_program_options){}), error);
    largest.width = runner->fullscreen.width;
    largest.height = runner->fullscreen.height;
    runner->fullscreen = largest;
    return ok;
}

// Creates everything except the program of the image pass, which depends on the frame's jitter.
static bool ensure_resources(struct image_runner *runner, const struct frame_options *options, struct rf_error *error) {
    if (runner->output.framebuffer)
        return true;
    runner->fullscreen.width = options->width;
    runner->fullscreen.height = options->height;
    if (!ensure_loop_check(runner, error))
        return false;
    for (size_t i = 1; i < runner->shader->pass_count; i++)
        if (!runner->programs[i] && !init_pass(runner, options, i, error))
            return false;
    enum pixel_format format = options->linear_output || options->aov == AOV_NAN ? PIXEL_RGBA16F : PIXEL_RGBA8;
    return rf_fullscreen_init_target(&runner->fullscreen, &runner->output, format, false, error);
}

static void bind_channels(const struct image_runner *runner, const struct image_pass *pass,
                          texture_handle scene_texture) {
    for (int channel_index = 0; channel_index < CHANNEL_COUNT; channel_index++) {
        const struct channel *channel = &pass->channels[channel_index];
        struct sampler_desc sampler = rf_resource_describe_sampler(channel->sampler);
        if (channel->kind == CHANNEL_BUFFER)
            rf_fullscreen_bind_texture(channel_index, runner->buffers[channel->pass_index]->texture, &sampler);
        else
            rf_fullscreen_bind_texture(channel_index, channel->kind == CHANNEL_SCENE ? scene_texture : 0, nullptr);
    }
}

// Draws into the bound target.
static bool draw_pass(struct image_runner *runner, size_t index, struct image_pass_inputs inputs,
                      texture_handle scene_texture, struct rf_error *error) {
    const struct image_pass *pass = &runner->shader->passes[index];
    program_handle program = runner->programs[index];
    inputs.width = get_pass_state(runner, index).width;
    inputs.height = get_pass_state(runner, index).height;
    inputs.mouse = runner->shader->mouse_pixels;
    rf_program_make_current(program);
    bind_channels(runner, pass, scene_texture);
    rf_image_program_set_uniforms(program, pass, &inputs, runner->textures);
    return rf_fullscreen_draw_triangle(&runner->fullscreen, program,
                                       needs_loop_check(runner, pass) ? pass->display_name : nullptr, error);
}

static void generate_mipmaps(const struct image_runner *runner, size_t index) {
    if (runner->shader->passes[index].has_mipmaps)
        rf_fullscreen_generate_mipmaps(runner->buffers[index][0]);
}

static void clear_buffers(const struct image_runner *runner) {
    for (size_t i = 0; i < runner->shader->buffer_count; i++) {
        const struct fullscreen_target *targets = runner->buffers[runner->shader->buffer_order[i]];
        for (int target_index = 0; target_index < 2 && targets[target_index].texture; target_index++) {
            bind_buffer(runner, runner->shader->buffer_order[i], targets[target_index]);
            rf_fullscreen_clear_target();
        }
        generate_mipmaps(runner, runner->shader->buffer_order[i]);
    }
}

static long time_to_step(double time) {
    return lround(IMAGE_SHADER_FRAME_RATE * time);
}

// Returns the next step to run for the frame at `time`, or the last step + 1 if none remains. Negative times use step
// 0.
static long get_next_step(const struct image_runner *runner, double time) {
    long last = MAX(time_to_step(time), 0);
    return runner->step_count == last + 1  ? runner->step_count
           : !runner->shader->has_feedback ? last
           : runner->step_count > last     ? 0
                                           : runner->step_count;
}

long rf_image_runner_count_pending_steps(const struct image_runner *runner, double time) {
    return runner->shader->buffer_count ? MAX(time_to_step(time), 0) + 1 - get_next_step(runner, time) : 0;
}

bool rf_image_runner_run_step(struct image_runner *runner, const struct frame_options *options, double time,
                              struct rf_error *error) {
    long step = get_next_step(runner, time);
    runner->step_count = 0; // in case this step fails
    if (!ensure_resources(runner, options, error))
        return false;
    if (step == 0)
        clear_buffers(runner);
    for (size_t i = 0; i < runner->shader->buffer_count; i++) {
        size_t index = runner->shader->buffer_order[i];
        struct fullscreen_target *targets = runner->buffers[index], latest = targets[targets[1].texture != 0];
        bind_buffer(runner, index, latest);
        if (!draw_pass(runner, index,
                       (struct image_pass_inputs){.time_seconds = (double)step / IMAGE_SHADER_FRAME_RATE,
                                                  .frame_index = (int)step},
                       0, error))
            return false;
        targets[targets[1].texture != 0] = *targets;
        *targets = latest;
        generate_mipmaps(runner, index);
    }
    // Waits, so that the time limit applies to each step separately.
    rf_fence_wait_until_idle(runner->is_asynchronous);
    runner->step_count = step + 1;
    return rf_gpu_check_errors("drawing a buffer", error);
}

bool rf_image_runner_draw_frame(struct image_runner *runner, const struct frame_options *options, double time,
                                texture_handle scene_texture, struct rf_error *error) {
    if (!ensure_resources(runner, options, error))
        return false;
    if (!runner->programs[0] && !init_pass(runner, options, 0, error))
        return false;
    rf_fullscreen_bind_target(&runner->fullscreen, runner->output);
    if (runner->shader->passes->shader->has_discard)
        rf_fullscreen_clear_target();
    return draw_pass(runner, 0,
                     (struct image_pass_inputs){.time_seconds = time,
                                                .frame_index = (int)time_to_step(time),
                                                .jitter = options->jitter_pixels},
                     scene_texture, error);
}

void rf_image_runner_finish(struct image_runner *runner) {
    for (size_t i = 0; runner->shader && i < runner->shader->pass_count; i++) {
        rf_program_destroy(runner->programs[i]);
        rf_fullscreen_finish_target(&runner->buffers[i][0]);
        rf_fullscreen_finish_target(&runner->buffers[i][1]);
    }
    rf_fullscreen_finish_target(&runner->output);
    rf_fullscreen_finish(&runner->fullscreen);
}
