#include "render/deferred_shading.h"

#include "gpu/batch.h"

// A draw's blocks are up to three rectangles: the rest of a strip, whole strips, and the start of another.
static void add_commands(struct deferred_shading *shading, uint32_t draw_index) {
    constexpr int blocks_per_strip = FRAGMENT_LIST_WIDTH / FRAGMENT_BLOCK_SIDE;
    const struct batch_draw *draw = &shading->batch.draws.items[draw_index];
    int end = (int)((draw->first_fragment + draw->fragment_count + FRAGMENT_BLOCK_SIZE - 1) / FRAGMENT_BLOCK_SIZE);
    for (int block = (int)(draw->first_fragment / FRAGMENT_BLOCK_SIZE); block < end;) {
        int column = block % blocks_per_strip, width = MIN(blocks_per_strip - column, end - block);
        int height = width == blocks_per_strip ? (end - block) / blocks_per_strip : 1;
        uint32_t vertex = (uint32_t)((block / blocks_per_strip + 1) * (blocks_per_strip + 1) + column);
        LIST_PUSH(shading->commands,
                  (struct batch_command){.draw_index = shading->batch.buffer->draws.items[draw_index].pass_draw_index,
                                         .first_texel = rf_batch_draw_get_texel_origin(draw),
                                         .scissor = {.x = column * FRAGMENT_BLOCK_SIDE,
                                                     .y = block / blocks_per_strip * FRAGMENT_BLOCK_SIDE,
                                                     .width = width * FRAGMENT_BLOCK_SIDE,
                                                     .height = height * FRAGMENT_BLOCK_SIDE},
                                         .is_line = height == 1,
                                         .line_indices = {vertex, vertex + (uint32_t)width}});
        block += width * height;
    }
}

static bool shade_batch(struct deferred_shading *shading, struct executor *executor, struct rf_error *error) {
    struct fragment_batch *batch = &shading->batch;
    size_t strip_count = (batch->fragment_count + FRAGMENT_STRIP_SIZE - 1) / FRAGMENT_STRIP_SIZE;
    LIST_RESIZE(shading->compositor.colors, strip_count * FRAGMENT_STRIP_SIZE);
    if (!strip_count)
        return true;
    float4 *texels = rf_executor_map_batch_texels(executor, batch->texel_count, error);
    if (!texels)
        return false;
    rf_fragment_batch_interpolate(batch, shading->lookup_sources, texels);
    struct command_batch command = {
        .rect = {.width = FRAGMENT_LIST_WIDTH, .height = (int)strip_count * FRAGMENT_BLOCK_SIDE},
        .clear_color = {0, 0, 0, DISCARDED_ALPHA},
        .first_texel_uniform = U_FIRST_TEXEL};
    shading->commands.count = 0;
    LIST_FOR_EACH (index, batch->shaded_draws) {
        add_commands(shading, *index);
        command.clears_color |= batch->draws.items[*index].may_discard;
    }
    command.commands = shading->commands.items;
    command.command_count = shading->commands.count;
    return rf_executor_run_batch(executor, &command, shading->compositor.colors.items, error);
}

static void write_runs(const struct compositor *compositor, struct executor *executor, struct lowering *lowering,
                       const struct target *target) {
    LIST_FOR_EACH (run, compositor->runs) {
        struct gl_rect pixels = rf_gl_rect_intersect(run->pixels, target->rect);
        struct command_rect rect = {
            .x = pixels.x0, .y = pixels.y0, .width = pixels.x1 - pixels.x0, .height = pixels.y1 - pixels.y0};
        if (run->copy_source) {
            rf_executor_copy_pixels(executor, rect, rf_lowering_get_target(lowering, run->copy_source));
            continue;
        }
        size_t first_pixel = rf_tile_get_index(run->pixels, pixels.x0, pixels.y0);
        rf_executor_write_pixels(executor, rect, run->pixels.x1 - run->pixels.x0,
                                 compositor->pixels.items + run->offset +
                                     first_pixel * rf_format_get_pixel_size(target->format));
    }
}

bool rf_deferred_shading_run_pass(struct deferred_shading *shading, struct executor *executor,
                                  struct lowering *lowering, const struct pass *pass, struct visibility_buffer *buffer,
                                  struct rf_error *error) {
    rf_fragment_batch_begin_image(&shading->batch, buffer);
    while (rf_fragment_batch_advance(&shading->batch)) {
        if (!shade_batch(shading, executor, error))
            return false;
        rf_compositor_resolve_batch(&shading->compositor, &shading->batch);
        write_runs(&shading->compositor, executor, lowering, rf_pass_get_target(lowering->list, pass));
    }
    return true;
}

void rf_deferred_shading_finish(struct deferred_shading *shading) {
    rf_fragment_batch_finish(&shading->batch);
    rf_compositor_finish(&shading->compositor);
    LIST_FREE(shading->commands);
}
