#include "lower/lowering.h"

#include "lower/instancing.h"
#include "lower/pipeline.h"
#include "lower/uniforms.h"
#include "pass/fragment_list.h"

void rf_lowering_begin_frame(struct lowering *lowering, struct device_profile profile) {
#define UNIFORM_NAME(constant, name) name,
    static const char *const builtin_names[] = {UNIFORMS(UNIFORM_NAME)};
    struct command_list *commands = &lowering->commands;
    rf_command_list_reset(commands, profile);
    for (size_t slot = commands->uniform_names.count; slot < BUILTIN_UNIFORM_END; slot++)
        LIST_PUSH(commands->uniform_names, rf_string_duplicate(builtin_names[slot - 1]));
    lowering->shadow_pages = lowering->fragment_list = 0;
    rf_lowering_set_pass_list(lowering, nullptr);
}

void rf_lowering_finish(struct lowering *lowering) {
    rf_command_list_finish(&lowering->commands);
    rf_program_table_finish(&lowering->programs);
    LIST_FREE(lowering->targets);
}

void rf_lowering_set_pass_list(struct lowering *lowering, const struct pass_list *list) {
    lowering->list = list;
    lowering->targets.count = 0;
    lowering->cached_view = nullptr;
}

// Converts `rect`, in pixels of the frame, to texels of the texture of `target`.
static struct command_rect convert_rect(const struct target *target, struct gl_rect rect) {
    if (rf_gl_rect_is_empty(rect))
        return (struct command_rect){};
    return (struct command_rect){
        .x = rect.x0, .y = rect.y0 - target->first_row, .width = rect.x1 - rect.x0, .height = rect.y1 - rect.y0};
}

static struct command_target describe_target(const struct target *target) {
    static const enum pixel_format formats[] = {[FORMAT_DISPLAY_COLOR] = PIXEL_RGBA8,
                                                [FORMAT_HDR_COLOR] = PIXEL_RGBA16F,
                                                [FORMAT_LINEAR_DEPTH] = PIXEL_R32F,
                                                [FORMAT_NORMAL] = PIXEL_RGBA8,
                                                [FORMAT_ID] = PIXEL_RGBA8,
                                                [FORMAT_DEPTH_BUFFER] = PIXEL_DEPTH32F};
    struct command_target desc = {.format = formats[target->format],
                                  .width = target->width,
                                  .height = target->row_count ? target->row_count : target->height,
                                  .sample_count = target->sample_count,
                                  .mipmapped = target->mipmapped};
    // Multisampled targets and bands are short-lived, so they claim a whole texture.
    if (target->sample_count > 1 || target->row_count)
        desc.region = (struct command_rect){.width = desc.width, .height = desc.height};
    else
        desc.region = convert_rect(target, target->rect);
    return desc;
}

command_target_id rf_lowering_get_target(struct lowering *lowering, target_id target) {
    const struct target *source = rf_pass_list_get_target(lowering->list, target);
    if (!target)
        return 0;
    if (source->format == FORMAT_SHADOW)
        return lowering->shadow_pages;
    while (lowering->targets.count <= (size_t)target)
        LIST_PUSH(lowering->targets, 0);
    if (!lowering->targets.items[target])
        lowering->targets.items[target] = rf_command_list_add_target(&lowering->commands, describe_target(source));
    return lowering->targets.items[target];
}

// Sets the fields of the key that depend on the device.
static void apply_profile(struct program_variant *variant, const struct device_profile *profile) {
    struct variant_key *key = &variant->key;
    bool shades_fragments = key->kind == PROGRAM_MATERIAL && key->format != FORMAT_SHADOW;
    bool has_loops = (variant->shader && variant->shader->has_loops) ||
                     (variant->vertex_shader && variant->vertex_shader->has_loops);
    key->uniforms_as_varyings = profile->uniforms_as_varyings && shades_fragments;
    key->checks_loop_limit = profile->has_loop_limit && has_loops;
}

static struct geometry_desc describe_geometry(const struct pass_list *list, const struct draw *draw) {
    if (draw->shades_fragment_list)
        return rf_resource_describe_triangle();
    if (!draw->surface)
        return rf_resource_describe_vertices(list->vertices.items, list->vertices.count);
    return rf_resource_describe_mesh(draw->surface->item.mesh, rf_surface_has_persistent_mesh(draw->surface));
}

static void add_input_bindings(struct lowering *lowering, const struct draw_context *context) {
    struct command_list *commands = &lowering->commands;
    for (enum draw_input input = 0; input < INPUT_COUNT; input++) {
        if (!context->draw->inputs[input])
            continue;
        command_target_id target = rf_lowering_get_target(lowering, context->draw->inputs[input]);
        rf_command_list_add_binding(commands,
                                    (struct command_binding){.unit = UNIT_FIRST_INPUT + (int)input, .target = target});
    }
    if (context->variant->key.shadow_count && !context->variant->key.lists_shadows && lowering->shadow_pages) {
        rf_command_list_add_binding(
            commands, (struct command_binding){.unit = UNIT_SHADOW_PAGES, .target = lowering->shadow_pages});
        rf_command_list_add_binding(
            commands, (struct command_binding){.unit = UNIT_SHADOW_TABLE, .texture = TEXTURE_KEY_SHADOW_TABLE});
    }
}

static struct command_range get_view_uniforms(struct lowering *lowering, const struct draw_context *context) {
    if (lowering->cached_view != context->pass->view) {
        size_t first_uniform = lowering->commands.uniforms.count;
        rf_uniforms_add_for_view(context);
        lowering->view_uniforms = rf_command_range_make(first_uniform, lowering->commands.uniforms.count);
        lowering->cached_view = context->pass->view;
    }
    return lowering->view_uniforms;
}

// Adds the uniforms and the bindings that the result refers to.
static struct command_state build_state(struct lowering *lowering, const struct pass *pass, const struct draw *draw) {
    struct command_list *commands = &lowering->commands;
    struct program_variant variant = rf_variant_select(lowering->list, pass, draw);
    apply_profile(&variant, &commands->profile);
    struct draw_context context = {
        .commands = commands, .list = lowering->list, .pass = pass, .draw = draw, .variant = &variant};
    context.guard_band_pixels = rf_pipeline_get_guard_band(&context);
    struct command_state state = {.output = rf_pipeline_select_output_state(&context),
                                  .raster = rf_pipeline_select_raster_state(&context),
                                  .geometry = describe_geometry(lowering->list, draw)};
    state.program = rf_program_table_intern_variant(&lowering->programs, &variant);
    state.view_uniforms = get_view_uniforms(lowering, &context);
    size_t first_uniform = commands->uniforms.count, first_binding = commands->bindings.count;
    rf_uniforms_add_for_draw(&context);
    add_input_bindings(lowering, &context);
    state.uniforms = rf_command_range_make(first_uniform, commands->uniforms.count);
    state.bindings = rf_command_range_make(first_binding, commands->bindings.count);
    return state;
}

// Returns the rectangle in which fragment lists are shaded. It stays allocated, since each view image needs it again.
static command_target_id get_fragment_list_target(struct lowering *lowering) {
    if (!lowering->fragment_list)
        lowering->fragment_list = rf_command_list_add_target(
            &lowering->commands,
            (struct command_target){.format = PIXEL_RGBA32F,
                                    .width = FRAGMENT_LIST_WIDTH,
                                    .height = FRAGMENT_LIST_HEIGHT,
                                    .sample_count = 1,
                                    .region = {.width = FRAGMENT_LIST_WIDTH, .height = FRAGMENT_LIST_HEIGHT}});
    return lowering->fragment_list;
}

static void add_pass(struct lowering *lowering, const struct pass *pass) {
    const struct pass_list *list = lowering->list;
    const struct target *target = rf_pass_get_target(list, pass);
    struct command_pass command = {.depth_layer = target->layer_index,
                                   .rect = convert_rect(target, pass->scissor),
                                   .depth_pixels = pass->initial_depths,
                                   .clears_depth = pass->clears_depth,
                                   .depth_clear_value = pass->depth_clear_value};
    command.color = rf_lowering_get_target(lowering, pass->color);
    command.depth = rf_lowering_get_target(lowering, pass->depth);
    if (pass->visibility_index) {
        command.deferred_target = command.color;
        command.color = get_fragment_list_target(lowering);
        command.texel_unit = UNIT_FRAGMENT_TEXELS;
        command.rect = (struct command_rect){};
    }
    rf_command_list_begin_pass(&lowering->commands, command);
    for (size_t i = 0; i < pass->draw_count; i++) {
        const struct draw *draw = &list->draws.items[pass->first_draw + i];
        struct command_state state = build_state(lowering, pass, draw);
        if (lowering->commands.profile.instancing && !draw->index_count &&
            rf_instancing_merge_state(&lowering->commands, &lowering->programs, &state))
            continue;
        uint32_t state_index = rf_command_list_add_state(&lowering->commands, &state);
        rf_command_list_add_draw(
            &lowering->commands,
            (struct command_draw){.state_index = state_index,
                                  .index_count = (uint32_t)draw->index_count,
                                  .indices = draw->index_count ? list->indices.items + draw->first_index : nullptr,
                                  .scissor = command.rect});
    }
}

void rf_lowering_add_passes(struct lowering *lowering, size_t first_pass_index, size_t end_pass_index) {
    for (size_t i = first_pass_index; i < end_pass_index; i++)
        add_pass(lowering, &lowering->list->passes.items[i]);
}

void rf_lowering_set_shadow_maps(struct lowering *lowering, const struct shadow_passes *shadows) {
    struct command_target pages = {.format = PIXEL_DEPTH32F,
                                   .width = SHADOW_PAGE_SIZE,
                                   .height = SHADOW_PAGE_SIZE,
                                   .sample_count = 1,
                                   .layer_count = (int)shadows->layers.count};
    struct texture_desc page_table = {.key = TEXTURE_KEY_SHADOW_TABLE,
                                      .version = shadows->frame_index,
                                      .format = PIXEL_RGBA32F,
                                      .sampler = {.wrap_u = SAMPLER_CLAMP, .wrap_v = SAMPLER_CLAMP},
                                      .width = SHADOW_TABLE_WIDTH,
                                      .height = (int)(shadows->page_table.count / SHADOW_TABLE_WIDTH),
                                      .pixels = shadows->page_table.items};
    lowering->shadow_pages = rf_command_list_add_target(&lowering->commands, pages);
    rf_command_list_set_texture(&lowering->commands, page_table);
}
