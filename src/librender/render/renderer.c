#include "render/renderer.h"

#include "gpu/executor.h"
#include "gpu/readback_queue.h"
#include "lower/lowering.h"
#include "pass/frame_passes.h"
#include "render/cpu_bloom.h"
#include "render/deferred_shading.h"
#include "render/image_runner.h"
#include "render/readback.h"
#include "visibility/optimizer.h"
#include "visibility/page_store.h"

static_assert(MAX_PENDING_FRAMES == READBACK_QUEUE_CAPACITY);

struct pending_frame {
    struct readback_desc readback;
    bool is_opaque; // an image shader's alpha has no meaning
};

struct renderer {
    struct device_capabilities device;
    struct view_tree view_tree;
    struct shadow_plan shadow_plan;
    struct shadow_passes shadow_passes;
    bool rasterizes_shadows; // the CPU draws the cached pages
    struct page_store page_store;
    struct frame_passes frame_passes;
    struct optimizer optimizer;
    struct deferred_shading deferred_shading;
    struct lowering lowering;
    struct executor executor;
    struct image_runner image_runner;
    struct byte_buffer readback_buffer;
    struct readback_queue readback_queue;
    struct pending_frame pending_frames[MAX_PENDING_FRAMES]; // by entry of readback_queue
};

// The image that the executor has drawn.
struct scene_output {
    command_target_id target;
    const struct pass_list *cpu_bloom_list; // if the list's final bloom remains to be applied to `target`
};

static void init_renderer(struct renderer *renderer, struct device_capabilities device) {
    *renderer =
        (struct renderer){.device = device, .deferred_shading.lookup_sources = &renderer->optimizer.lookup_sources};
    struct device_profile profile = rf_device_profile_select(renderer->device, false);
    rf_executor_init(&renderer->executor, &renderer->lowering.commands,
                     rf_program_table_get_provider(&renderer->lowering.programs));
    renderer->image_runner = (struct image_runner){.textures = &renderer->executor.textures,
                                                   .has_loop_limit = profile.has_loop_limit,
                                                   .is_asynchronous = profile.is_asynchronous};
}

struct renderer *rf_renderer_create(const struct gpu_context *context) {
    struct renderer *renderer = rf_memory_alloc_zeroed(1, sizeof *renderer);
    init_renderer(renderer, (struct device_capabilities){.is_software = context->is_software,
                                                         .is_llvmpipe = context->is_llvmpipe,
                                                         .forces_gpu_profile = context->forces_gpu_profile,
                                                         .max_texture_size = context->max_texture_size});
    return renderer;
}

static void finish_renderer(struct renderer *renderer) {
    rf_readback_queue_finish(&renderer->readback_queue);
    rf_image_runner_finish(&renderer->image_runner);
    rf_executor_finish(&renderer->executor);
    rf_lowering_finish(&renderer->lowering);
    rf_deferred_shading_finish(&renderer->deferred_shading);
    rf_optimizer_finish(&renderer->optimizer);
    rf_frame_passes_finish(&renderer->frame_passes);
    rf_page_store_finish(&renderer->page_store);
    rf_shadow_passes_finish(&renderer->shadow_passes);
    rf_shadow_plan_finish(&renderer->shadow_plan);
    rf_view_tree_finish(&renderer->view_tree);
    LIST_FREE(renderer->readback_buffer);
}

void rf_renderer_destroy(struct renderer *renderer) {
    if (renderer)
        finish_renderer(renderer);
    free(renderer);
}

// A custom shader belongs to the scene.
static void remove_custom_programs(struct renderer *renderer) {
    struct program_table *table = &renderer->lowering.programs;
    for (size_t i = table->entries.count; i-- > 0;) {
        if (!table->entries.items[i].variant.shader && !table->entries.items[i].variant.vertex_shader)
            continue;
        table->entries.items[i] = table->entries.items[--table->entries.count];
        rf_program_cache_move_program(&renderer->executor.programs, table->entries.count, i);
    }
}

void rf_renderer_release_scene(struct renderer *renderer) {
    constexpr size_t max_kept_programs = 64; // bounds the memory; the driver's disk cache has the others
    struct program_table table = {};
    struct program_cache cache = {};
    struct string_list uniform_names = {}; // the slots by which the programs cache their uniform locations
    remove_custom_programs(renderer);
    if (renderer->lowering.programs.entries.count <= max_kept_programs) {
        table = renderer->lowering.programs;
        cache = renderer->executor.programs;
        uniform_names = renderer->lowering.commands.uniform_names;
        renderer->lowering.programs = (struct program_table){};
        renderer->executor.programs = (struct program_cache){};
        renderer->lowering.commands.uniform_names = (struct string_list){};
    }
    finish_renderer(renderer);
    init_renderer(renderer, renderer->device);
    renderer->lowering.programs = table;
    renderer->executor.programs.programs = cache.programs;
    renderer->lowering.commands.uniform_names = uniform_names;
}

enum rf_sample_type rf_renderer_get_sample_type(const struct frame_options *options) {
    if (options->linear_output && (options->aov == AOV_COLOR || options->aov == AOV_DEPTH))
        return RF_SAMPLE_F32;
    return options->aov == AOV_DEPTH ? RF_SAMPLE_U16 : RF_SAMPLE_U8;
}

static bool check_frame_size(const struct renderer *renderer, const struct frame_options *options,
                             struct rf_error *error) {
    int limit = renderer->device.max_texture_size;
    if (MAX(options->width, options->height) > limit)
        return FAIL(
            error, RF_ERROR_DRIVER,
            "--size: %dx%d exceeds this device's limit of %d pixels a side; reduce the size or use another --device",
            options->width, options->height, limit);
    return true;
}

long rf_renderer_count_pending_steps(struct renderer *renderer, const struct render_settings *settings, double time) {
    renderer->image_runner.shader = settings->image_shader;
    return settings->image_shader ? rf_image_runner_count_pending_steps(&renderer->image_runner, time) : 0;
}

bool rf_renderer_run_step(struct renderer *renderer, const struct render_settings *settings, double time,
                          struct rf_error *error) {
    if (!check_frame_size(renderer, &settings->frame, error))
        return false;
    return rf_image_runner_run_step(&renderer->image_runner, &settings->frame, time, error);
}

// Lowers the first `pass_count` passes of `list` at once, so that their targets' lifetimes are known, and executes
// them.
static bool run_passes(struct renderer *renderer, const struct pass_list *list, size_t pass_count,
                       struct rf_error *error) {
    struct lowering *lowering = &renderer->lowering;
    struct executor *executor = &renderer->executor;
    size_t first_command_pass = lowering->commands.passes.count;
    rf_lowering_set_pass_list(lowering, list);
    rf_lowering_add_passes(lowering, 0, pass_count);
    for (size_t i = 0; i < pass_count && !executor->sharing.compile_only; i++) {
        const struct pass *pass = &list->passes.items[i];
        if (!pass->visibility_index)
            continue;
        if (!rf_executor_run_passes(executor, first_command_pass + i + 1, error))
            return false;
        if (!rf_deferred_shading_run_pass(&renderer->deferred_shading, executor, lowering, pass,
                                          &renderer->optimizer.buffers.items[pass->visibility_index - 1], error))
            return false;
    }
    return rf_executor_run_passes(executor, lowering->commands.passes.count, error);
}

static bool run_shadow_passes(struct renderer *renderer, const struct pass_list *list, struct rf_error *error) {
    if (!renderer->rasterizes_shadows)
        return run_passes(renderer, list, list->passes.count, error);
    struct page_store *store = &renderer->page_store;
    rf_page_store_resize(store, renderer->shadow_passes.layers.count);
    renderer->optimizer.lookup_sources.shadow_pages = store->depths;
    renderer->optimizer.lookup_sources.page_table = renderer->shadow_passes.page_table.items;
    for (size_t pass_index = 0; pass_index < list->passes.count;) {
        float *depths = rf_page_store_draw_page(store, &renderer->optimizer.rasterizer.setup, list, &pass_index);
        if (!store->list.draws.count)
            continue;
        if (!run_passes(renderer, &store->list, store->list.passes.count, error))
            return false;
        if (!renderer->executor.sharing.compile_only)
            rf_executor_read_depths(&renderer->executor, depths);
    }
    return true;
}

static bool upload_shadow_pages(struct renderer *renderer, struct rf_error *error) {
    struct page_store *store = &renderer->page_store;
    if (!renderer->rasterizes_shadows || !renderer->shadow_plan.required_page_count)
        return true;
    rf_page_store_list_uploads(store, &renderer->shadow_passes);
    bool succeeded = run_passes(renderer, &store->list, store->list.passes.count, error);
    if (!succeeded)
        renderer->shadow_passes.layers.count = 0;
    return succeeded;
}

static bool draw_shadows(struct renderer *renderer, struct rf_error *error) {
    struct shadow_passes *shadows = &renderer->shadow_passes;
    if (!rf_shadow_plan_build(&renderer->shadow_plan, &renderer->view_tree, error))
        return false;
    if (!renderer->shadow_plan.required_page_count)
        return true;
    // A float image would show the rounding of the CPU's pages. The cache must not mix the two kinds.
    bool rasterizes_shadows =
        renderer->lowering.commands.profile.finds_visibility_first && !renderer->view_tree.options.linear_output;
    if (rasterizes_shadows != renderer->rasterizes_shadows)
        shadows->layers.count = 0;
    renderer->rasterizes_shadows = rasterizes_shadows;
    rf_shadow_passes_build(shadows, &renderer->shadow_plan, &renderer->view_tree);
    rf_lowering_set_shadow_maps(&renderer->lowering, shadows);
    bool succeeded = run_shadow_passes(renderer, &shadows->list, error);
    if (!succeeded || renderer->executor.sharing.compile_only)
        shadows->layers.count = 0; // the pages were not drawn, so none may count as cached
    return succeeded;
}

static bool draw_scene(struct renderer *renderer, const struct snapshot *snapshot,
                       const struct render_settings *settings, struct scene_output *output, struct rf_error *error) {
    struct lowering *lowering = &renderer->lowering;
    struct device_profile profile = rf_device_profile_select(renderer->device, settings->frame.disable_optimizer);
    rf_lowering_begin_frame(lowering, profile);
    rf_executor_begin_frame(&renderer->executor, (struct compile_sharing){.jobs = settings->compile_jobs,
                                                                          .compile_only = settings->compile_only});
    rf_view_tree_build(&renderer->view_tree, snapshot, &settings->frame);
    if (!draw_shadows(renderer, error))
        return false;

    rf_frame_passes_build(&renderer->frame_passes, &renderer->view_tree);
    const struct pass_list *list = &renderer->frame_passes.list;
    if (profile.finds_visibility_first) {
        rf_optimizer_rewrite_passes(&renderer->optimizer, list);
        list = &renderer->optimizer.list;
        if (renderer->optimizer.samples_shadow_pages && !upload_shadow_pages(renderer, error))
            return false;
    }
    bool allows_cpu_bloom = profile.cpu_bloom && !settings->image_shader && !settings->transparent;
    size_t pass_count = allows_cpu_bloom ? rf_cpu_bloom_find_first_pass(list) : list->passes.count;
    if (!run_passes(renderer, list, pass_count, error))
        return false;
    // The last pass draws the output, so that target stays live.
    output->target = rf_lowering_get_target(lowering, list->passes.items[pass_count - 1].color);
    output->cpu_bloom_list = pass_count < list->passes.count ? list : nullptr;
    return true;
}

static void set_opaque_alpha(struct image *image) {
    if (image->channel_count != 4)
        return;
    for (size_t index = 3; index < rf_image_get_sample_count(image); index += 4)
        if (image->type == RF_SAMPLE_F32)
            image->pixels_f32[index] = 1;
        else
            image->pixels[index] = UINT8_MAX;
}

// Applies the image shader, if there is one, and binds the framebuffer that holds the result.
static bool bind_final_image(struct renderer *renderer, const struct render_settings *settings, double time,
                             command_target_id scene_target, struct rf_error *error) {
    if (!settings->image_shader)
        return rf_executor_bind_for_readback(&renderer->executor, scene_target, error);
    texture_handle scene_texture = rf_target_pool_get_texture(&renderer->executor.targets, scene_target);
    return rf_image_runner_draw_frame(&renderer->image_runner, &settings->frame, time, scene_texture, error);
}

// Unless compile_only is set, leaves the framebuffer that holds the result bound.
static bool draw_image(struct renderer *renderer, const struct snapshot *snapshot,
                       const struct render_settings *settings, struct scene_output *scene, struct rf_error *error) {
    const struct image_shader *shader = settings->image_shader;
    renderer->image_runner.shader = shader;
    if (!check_frame_size(renderer, &settings->frame, error))
        return false;
    if ((!shader || shader->reads_scene) && !draw_scene(renderer, snapshot, settings, scene, error))
        return false;
    if (settings->compile_only)
        return true;
    return bind_final_image(renderer, settings, snapshot->time, scene->target, error);
}

static struct readback_desc describe_readback(const struct snapshot *snapshot, const struct render_settings *settings) {
    return (struct readback_desc){.layout = {.width = settings->frame.width,
                                             .height = settings->frame.height,
                                             .channel_count = settings->transparent ? 4 : 3,
                                             .type = rf_renderer_get_sample_type(&settings->frame)},
                                  .aov = settings->frame.aov,
                                  .far_distance = snapshot->camera.far};
}

static void ensure_pixels(struct image *image, const struct image *layout) {
    if (!image->pixels)
        rf_image_init_with_type(image, layout->width, layout->height, layout->channel_count, layout->type);
}

bool rf_renderer_is_asynchronous(const struct renderer *renderer) {
    return rf_device_profile_select(renderer->device, false).is_asynchronous;
}

bool rf_renderer_submit_frame(struct renderer *renderer, const struct snapshot *snapshot,
                              const struct render_settings *settings, struct rf_error *error) {
    if (!draw_image(renderer, snapshot, settings, &(struct scene_output){}, error))
        return false;
    if (!rf_executor_end_frame(&renderer->executor, error))
        return false;
    struct readback_desc readback = describe_readback(snapshot, settings);
    struct command_rect rect = {.width = readback.layout.width, .height = readback.layout.height};
    size_t index = rf_readback_queue_push(&renderer->readback_queue, rect, rf_readback_select_format(&readback));
    renderer->pending_frames[index] =
        (struct pending_frame){.readback = readback, .is_opaque = settings->image_shader != nullptr};
    return true;
}

bool rf_renderer_collect_frame(struct renderer *renderer, struct image *image, struct rf_error *error) {
    const struct pending_frame *frame = &renderer->pending_frames[renderer->readback_queue.first_index];
    ensure_pixels(image, &frame->readback.layout);
    const void *pixels = rf_readback_queue_map_oldest(&renderer->readback_queue, error);
    if (!pixels)
        return false;
    rf_readback_convert_pixels(image, &frame->readback, pixels);
    rf_readback_queue_pop(&renderer->readback_queue);
    if (frame->is_opaque)
        set_opaque_alpha(image);
    return true;
}

void rf_renderer_cancel_frames(struct renderer *renderer) {
    rf_readback_queue_clear(&renderer->readback_queue);
}

static bool draw_frame_through_queue(struct renderer *renderer, const struct snapshot *snapshot,
                                     const struct render_settings *settings, struct image *image,
                                     struct rf_error *error) {
    rf_renderer_cancel_frames(renderer); // left by a failure
    if (!rf_renderer_submit_frame(renderer, snapshot, settings, error))
        return false;
    return rf_renderer_collect_frame(renderer, image, error);
}

bool rf_renderer_draw_frame(struct renderer *renderer, const struct snapshot *snapshot,
                            const struct render_settings *settings, struct image *image, struct rf_error *error) {
    if (rf_renderer_is_asynchronous(renderer) && !settings->compile_only)
        return draw_frame_through_queue(renderer, snapshot, settings, image, error);
    struct scene_output scene = {};
    if (!draw_image(renderer, snapshot, settings, &scene, error))
        return false;
    if (settings->compile_only)
        return true;
    struct readback_desc readback = describe_readback(snapshot, settings);
    ensure_pixels(image, &readback.layout);
    if (scene.cpu_bloom_list)
        rf_cpu_bloom_run_passes(scene.cpu_bloom_list, image);
    else
        rf_readback_read_image(image, &readback, &renderer->readback_buffer);
    if (settings->image_shader)
        set_opaque_alpha(image);
    return rf_executor_end_frame(&renderer->executor, error);
}
