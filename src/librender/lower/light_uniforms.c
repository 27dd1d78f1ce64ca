#include "lower/light_uniforms.h"

#include "pass/light_packing.h"
#include "scene/environment.h"
#include "scene/model.h"

static void add_shadow_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct surface *surface = context->draw->surface;
    struct packed_shadow shadows[MAX_SHADOW_LIGHTS] = {};
    int count = 0;
    LIGHT_MASK_EACH (index, rf_draw_get_shadowed_lights(context->draw))
        shadows[count++] = rf_light_pack_shadow(view, index);
    rf_uniform_add_array(context, U_SHADOWS, 4, 1, count * SHADOW_VECTOR_COUNT, shadows);
    rf_uniform_add_vec2(context, U_SHADOW_OFFSET, rf_surface_get_shadow_offset(surface));
    if (rf_surface_is_cut(surface))
        rf_uniform_add_vec4(context, U_CUT_PLANE, surface->item.clip_plane);
}

static void add_environment_uniforms(const struct draw_context *context) {
    const struct world_snapshot *contents = context->pass->view->contents;
    const struct environment *environment = contents->world->environment;
    rf_uniform_add_array(context, U_IRRADIANCE_SH, 3, 1, ARRAY_SIZE(environment->irradiance_sh),
                         environment->irradiance_sh);
    float yaw = contents->lights.yaw + rf_world_get_environment_rotation(contents->world);
    rf_uniform_add_vec3(context, U_ENVIRONMENT_ROTATION,
                        VEC3(cosf(yaw), sinf(yaw), contents->world->environment_intensity));
    rf_uniform_bind_texture(context, (struct command_binding){.unit = UNIT_ENVIRONMENT}, environment->specular_map,
                            TEXEL_DECODE_NONE);
    if (environment->irradiance_map)
        rf_uniform_bind_texture(context, (struct command_binding){.unit = UNIT_IRRADIANCE}, environment->irradiance_map,
                                TEXEL_DECODE_NONE);
    if (context->variant->key.environment_mode == ENVIRONMENT_SHARP)
        rf_uniform_bind_texture(context, (struct command_binding){.unit = UNIT_PANORAMA}, environment->panorama,
                                TEXEL_DECODE_NONE);
}

static void add_occlusion_uniforms(const struct draw_context *context) {
    const struct item *item = &context->draw->surface->item;
    rf_uniform_add_mat4(context, U_OCCLUSION_MATRIX, rf_item_compute_occlusion_matrix(item));
    rf_uniform_bind_texture(context, (struct command_binding){.unit = UNIT_OCCLUSION},
                            item->submesh->instance->occlusion, TEXEL_DECODE_NONE);
}

static void add_unshadowed_lights(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct light_list *lights = &view->contents->lights;
    light_mask mask = rf_draw_get_unshadowed_lights(view, context->draw);
    if (!mask)
        return;
    struct packed_light packed[ARRAY_SIZE(lights->items)]; // point lights come first
    vec4s cones[ARRAY_SIZE(lights->items)];
    int count = 0, point_count = rf_light_mask_count_bits(mask & POINT_LIGHT_MASK);
    LIGHT_MASK_EACH (index, mask) {
        cones[count] = rf_light_pack_cone(&lights->items[index]);
        packed[count++] = rf_light_pack(view, &lights->items[index]);
    }
    rf_uniform_add_array(context, U_POINT_LIGHTS, 4, 1, 2 * point_count, packed);
    rf_uniform_add_array(context, U_DIRECTIONAL_LIGHTS, 4, 1, 2 * (count - point_count), packed + point_count);
    if (context->variant->key.has_spot_lights)
        rf_uniform_add_array(context, U_SPOT_CONES, 4, 1, point_count, cones);
}

void rf_light_uniforms_add(const struct draw_context *context) {
    const struct light_list *lights = &context->pass->view->contents->lights;
    const struct variant_key *key = &context->variant->key;
    rf_uniform_add_array(context, U_AMBIENT, 3, 1, 2, (vec3s[]){lights->ambient, lights->ambient_gradient});
    add_unshadowed_lights(context);
    if (key->has_occlusion_volume && !key->lists_occlusion)
        add_occlusion_uniforms(context);
    if (key->shadow_count)
        add_shadow_uniforms(context);
    if (key->environment_mode != ENVIRONMENT_NONE)
        add_environment_uniforms(context);
}
