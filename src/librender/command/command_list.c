#include "command/command_list.h"

#include <assert.h>
#include <string.h>

void rf_command_list_reset(struct command_list *list, struct device_profile profile) {
    list->profile = profile;
    list->targets.count = list->passes.count = list->draws.count = list->states.count = 0;
    list->uniforms.count = list->uniform_words.count = list->bindings.count = list->instances.count = 0;
    LIST_PUSH(list->targets, (struct command_target){});
    if (!list->uniform_names.count)
        LIST_PUSH(list->uniform_names, rf_string_duplicate(""));
}

void rf_command_list_finish(struct command_list *list) {
    LIST_FREE(list->targets);
    LIST_FREE(list->passes);
    LIST_FREE(list->draws);
    LIST_FREE(list->states);
    LIST_FREE(list->uniforms);
    LIST_FREE(list->uniform_words);
    LIST_FREE(list->bindings);
    LIST_FREE(list->instances);
    LIST_FREE(list->textures);
    rf_string_list_finish(&list->uniform_names);
}

command_target_id rf_command_list_add_target(struct command_list *list, struct command_target target) {
    LIST_PUSH(list->targets, target);
    return (command_target_id)list->targets.count - 1;
}

void rf_command_list_set_texture(struct command_list *list, struct texture_desc texture) {
    assert(texture.key);
    while (list->textures.count <= texture.key)
        LIST_PUSH(list->textures, (struct texture_desc){});
    list->textures.items[texture.key] = texture;
}

uniform_slot rf_command_list_intern_uniform(struct command_list *list, const char *name, uniform_slot previous) {
    size_t count = list->uniform_names.count;
    for (size_t step = 1; step <= count; step++) {
        size_t slot = (previous + step) % count;
        if (strcmp(list->uniform_names.items[slot], name) == 0)
            return (uniform_slot)slot;
    }
    LIST_PUSH(list->uniform_names, rf_string_duplicate(name));
    return (uniform_slot)count;
}

static void mark_target_used(struct command_list *list, command_target_id target) {
    assert(list->passes.count && target < list->targets.count);
    list->targets.items[target].last_pass_index = list->passes.count - 1;
}

void rf_command_list_begin_pass(struct command_list *list, struct command_pass pass) {
    assert(pass.color || pass.depth);
    pass.draws = (struct command_range){.first = (uint32_t)list->draws.count};
    LIST_PUSH(list->passes, pass);
    mark_target_used(list, pass.color);
    mark_target_used(list, pass.depth);
    mark_target_used(list, pass.deferred_target);
}

void rf_command_list_add_uniform(struct command_list *list, uniform_slot slot, struct uniform_shape shape,
                                 int element_count, const void *values) {
    if (!element_count)
        return;
    size_t first_word = list->uniform_words.count;
    size_t word_count = (size_t)element_count * shape.row_count * shape.column_count;
    LIST_RESIZE(list->uniform_words, first_word + word_count);
    memcpy(list->uniform_words.items + first_word, values, word_count * sizeof(uint32_t));
    LIST_PUSH(list->uniforms, (struct command_uniform){.slot = slot,
                                                       .first_word = (uint32_t)first_word,
                                                       .element_count = (uint32_t)element_count,
                                                       .shape = shape});
}

void rf_command_list_add_binding(struct command_list *list, struct command_binding binding) {
    assert(!binding.target != !binding.texture);
    mark_target_used(list, binding.target);
    LIST_PUSH(list->bindings, binding);
}

uint32_t rf_command_list_add_state(struct command_list *list, const struct command_state *state) {
    LIST_PUSH(list->states, *state);
    return (uint32_t)list->states.count - 1;
}

void rf_command_list_add_draw(struct command_list *list, struct command_draw draw) {
    assert(list->passes.count && draw.state_index < list->states.count);
    LIST_PUSH(list->draws, draw);
    list->passes.items[list->passes.count - 1].draws.count++;
}

static bool pass_samples_target(const struct command_list *list, const struct command_pass *pass,
                                command_target_id target) {
    COMMAND_RANGE_FOR_EACH (draw, list->draws, pass->draws)
        COMMAND_RANGE_FOR_EACH (binding, list->bindings, list->states.items[draw->state_index].bindings)
            if (binding->target == target)
                return true;
    return false;
}

bool rf_command_list_samples_while_drawing(const struct command_list *list, command_target_id source,
                                           command_target_id destination) {
    LIST_FOR_EACH (pass, list->passes)
        if ((pass->color == destination || pass->depth == destination) && pass_samples_target(list, pass, source))
            return true;
    return false;
}
