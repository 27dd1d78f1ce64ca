// The entry points of <render-frames/render.h>.
#include <render-frames/render.h>

#include <fenv.h>

#include "api/buffer.h"
#include "api/options.h"
#include "scene/object_id.h"
#include "shot/frame.h"
#include "shot/shot_camera.h"

struct rf_renderer {
    struct owned_shot_options options;
    struct shot shot;
    struct gpu_context context;
    struct accumulator accumulator;
    struct object_label_list labels;
    struct image image; // the last frame, kept to reuse its memory
    bool is_corrupt;    // a failed allocation interrupted a frame
};

struct open_call {
    const struct rf_render_options *options;
    struct rf_renderer *renderer;
};

struct draw_call {
    struct rf_renderer *renderer;
    double time;
    enum aov pass;
    const struct rf_render_buffer *buffer;
};

// Indexed by enum rf_render_pass.
static const enum aov pass_aovs[] = {AOV_COLOR, AOV_DEPTH, AOV_NORMAL, AOV_ID, AOV_NAN};

// Calls `function` under rf_memory_run_guarded, and restores the host's EGL binding. The host's rounding mode and
// flush-to-zero flags would change pixels, and its traps would fire on NaN, so the call uses the default environment.
// `gpu_context` is the context that `function` may use, or nullptr.
static bool run_isolated(guarded_fn *function, void *call, const struct gpu_context *gpu_context,
                         struct rf_error *error) {
    bool is_locked = gpu_context && rf_gpu_lock_driver(gpu_context);
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    struct egl_binding host_binding = rf_gpu_save_binding();
    bool ok = rf_memory_run_guarded(function, call, error);
    bool is_restored = rf_gpu_restore_binding(&host_binding);
    fesetenv(&host_environment);
    if (is_locked)
        rf_gpu_unlock_driver();
    if (!is_restored)
        return FAIL(error, RF_ERROR_DRIVER,
                    "cannot make the caller's EGL context current again; release a context or surface before "
                    "destroying it");
    return ok;
}

static bool load_shot(void *context, struct rf_error *error) {
    struct open_call *call = context;
    call->renderer = rf_memory_alloc_zeroed(1, sizeof *call->renderer);
    struct rf_renderer *renderer = call->renderer;
    if (!rf_api_options_init(&renderer->options, call->options, error))
        return false;
    if (!rf_shot_init(&renderer->shot, &renderer->options.options, nullptr, error) ||
        !rf_shot_adopt_camera_size(&renderer->shot, &renderer->options.options, error))
        return false;
    rf_scene_list_object_labels(renderer->shot.scene, &renderer->labels);
    return true;
}

static bool open_context(void *context, struct rf_error *error) {
    struct open_call *call = context;
    return rf_gpu_context_init(&call->renderer->context,
                               (struct gpu_context_desc){.device_index = call->options->device}, error);
}

struct rf_renderer *rf_render_open_renderer(const struct rf_render_options *options, struct rf_error *error) {
    if (!options) {
        rf_error_set(error, RF_ERROR_MISSING_VALUE,
                     "options is NULL; pass the result of rf_render_get_default_options");
        return nullptr;
    }
    struct open_call call = {.options = options};
    struct rf_error call_error; // the modules may also write an error from which they then recover
    if (run_isolated(load_shot, &call, nullptr, &call_error) &&
        run_isolated(open_context, &call, &call.renderer->context, &call_error))
        return call.renderer;
    rf_render_close_renderer(call.renderer);
    *error = call_error;
    return nullptr;
}

static bool close_renderer(void *context, struct rf_error *error) {
    struct rf_renderer *renderer = context;
    // The accumulator deletes GL objects by name, which must never reach the host's context. If the renderer's context
    // is lost and the host's cannot be released, the accumulator is leaked instead.
    if (!renderer->accumulator.renderer || rf_gpu_context_make_current(&renderer->context, error) ||
        rf_gpu_release_current_context())
        rf_accumulator_finish(&renderer->accumulator);
    rf_gpu_context_finish(&renderer->context);
    rf_image_finish(&renderer->image);
    LIST_FREE(renderer->labels);
    rf_shot_finish(&renderer->shot);
    rf_api_options_finish(&renderer->options);
    free(renderer);
    return true;
}

void rf_render_close_renderer(struct rf_renderer *renderer) {
    struct rf_error ignored_error;
    if (renderer)
        run_isolated(close_renderer, renderer, &renderer->context, &ignored_error);
}

struct rf_render_info rf_render_get_info(const struct rf_renderer *renderer) {
    const struct shot *shot = &renderer->shot;
    return (struct rf_render_info){.width = shot->options->size.width,
                                   .height = shot->options->size.height,
                                   .duration_seconds = shot->options->frame_count
                                                           ? rf_shot_frames_to_seconds(shot, shot->frame_count)
                                                           : rf_shot_get_duration(shot),
                                   .frames_per_second = shot->frame_rate.numerator / shot->frame_rate.denominator,
                                   .frame_count = shot->frame_count,
                                   .warning_count = shot->scene->warnings.count,
                                   .driver = renderer->context.driver_description};
}

const char *rf_render_get_warning(const struct rf_renderer *renderer, size_t index) {
    const struct string_list *warnings = &renderer->shot.scene->warnings;
    return index < warnings->count ? warnings->items[index] : nullptr;
}

double rf_render_get_frame_time(const struct rf_renderer *renderer, size_t frame_index) {
    return rf_shot_get_time(&renderer->shot, frame_index);
}

const char *rf_render_get_object_name(const struct rf_renderer *renderer, uint32_t id) {
    LIST_FOR_EACH (label, renderer->labels)
        if (*label->id == id)
            return label->text;
    return nullptr;
}

static bool check_renderer(const struct rf_renderer *renderer, struct rf_error *error) {
    if (!renderer)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "renderer is NULL; check the result of rf_render_open_renderer");
    if (renderer->is_corrupt)
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY, "an earlier frame ran out of memory; close the renderer");
    return true;
}

static bool check_time(double time, struct rf_error *error) {
    if (!(fabs(time) <= MAX_SHOT_SECONDS))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "time_seconds is %g; expected %g to %g", time, -MAX_SHOT_SECONDS,
                    MAX_SHOT_SECONDS);
    return true;
}

struct renderer_call {
    struct rf_renderer *renderer;
    guarded_fn *function;
    void *context;
};

static bool run_marked(void *context, struct rf_error *error) {
    struct renderer_call *call = context;
    call->renderer->is_corrupt = true; // stays set if the guard unwinds
    bool ok = call->function(call->context, error);
    call->renderer->is_corrupt = false;
    return ok;
}

// Calls a function that modifies `renderer`, as run_isolated does. Leaves `error` unchanged on success.
static bool run_on_renderer(struct rf_renderer *renderer, guarded_fn *function, void *context, struct rf_error *error) {
    struct rf_error call_error;
    if (run_isolated(run_marked,
                     &(struct renderer_call){.renderer = renderer, .function = function, .context = context},
                     &renderer->context, &call_error))
        return true;
    *error = call_error;
    return false;
}

struct projection_call {
    struct shot *shot;
    enum projection_kind projection;
    double view_height;
};

static bool set_projection(void *context, struct rf_error *error) {
    const struct projection_call *call = context;
    if (!isnan(call->view_height) && !(call->view_height >= MIN_VIEW_HEIGHT && call->view_height <= MAX_VIEW_HEIGHT))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "view_height is %g; expected %g to %g, or NaN for the default",
                    call->view_height, MIN_VIEW_HEIGHT, MAX_VIEW_HEIGHT);
    return rf_shot_camera_set_projection(call->shot->scene, call->shot->camera_path, call->projection,
                                         call->view_height, error);
}

bool rf_render_set_projection(struct rf_renderer *renderer, enum rf_render_projection projection, double view_height,
                              struct rf_error *error) {
    if (!check_renderer(renderer, error))
        return false;
    if ((unsigned)projection > RF_RENDER_PROJECTION_ORTHOGRAPHIC)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "projection is %d; expected 0 to %d", (int)projection,
                    RF_RENDER_PROJECTION_ORTHOGRAPHIC);
    struct projection_call call = {.shot = &renderer->shot,
                                   .projection = projection == RF_RENDER_PROJECTION_ORTHOGRAPHIC
                                                     ? PROJECTION_ORTHOGRAPHIC
                                                     : PROJECTION_PERSPECTIVE,
                                   .view_height = view_height};
    return run_on_renderer(renderer, set_projection, &call, error);
}

struct camera_call {
    struct shot *shot;
    double time;
    struct rf_render_camera *result;
};

static void store_rows(mat4s matrix, float rows[4][4]) {
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            rows[row][column] = matrix.raw[column][row];
}

static bool get_camera(void *context, struct rf_error *error) {
    const struct camera_call *call = context;
    const struct frame_options *frame = &call->shot->settings.frame;
    const struct camera *camera = &call->shot->snapshot.camera;
    if (!check_time(call->time, error) ||
        !rf_shot_evaluate_pose(call->shot, rf_shot_round_time(call->time), nullptr, error))
        return false;
    struct camera_intrinsics intrinsics = rf_camera_compute_intrinsics(camera, frame->width, frame->height);
    *call->result =
        (struct rf_render_camera){.world = camera->world->name,
                                  .kind = rf_camera_is_orthographic(camera) ? RF_RENDER_PROJECTION_ORTHOGRAPHIC
                                                                            : RF_RENDER_PROJECTION_PERSPECTIVE,
                                  .fx = intrinsics.fx,
                                  .fy = intrinsics.fy,
                                  .cx = intrinsics.cx,
                                  .cy = intrinsics.cy,
                                  .near_distance = camera->near,
                                  .far_distance = camera->far};
    store_rows(camera->pose, call->result->camera_to_world);
    store_rows(rf_camera_compute_view_matrix(camera), call->result->view);
    store_rows(rf_camera_compute_projection(camera, (float)frame->width / (float)frame->height),
               call->result->projection);
    return true;
}

bool rf_render_get_camera(struct rf_renderer *renderer, double time_seconds, struct rf_render_camera *camera,
                          struct rf_error *error) {
    if (!check_renderer(renderer, error))
        return false;
    if (!camera)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "camera is NULL; pass the address of a struct rf_render_camera");
    struct camera_call call = {.shot = &renderer->shot, .time = time_seconds, .result = camera};
    return run_on_renderer(renderer, get_camera, &call, error);
}

static bool render_to_buffer(const struct draw_call *call, struct rf_error *error) {
    struct rf_renderer *renderer = call->renderer;
    struct shot *shot = &renderer->shot;
    struct image *image = &renderer->image;
    enum rf_sample_type buffer_type = rf_api_buffer_get_sample_type(call->buffer);
    if (!rf_shot_set_output(shot, call->pass, buffer_type == RF_SAMPLE_F32, error))
        return false;
    if (!rf_gpu_context_make_current(&renderer->context, error))
        return false;
    if (image->type != rf_renderer_get_sample_type(&shot->settings.frame) ||
        image->channel_count != (shot->settings.transparent ? 4 : 3))
        rf_image_finish(image);
    if (!rf_frame_render(&renderer->accumulator, &renderer->context, shot, rf_shot_round_time(call->time), nullptr,
                         image, error)) {
        rf_accumulator_finish(&renderer->accumulator); // its caches may hold a partial frame
        return false;
    }
    rf_image_convert_sample_type(image, buffer_type);
    rf_api_buffer_store_image(call->buffer, image);
    return true;
}

static bool draw_frame(void *context, struct rf_error *error) {
    const struct draw_call *call = context;
    return check_time(call->time, error) ? render_to_buffer(call, error) : false;
}

bool rf_render_draw_frame(struct rf_renderer *renderer, double time_seconds, enum rf_render_pass pass,
                          const struct rf_render_buffer *buffer, struct rf_error *error) {
    if (!check_renderer(renderer, error))
        return false;
    if ((size_t)pass >= ARRAY_SIZE(pass_aovs))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "pass is %d; expected 0 to %d", (int)pass, RF_RENDER_PASS_NAN);
    if (!rf_api_buffer_validate(buffer, pass, renderer->shot.options, error))
        return false;
    struct draw_call call = {.renderer = renderer, .time = time_seconds, .pass = pass_aovs[pass], .buffer = buffer};
    return run_on_renderer(renderer, draw_frame, &call, error);
}
