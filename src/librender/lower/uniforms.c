#include "lower/uniforms.h"

#include "lower/light_uniforms.h"
#include "lower/lighting_pass_uniforms.h"
#include "lower/material_uniforms.h"
#include "pass/draw_geometry.h"
#include "pass/shadow_passes.h"
#include "scene/environment.h"
#include "view/lens.h"
#include "view/rays.h"

static void add_fog_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    vec3s ends[MAX_FOG_SEGMENTS] = {};
    vec4s fogs[MAX_FOG_SEGMENTS] = {};
    int count = view->program_fog_segment_count;
    for (int i = 0; i < count; i++) { // unused segments repeat the last one, and so have zero length
        int index = MIN(i, view->fog_segment_count - 1);
        struct fog fog = index < 0 ? view->fog : view->fog_segments[index].fog;
        ends[i] = index < 0 ? VEC3(0, 0, 0) : view->fog_segments[index].end_plane;
        fogs[i] = glms_vec4(fog.color, fog.density);
    }
    rf_uniform_add_array(context, U_FOG_SEGMENT_ENDS, 3, 1, count, ends);
    rf_uniform_add_array(context, U_FOG_SEGMENTS, 4, 1, count, fogs);
    rf_uniform_add_vec4(context, U_FOG, glms_vec4(view->fog.color, view->fog.density));
}

void rf_uniforms_add_for_view(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct snapshot *snapshot = context->list->tree->snapshot;
    add_fog_uniforms(context);
    rf_uniform_add_float(context, U_TIME, (float)snapshot->time);
    rf_uniform_add_float(context, U_EXPOSURE, snapshot->exposure_scale);
    rf_uniform_add_vec2(context, U_FRAME_SIZE, VEC2((float)view->options->width, (float)view->options->height));
    rf_uniform_add_vec3(context, U_CAMERA_POSITION, view->eye);
    rf_uniform_add_mat4(context, U_PROJECTION, view->projection);
    rf_uniform_add_mat4(context, U_VIEW_MATRIX, glms_mat4_inv(view->pose));
}

// A reflective surface shows the sun as the highlight of its directional light.
static const struct texture *get_environment_sky(const struct view *view) {
    const struct environment *environment = view->contents->world->environment;
    return view->is_reflection ? environment->panorama : environment->sky_panorama;
}

static void add_sky_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct world *world = view->contents->world;
    const struct sky *sky = &world->sky;
    vec4s stops[MAX_SKY_STOPS];
    for (int i = 0; i < MAX_SKY_STOPS; i++) // unused stops repeat the last color, below the frame
        stops[i] = i < sky->stop_count
                       ? sky->stops[i]
                       : glms_vec4(glms_vec3(sky->stops[CLAMP(sky->stop_count - 1, 0, i)]), (float)i + 1);
    rf_uniform_add_array(context, U_GRADIENT_STOPS, 4, 1, MAX_SKY_STOPS, stops);
    mat4s unproject = {.col = {VEC4(1 / view->projection.m00, 0, 0, 0), VEC4(0, 1 / view->projection.m11, 0, 0),
                               VEC4(0, 0, 0, 0),
                               VEC4(-view->shift.x / view->projection.m00, -view->shift.y / view->projection.m11,
                                    view->is_orthographic ? 0 : -1, 0)}};
    rf_uniform_add_mat4(context, U_INVERSE_VIEW_PROJECTION, glms_mat4_mul(view->pose, unproject));
    float yaw = (sky->is_environment ? view->contents->lights.yaw : 0) + rf_world_get_environment_rotation(world);
    rf_uniform_add_vec3(context, U_ENVIRONMENT_ROTATION,
                        VEC3(cosf(yaw), sinf(yaw), sky->is_environment ? world->environment_intensity : 1));
    if (sky->kind == SKY_CUBE || sky->kind == SKY_PANORAMA)
        rf_uniform_bind_texture(context,
                                (struct command_binding){.unit = sky->kind == SKY_CUBE ? UNIT_SKY : UNIT_PANORAMA},
                                sky->is_environment ? get_environment_sky(view) : sky->texture, TEXEL_DECODE_NONE);
    if (sky->material)
        rf_material_uniforms_add_custom(context, sky->material);
}

static void add_filter_uniforms(const struct draw_context *context) {
    const struct filter_parameters *filter = &context->pass->filter;
    const struct target *source = rf_pass_list_get_target(context->list, context->draw->inputs[INPUT_DOWNSAMPLED]);
    rf_uniform_add_float(context, U_SOURCE_SCALE, filter->source_scale);
    rf_uniform_add_vec2(context, U_SOURCE_TEXEL_SIZE,
                        VEC2(1 / (float)MAX(source->width, 1), 1 / (float)MAX(source->height, 1)));
    if (filter->kind == FILTER_RESAMPLE || filter->kind == FILTER_LIMIT_OUTLIERS) {
        const struct resample_parameters *resample = &filter->resample;
        rf_uniform_add_vec4(
            context, U_RESAMPLE,
            VEC4(resample->tap_offset, resample->threshold, resample->tap_weight, resample->view_weight));
    } else if (filter->kind == FILTER_BLOOM_COMPOSITE) {
        rf_uniform_add_float(context, U_BLOOM_STRENGTH, filter->bloom.strength);
    } else {
        const struct dof_parameters *dof = &filter->dof;
        rf_uniform_add_vec4(context, U_DOF,
                            VEC4(dof->focus_distance, dof->coc_at_infinity, dof->max_coc, dof->downsample_factor));
    }
}

static void add_vertex_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct item *item = &context->draw->surface->item;
    rf_uniform_add_mat4(context, U_VIEW_PROJECTION,
                        rf_draw_compute_view_projection(view, context->draw, context->guard_band_pixels));
    rf_uniform_add_mat4(context, U_MODEL_MATRIX, item->matrix);
    rf_uniform_add_mat3(context, U_NORMAL_MATRIX, rf_mat4_compute_normal_matrix(item->matrix));
    if (context->variant->key.clipped) {
        struct draw_clipping clipping = rf_draw_compute_clipping(view, context->draw);
        rf_uniform_add_array(context, U_CLIP_PLANES, 4, 1, DRAW_CLIP_PLANE_COUNT, clipping.planes);
        rf_uniform_add_mat3(context, U_CLIP_OVERLAP, clipping.overlap);
    }
    if (context->variant->key.draws_points) {
        float pixels_per_meter = view->projection.m11 * (float)view->options->height / (2 * view->scale);
        float size = glm_min(item->mesh->point_size * rf_mat4_get_max_scale(item->matrix) * pixels_per_meter, FLT_MAX);
        vec2s limits = rf_view_get_line_point_sizes(view);
        rf_uniform_add_vec3(context, U_POINT_SIZE, VEC3(size, limits.x, limits.y));
    }
}

// See rf_view_rays in fragment_list.glsl.
static void add_ray_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    struct view_rays rays = rf_view_compute_rays(view);
    float depth_offset = -view->near / (view->far - view->near);
    vec4s columns[] = {VEC4(0, 0, 0, -depth_offset * view->far * (1 + context->draw->surface->depth_bias)),
                       VEC4(0, 0, 0, depth_offset), VEC4(0, 0, 0, 0)};
    if (view->is_orthographic) {
        columns[0].w = -1 / (view->far - view->near);
        columns[1].w = rf_view_apply_depth_bias(view, -columns[0].w * view->far, context->draw->surface->depth_bias);
    }
    for (int axis = 0; axis < 3; axis++) {
        columns[0].raw[axis] = (float)rays.dx[axis];
        columns[1].raw[axis] = (float)rays.dy[axis];
        columns[2].raw[axis] = (float)rays.at_origin[axis];
    }
    rf_uniform_add_array(context, U_VIEW_RAYS, 4, 1, ARRAY_SIZE(columns), columns);
}

static void add_view_sampling_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct surface *surface = context->draw->surface;
    float width = (float)view->options->width, height = (float)view->options->height;
    // The bounds are inset by half a pixel, so that filtering touches only pixels that were drawn.
    vec4s bounds = glms_vec4_add(surface->sample_bounds, VEC4(0.5F, 0.5F, -0.5F, -0.5F));
    float min_depth = context->variant->key.has_occlusion_mask ? rf_lens_get_min_depth(view, surface) : 0;
    rf_uniform_add_vec4(context, U_SAMPLE_BOUNDS, glms_vec4_div(bounds, VEC4(width, height, width, height)));
    rf_uniform_add_vec2(context, U_SAMPLE_RADIUS, VEC2(rf_surface_get_sample_radius(surface), min_depth));
}

static void add_caster_uniforms(const struct draw_context *context) {
    struct shadow_bias bias = rf_shadow_get_caster_bias(context->pass, context->draw);
    rf_uniform_add_vec3(context, U_DEPTH_BIAS,
                        VEC3(bias.filter_width, bias.relative_texel_size, bias.constant_texel_size));
    rf_uniform_add_int(context, U_CASTER_KIND, rf_shadow_get_caster_kind(context->draw));
}

static void add_surface_uniforms(const struct draw_context *context) {
    const struct view *view = context->pass->view;
    const struct draw *draw = context->draw;
    const struct item *item = &draw->surface->item;
    const struct program_variant *variant = context->variant;
    (draw->shades_fragment_list ? add_ray_uniforms : add_vertex_uniforms)(context);
    if (variant->key.analytic_sphere)
        rf_uniform_add_vec4(context, U_SPHERE,
                            glms_vec4(rf_mat4_get_translation(item->matrix), rf_mat4_get_max_scale(item->matrix)));
    if (variant->key.format == FORMAT_ID) {
        uint32_t id = rf_item_get_object_id(item);
        rf_uniform_add_vec3(context, U_OBJECT_ID,
                            VEC3((float)(id >> 16) / 255, (float)(id >> 8 & 255) / 255, (float)(id & 255) / 255));
    }
    if (variant->key.lit || (variant->shader && variant->shader->calls_lit))
        rf_light_uniforms_add(context);
    if (variant->key.format == FORMAT_SHADOW)
        add_caster_uniforms(context);
    if (draw->inputs[INPUT_LENS_FRONT])
        rf_uniform_add_float(context, U_LENS_PLANE, rf_view_encode_depth(view, rf_lens_get_front_depth(view)));
    if (draw->inputs[INPUT_VIEW] || draw->inputs[INPUT_MIRROR])
        add_view_sampling_uniforms(context);
    rf_lighting_pass_uniforms_add_for_surface(context);
    rf_material_uniforms_add(context);
}

void rf_uniforms_add_for_draw(const struct draw_context *context) {
    enum program_kind kind = context->variant->key.kind;
    // A resolve draws into the whole frame from a band, and other draws draw into the band.
    target_id samples = context->draw->inputs[INPUT_SAMPLES];
    const struct target *band =
        samples ? rf_pass_list_get_target(context->list, samples) : rf_pass_get_target(context->list, context->pass);
    rf_uniform_add_float(context, U_FIRST_ROW, (float)band->first_row);
    if (kind == PROGRAM_SOLID_COLOR || kind == PROGRAM_SOLID_SURFACE || kind == PROGRAM_RESOLVE ||
        kind == PROGRAM_FILTER)
        rf_uniform_add_vec4(context, U_COLOR, rf_variant_get_solid_color(context->list, context->pass, context->draw));
    if (kind == PROGRAM_FILTER)
        add_filter_uniforms(context);
    if (kind == PROGRAM_LIGHTING_FILTER)
        rf_lighting_pass_uniforms_add_for_filter(context);
    if (kind == PROGRAM_SKY)
        add_sky_uniforms(context);
    if (context->draw->surface)
        add_surface_uniforms(context);
}
