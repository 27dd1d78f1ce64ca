#include "gpu/executor.h"

#include <assert.h>
#include <string.h>

#include "gpu/context.h"
#include "gpu/draw.h"

void rf_executor_init(struct executor *executor, const struct command_list *list, struct resource_provider provider) {
    *executor = (struct executor){.list = list,
                                  .programs.provider = provider,
                                  .textures.provider = provider,
                                  .placeholder_targets.uses_placeholders = true};
}

void rf_executor_finish(struct executor *executor) {
    rf_texel_buffer_finish(&executor->texel_buffer);
    rf_loop_check_finish(&executor->loop_check);
    rf_target_pool_finish(&executor->placeholder_targets);
    rf_target_pool_finish(&executor->targets);
    rf_geometry_cache_finish(&executor->geometry);
    rf_texture_cache_finish(&executor->textures);
    rf_program_cache_finish(&executor->programs);
}

void rf_executor_begin_frame(struct executor *executor, struct compile_sharing sharing) {
    executor->next_pass_index = 0;
    executor->sharing = sharing;
    rf_target_pool_begin_frame(&executor->targets, executor->list);
}

static void upload_uniforms(const struct command_list *list, struct program *program, struct command_range range) {
    COMMAND_RANGE_FOR_EACH (uniform, list->uniforms, range) {
        GLint location = rf_program_find_uniform(program, list, uniform->slot);
        if (location >= 0)
            rf_program_upload_uniform(location, uniform->shape, (int)uniform->element_count,
                                      list->uniform_words.items + uniform->first_word);
    }
}

static void apply_binding(struct executor *executor, struct target_pool *targets, struct program *program,
                          const struct command_binding *binding) {
    if (binding->sampler) {
        GLint location = rf_program_find_uniform(program, executor->list, binding->sampler);
        if (location < 0)
            return;
        glUniform1i(location, binding->unit);
    }
    if (binding->texture) {
        rf_texture_cache_bind_texture(&executor->textures, binding->unit,
                                      &executor->list->textures.items[binding->texture]);
    } else {
        glActiveTexture(GL_TEXTURE0 + (GLenum)binding->unit);
        rf_target_pool_bind_texture(targets, binding->target);
    }
}

struct program *rf_executor_bind_state(struct executor *executor, struct target_pool *targets,
                                       const struct command_state *state, struct rf_error *error) {
    struct program *program = rf_program_cache_bind_program(&executor->programs, state->program, error);
    if (!program)
        return nullptr;
    upload_uniforms(executor->list, program, state->view_uniforms);
    upload_uniforms(executor->list, program, state->uniforms);
    COMMAND_RANGE_FOR_EACH (binding, executor->list->bindings, state->bindings)
        apply_binding(executor, targets, program, binding);
    rf_loop_check_bind_buffer(&executor->loop_check, program);
    rf_draw_set_fixed_function_state(state);
    rf_geometry_cache_bind_state(&executor->geometry, executor->list, state);
    return program;
}

static bool precompile_in_pass(struct executor *executor, const struct command_pass *pass, struct program_key program,
                               struct rf_error *error) {
    const struct output_state *compiled = nullptr;
    if (pass->deferred_target)
        rf_texel_buffer_bind(&executor->texel_buffer, pass->texel_unit, 0);
    COMMAND_RANGE_FOR_EACH (draw, executor->list->draws, pass->draws) {
        const struct command_state *state = &executor->list->states.items[draw->state_index];
        if (state->program.index != program.index ||
            (compiled && memcmp(compiled, &state->output, sizeof *compiled) == 0))
            continue;
        if (!rf_executor_bind_state(executor, &executor->placeholder_targets, state, error))
            return false;
        rf_draw_precompile(state);
        compiled = &state->output;
    }
    return true;
}

// llvmpipe compiles a program when it is first drawn with, and again for each attachment format and output state. So
// this draws with `program` in each pending pass. Placeholder targets leave the frame's own targets intact.
static bool precompile_program(struct executor *executor, struct program_key program, struct rf_error *error) {
    const struct command_list *list = executor->list;
    rf_target_pool_begin_frame(&executor->placeholder_targets, list);
    for (size_t i = 0; i < list->passes.count; i++) {
        if (!rf_target_pool_bind_pass(&executor->placeholder_targets, i, error))
            return false;
        if (i >= executor->next_pass_index && !precompile_in_pass(executor, &list->passes.items[i], program, error))
            return false;
    }
    return true;
}

// Compiles the pending passes' programs that no other process has claimed. Unless compile_only is set, then waits for
// the other programs.
static bool compile_claimed_programs(struct executor *executor, struct rf_error *error) {
    const struct command_list *list = executor->list;
    struct claim_table *jobs = executor->sharing.jobs;
    struct command_range pending =
        rf_command_range_make(list->passes.items[executor->next_pass_index].draws.first, list->draws.count);
    COMMAND_RANGE_FOR_EACH (draw, list->draws, pending) {
        struct program_key program = list->states.items[draw->state_index].program;
        if (!rf_claim_table_try_acquire(jobs, program.hash))
            continue;
        bool is_compiled = precompile_program(executor, program, error);
        rf_claim_table_mark_done(jobs, program.hash);
        if (!is_compiled)
            return false;
    }
    if (executor->sharing.compile_only)
        return true;
    COMMAND_RANGE_FOR_EACH (draw, list->draws, pending)
        rf_claim_table_wait_until_done(jobs, list->states.items[draw->state_index].program.hash);
    return true;
}

// Binds `state` for drawing. At the first miss of the driver's cache, while `*may_distribute` is set, it divides the
// remaining compilation with the other processes.
static bool bind_state_for_drawing(struct executor *executor, const struct command_state *state, bool *may_distribute,
                                   struct rf_error *error) {
    if (!rf_executor_bind_state(executor, &executor->targets, state, error))
        return false;
    if (!*may_distribute || !executor->programs.had_driver_cache_miss)
        return true;
    *may_distribute = false;
    if (!compile_claimed_programs(executor, error))
        return false;
    if (!rf_target_pool_bind_pass(&executor->targets, executor->next_pass_index, error))
        return false;
    return rf_executor_bind_state(executor, &executor->targets, state, error);
}

static bool run_next_pass(struct executor *executor, bool *may_distribute, struct rf_error *error) {
    const struct command_list *list = executor->list;
    const struct command_pass *pass = &list->passes.items[executor->next_pass_index];
    if (!rf_target_pool_bind_pass(&executor->targets, executor->next_pass_index, error))
        return false;
    if (pass->depth_pixels)
        rf_target_pool_upload_depths(&executor->targets, pass);
    if (pass->clears_depth)
        rf_draw_clear_depth(pass->rect, pass->depth_clear_value);
    uint32_t bound_state_index = UINT32_MAX;
    COMMAND_RANGE_FOR_EACH (draw, list->draws, pass->draws) {
        const struct command_state *state = &list->states.items[draw->state_index];
        // A deferred pass only needs its programs linked, which tells whether compiling must be shared.
        if (pass->deferred_target && rf_program_cache_has_program(&executor->programs, state->program))
            continue;
        if (draw->state_index != bound_state_index && !bind_state_for_drawing(executor, state, may_distribute, error))
            return false;
        bound_state_index = draw->state_index;
        rf_draw_submit(state, draw, executor->geometry.bound_index_buffer);
    }
    return true;
}

bool rf_executor_run_passes(struct executor *executor, size_t end_pass_index, struct rf_error *error) {
    assert(end_pass_index <= executor->list->passes.count);
    if (executor->next_pass_index >= end_pass_index)
        return true;
    glEnable(GL_SCISSOR_TEST);
    if (executor->sharing.compile_only) {
        bool is_compiled = compile_claimed_programs(executor, error);
        executor->next_pass_index = end_pass_index;
        return is_compiled;
    }
    bool may_distribute = executor->sharing.jobs != nullptr;
    executor->programs.had_driver_cache_miss = false;
    while (executor->next_pass_index < end_pass_index && run_next_pass(executor, &may_distribute, error))
        executor->next_pass_index++;
    rf_geometry_cache_unbind_instances(&executor->geometry);
    return executor->next_pass_index == end_pass_index;
}

bool rf_executor_bind_for_readback(struct executor *executor, command_target_id target, struct rf_error *error) {
    return rf_target_pool_bind_for_readback(&executor->targets, target, error);
}

// GL_NV_read_depth allows this, and Mesa always has it.
void rf_executor_read_depths(const struct executor *executor, float *depths) {
    const struct pooled_texture *texture = &executor->targets.depth_array;
    rf_target_read_pixels((struct command_rect){.width = texture->width, .height = texture->height}, PIXEL_DEPTH32F,
                          depths);
}

bool rf_executor_end_frame(struct executor *executor, struct rf_error *error) {
    if (!rf_loop_check_verify_programs(&executor->loop_check, &executor->programs, error))
        return false;
    return rf_gpu_check_errors("drawing", error);
}
