// The draw that is being lowered, and the functions that add its uniforms and textures to the command list.
#pragma once

#include "lower/program_table.h"
#include "lower/resource.h"

struct draw_context {
    struct command_list *commands;
    const struct pass_list *list;
    const struct pass *pass;
    const struct draw *draw;
    const struct program_variant *variant;
    int guard_band_pixels; // by which the viewport extends past each side of the target
};

// Adds an array of `element_count` float vectors or matrices.
static inline void rf_uniform_add_array(const struct draw_context *context, uniform_slot slot, uint8_t row_count,
                                        uint8_t column_count, int element_count, const void *values) {
    struct uniform_shape shape = {.scalar_type = SCALAR_FLOAT, .row_count = row_count, .column_count = column_count};
    rf_command_list_add_uniform(context->commands, slot, shape, element_count, values);
}

static inline void rf_uniform_add_int(const struct draw_context *context, uniform_slot slot, int32_t value) {
    struct uniform_shape shape = {.scalar_type = SCALAR_INT, .row_count = 1, .column_count = 1};
    rf_command_list_add_uniform(context->commands, slot, shape, 1, &value);
}

static inline void rf_uniform_add_float(const struct draw_context *context, uniform_slot slot, float value) {
    rf_uniform_add_array(context, slot, 1, 1, 1, &value);
}

static inline void rf_uniform_add_vec2(const struct draw_context *context, uniform_slot slot, vec2s value) {
    rf_uniform_add_array(context, slot, 2, 1, 1, &value);
}

static inline void rf_uniform_add_vec3(const struct draw_context *context, uniform_slot slot, vec3s value) {
    rf_uniform_add_array(context, slot, 3, 1, 1, &value);
}

static inline void rf_uniform_add_vec4(const struct draw_context *context, uniform_slot slot, vec4s value) {
    rf_uniform_add_array(context, slot, 4, 1, 1, &value);
}

static inline void rf_uniform_add_mat3(const struct draw_context *context, uniform_slot slot, mat3s value) {
    rf_uniform_add_array(context, slot, 3, 3, 1, &value);
}

static inline void rf_uniform_add_mat4(const struct draw_context *context, uniform_slot slot, mat4s value) {
    rf_uniform_add_array(context, slot, 4, 4, 1, &value);
}

// Adds `binding`, with its texture set to the scene's `texture`.
static inline void rf_uniform_bind_texture(const struct draw_context *context, struct command_binding binding,
                                           const struct texture *texture, enum texel_decode decode) {
    struct texture_desc desc = rf_resource_describe_texture(texture, decode);
    rf_command_list_set_texture(context->commands, desc);
    binding.texture = desc.key;
    rf_command_list_add_binding(context->commands, binding);
}
