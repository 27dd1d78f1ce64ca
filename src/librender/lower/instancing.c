#include "lower/instancing.h"

#include <string.h>

// Returns the instance attribute that holds the first column of the uniform in `slot`, or -1 if instances must agree on
// that uniform. surface.vert declares the attributes.
static int get_instance_attribute(uniform_slot slot) {
    static const struct {
        uniform_slot slot;
        int attribute_index;
    } layout[] = {{U_MODEL_MATRIX, 0}, {U_NORMAL_MATRIX, 4}, {U_COLOR, 7}, {U_SPHERE, 8}, {U_SHADOW_OFFSET, 9}};
    for (size_t i = 0; i < ARRAY_SIZE(layout); i++)
        if (layout[i].slot == slot)
            return layout[i].attribute_index;
    return -1;
}

static void add_instance(struct command_list *commands, struct command_range uniforms) {
    struct command_instance instance = {};
    COMMAND_RANGE_FOR_EACH (uniform, commands->uniforms, uniforms) {
        int attribute_index = get_instance_attribute(uniform->slot);
        const uint32_t *words = commands->uniform_words.items + uniform->first_word;
        size_t row_count = uniform->shape.row_count;
        for (int column = 0; attribute_index >= 0 && column < uniform->shape.column_count; column++)
            memcpy(instance.attributes[attribute_index + column], words + (size_t)column * row_count,
                   row_count * sizeof *words);
    }
    LIST_PUSH(commands->instances, instance);
}

static bool can_merge_uniform(const struct command_list *commands, const struct command_uniform *a,
                              const struct command_uniform *b) {
    if (a->slot != b->slot || a->element_count != b->element_count ||
        memcmp(&a->shape, &b->shape, sizeof a->shape) != 0)
        return false;
    const uint32_t *words = commands->uniform_words.items;
    size_t size = sizeof *words * a->element_count * a->shape.row_count * a->shape.column_count;
    return memcmp(words + a->first_word, words + b->first_word, size) == 0 || get_instance_attribute(a->slot) >= 0;
}

static bool can_merge_inputs(const struct command_list *commands, const struct command_state *a,
                             const struct command_state *b) {
    if (a->view_uniforms.first != b->view_uniforms.first || a->uniforms.count != b->uniforms.count ||
        a->bindings.count != b->bindings.count)
        return false;
    for (uint32_t i = 0; i < a->uniforms.count; i++)
        if (!can_merge_uniform(commands, &commands->uniforms.items[a->uniforms.first + i],
                               &commands->uniforms.items[b->uniforms.first + i]))
            return false;
    const struct command_binding *bindings = commands->bindings.items;
    return !a->bindings.count || memcmp(bindings + a->bindings.first, bindings + b->bindings.first,
                                        a->bindings.count * sizeof *bindings) == 0;
}

static bool are_raster_states_equal(const struct raster_state *a, const struct raster_state *b) {
    return memcmp(&a->viewport, &b->viewport, sizeof a->viewport) == 0 && a->culls_back_faces == b->culls_back_faces &&
           a->is_front_clockwise == b->is_front_clockwise && a->depth_clamp == b->depth_clamp &&
           a->uses_clip_distances == b->uses_clip_distances && a->line_width == b->line_width;
}

static bool can_merge_pipeline(const struct command_state *a, const struct command_state *b) {
    return a->geometry.key && a->geometry.key == b->geometry.key && a->geometry.version == b->geometry.version &&
           memcmp(&a->output, &b->output, sizeof a->output) == 0 && are_raster_states_equal(&a->raster, &b->raster);
}

// A user's vertex shader must read 0 from gl_InstanceID on every device.
static bool supports_instancing(const struct program_variant *variant) {
    return variant->key.kind == PROGRAM_MATERIAL &&
           !(variant->vertex_shader && strstr(variant->vertex_shader->source, "gl_InstanceID"));
}

static void remove_inputs(struct command_list *commands, const struct command_state *state) {
    commands->uniform_words.count = commands->uniforms.items[state->uniforms.first].first_word;
    commands->uniforms.count = state->uniforms.first;
    commands->bindings.count = state->bindings.first;
}

bool rf_instancing_merge_state(struct command_list *commands, struct program_table *programs,
                               const struct command_state *state) {
    if (!commands->passes.items[commands->passes.count - 1].draws.count)
        return false;
    const struct command_draw *draw = &commands->draws.items[commands->draws.count - 1];
    struct command_state *merged = &commands->states.items[draw->state_index];
    if (draw->indices || !can_merge_pipeline(merged, state) || !can_merge_inputs(commands, merged, state))
        return false;
    struct program_variant variant = programs->entries.items[state->program.index].variant;
    if (!supports_instancing(&variant))
        return false;
    variant.key.instanced = true;
    struct program_key instanced_program = rf_program_table_intern_variant(programs, &variant);
    if (merged->program.index != (merged->instances.count ? instanced_program.index : state->program.index))
        return false;
    if (!merged->instances.count) {
        merged->program = instanced_program;
        merged->instances = (struct command_range){.first = (uint32_t)commands->instances.count, .count = 1};
        add_instance(commands, merged->uniforms);
    }
    add_instance(commands, state->uniforms);
    merged->instances.count++;
    remove_inputs(commands, state);
    return true;
}
