// Writes the built-in programs for glslangValidator, in variants that together cover every preprocessor branch.
// Usage: print_shaders DIRECTORY [SHADER]...
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "glsl/image_shader.h"
#include "glsl/shader.h"
#include "lower/program_source.h"
#include "process/exit_status.h"
#include "render/image_program.h"

static constexpr uint32_t ALL_MAPS = (1U << MAP_COUNT) - 1;
static constexpr uint32_t VIEW_INPUTS = (1U << INPUT_LENS_FRONT) - 1;

static const struct variant_key variants[] = {
    {.orthographic = 1, .lit = 1, .filters_flat_specular = 1, .shadow_count = 1, .has_fog = 1, .fog_segment_count = 1},
    {.orthographic = 1, .lit = 1, .fragment_list = 1, .map_mask = ALL_MAPS, .fragment_attribute_mask = INT8_MAX},
    {.lit = 1,
     .fragment_list = 1,
     .map_mask = ALL_MAPS,
     .lists_maps = 1,
     .shadow_count = 2,
     .lists_shadows = 1,
     .has_occlusion_volume = 1,
     .lists_occlusion = 1,
     .fragment_attribute_mask = INT8_MAX},
    {.orthographic = 1, .kind = PROGRAM_SKY, .sky_kind = SKY_CUBE, .fog_segment_count = 1},
    {.lit = 1,
     .directional_light_count = 2,
     .point_light_count = 1,
     .map_mask = ALL_MAPS,
     .has_vertex_colors = 1,
     .two_sided = 1,
     .blend = BLEND_MASK,
     .has_fog = 1,
     .fog_segment_count = 2,
     .uniforms_as_varyings = 1},
    {.lit = 1,
     .directional_light_count = 1,
     .environment_mode = ENVIRONMENT_SPECULAR,
     .has_exposure = 1,
     .blend = BLEND_ALPHA,
     .falloff = FALLOFF_DISC,
     .uniforms_as_varyings = 1,
     .input_mask = 1 << INPUT_LENS_FRONT},
    {.lit = 1,
     .point_light_count = 9,
     .environment_mode = ENVIRONMENT_DIFFUSE,
     .fragment_list = 1,
     .uniforms_as_varyings = 1,
     .map_mask = ALL_MAPS,
     .anisotropic_mask = 1,
     .has_map_transforms = 1,
     .detects_nan = 1,
     .fragment_attribute_mask = INT8_MAX,
     .format = FORMAT_HDR_COLOR},
    {.lit = 1,
     .filters_flat_specular = 1,
     .point_light_count = 2,
     .has_spot_lights = 1,
     .environment_mode = ENVIRONMENT_SHARP,
     .feature_mask = UINT8_MAX,
     .map_mask = ALL_MAPS,
     .second_uv_mask = 1,
     .has_map_transforms = 1,
     .has_tangents = 1,
     .rough_transmission = 1,
     .input_mask = 1 << INPUT_VIEW},
    {.lit = 1, .feature_mask = UINT8_MAX, .draws_points = 1, .input_mask = 1 << INPUT_VIEW},
    {.lit = 1,
     .shadow_count = 3,
     .is_cut = 1,
     .punctual_shadow_mask = 1,
     .soft_shadow_mask = 2,
     .portal_shadow_mask = 4,
     .has_occlusion_volume = 1},
    {.lit = 1,
     .feature_mask = UINT8_MAX,
     .has_sphere_view = 1,
     .analytic_sphere = 1,
     .map_mask = 1,
     .anisotropic_mask = 1},
    {.lit = 1,
     .environment_mode = ENVIRONMENT_DIFFUSE,
     .has_irradiance_map = 1,
     .shadow_count = 1,
     .catches_shadows = 1},
    {.lit = 1, .input_mask = 1 << INPUT_REFLECTION, .environment_mode = ENVIRONMENT_SPECULAR},
    {.lit = 1,
     .input_mask = 1 << INPUT_REFLECTION | 1 << INPUT_REFLECTION_BLUR,
     .feature_mask = 1 << FEATURE_CLEARCOAT},
    {.kind = PROGRAM_LIGHTING_FILTER, .filter = FILTER_REFLECTION, .input_mask = 1 << INPUT_REFLECTION},
    {.lit = 1, .input_mask = 1 << INPUT_OCCLUSION},
    {.kind = PROGRAM_LIGHTING_FILTER, .filter = FILTER_OCCLUSION},
    {.kind = PROGRAM_LIGHTING_FILTER, .filter = FILTER_OCCLUSION_BLUR, .input_mask = 1 << INPUT_OCCLUSION},
    {.format = FORMAT_SHADOW},
    {.kind = PROGRAM_SKY, .sky_kind = SKY_PANORAMA},
    {.kind = PROGRAM_FILTER, .filter = FILTER_RESAMPLE},
    {.kind = PROGRAM_FILTER, .filter = FILTER_LIMIT_OUTLIERS},
    {.lit = 1,
     .directional_light_count = 1,
     .filters_specular = 1,
     .blend = BLEND_MASK,
     .map_mask = 1,
     .anisotropic_mask = 1,
     .has_premultiplied_color_map = 1,
     .has_coverage_map = 1,
     .writes_sample_mask = 1},
    {.lit = 1,
     .filters_specular = 1,
     .blend = BLEND_MASK,
     .map_mask = 1,
     .anisotropic_mask = 1,
     .has_coverage_map = 1,
     .writes_sample_mask = 1,
     .fragment_list = 1},
    {.lit = 1,
     .blend = BLEND_MASK,
     .map_mask = 1,
     .anisotropic_mask = 1,
     .has_coverage_map = 1,
     .feature_mask = 1 << FEATURE_TRANSMISSION,
     .transmits_alpha = 1},
    {.kind = PROGRAM_FILTER, .filter = FILTER_COC},
    {.kind = PROGRAM_FILTER, .filter = FILTER_GATHER},
    {.kind = PROGRAM_FILTER, .filter = FILTER_BLOOM_COMPOSITE},
    {.kind = PROGRAM_FILTER, .filter = FILTER_DISPLAY_LAYER},
    {.kind = PROGRAM_FILTER, .filter = FILTER_DOF_COMPOSITE, .input_mask = 1 << INPUT_COC | 1 << INPUT_DISPLAY_LAYER},
    {.blend = BLEND_ADDITIVE, .falloff = FALLOFF_GLOW, .detects_nan = 1},
    {.blend = BLEND_DISPLAY, .falloff = FALLOFF_GLOW},
    {.format = FORMAT_LINEAR_DEPTH, .falloff = FALLOFF_GLOW},
    {.format = FORMAT_NORMAL},
    {.format = FORMAT_ID},
    {.kind = PROGRAM_COPY, .format = FORMAT_HDR_COLOR, .input_mask = 1 << INPUT_VIEW},
    {.kind = PROGRAM_COPY, .format = FORMAT_HDR_COLOR, .input_mask = 1 << INPUT_VIEW, .tone_mapping = TONE_MAPPING_AGX},
    {.kind = PROGRAM_COPY,
     .format = FORMAT_HDR_COLOR,
     .input_mask = 1 << INPUT_VIEW,
     .tone_mapping = TONE_MAPPING_ACES},
    {.kind = PROGRAM_COPY,
     .format = FORMAT_HDR_COLOR,
     .input_mask = 1 << INPUT_VIEW,
     .tone_mapping = TONE_MAPPING_NONE},
    {.kind = PROGRAM_SKY, .fragment_list = 1},
    {.kind = PROGRAM_SKY},
    {.kind = PROGRAM_SKY, .sky_kind = SKY_CUBE, .fog_segment_count = 1},
    {.kind = PROGRAM_SOLID_COLOR},
    {.kind = PROGRAM_SOLID_SURFACE},
    {.kind = PROGRAM_RESOLVE, .sample_count = 1, .format = FORMAT_LINEAR_DEPTH, .source_format = FORMAT_LINEAR_DEPTH},
    {.kind = PROGRAM_RESOLVE,
     .sample_count = 4,
     .source_format = FORMAT_HDR_COLOR,
     .has_background = 1,
     .input_mask = 1 << INPUT_APERTURE},
    {.kind = PROGRAM_RESOLVE, .sample_count = 4, .format = FORMAT_HDR_COLOR, .source_format = FORMAT_HDR_COLOR},
    {.kind = PROGRAM_RESOLVE,
     .sample_count = 4,
     .format = FORMAT_HDR_COLOR,
     .source_format = FORMAT_HDR_COLOR,
     .input_mask = 1 << INPUT_DISPLAY_LAYER}};

// Frees `source`.
static bool write_stage(const char *directory, const char *name, size_t index, enum shader_stage stage, char *source,
                        struct rf_error *error) {
    char *path = rf_string_format("%s/%s-%zu.%s", directory, name, index, stage == STAGE_VERTEX ? "vert" : "frag");
    bool ok = rf_file_write(path, source, strlen(source), error);
    free(source);
    free(path);
    return ok;
}

static bool write_program(const char *directory, const char *name, size_t index, const struct program_variant *variant,
                          struct rf_error *error) {
    for (enum shader_stage stage = STAGE_FRAGMENT; stage <= STAGE_VERTEX; stage++)
        if (!write_stage(directory, name, index, stage, rf_program_source_generate(variant, stage), error))
            return false;
    return true;
}

static bool write_image_program(const char *directory, struct scene *scene, const char *path, bool has_options,
                                struct rf_error *error) {
    const struct image_shader *shader = rf_image_shader_load(
        scene, (struct image_shader_request){.path = path, .settings = &(struct settings){}, .describe_only = true},
        error);
    if (!shader)
        return false;
    struct image_program_options options = {
        .detects_nan = has_options, .checks_loop_limit = has_options, .has_jitter = has_options};
    for (enum shader_stage stage = STAGE_FRAGMENT; stage <= STAGE_VERTEX; stage++) {
        char *source = rf_image_program_generate_source(shader->passes, options, stage);
        if (!write_stage(directory, rf_path_get_basename(path), has_options, stage, source, error))
            return false;
    }
    return true;
}

// Writes the program of the custom shader in `path`, with its optional features all on or all off.
static bool write_custom_program(const char *directory, struct scene *scene, const char *path, bool has_options,
                                 struct rf_error *error) {
    bool is_vertex = rf_path_has_extension(path, "vert");
    const struct shader *shader =
        rf_shader_load(scene, path, is_vertex ? "displace" : "shade", is_vertex ? STAGE_VERTEX : STAGE_FRAGMENT, error);
    if (!shader)
        return false;
    if (rf_string_list_contains(&shader->defined_names, "mainImage"))
        return write_image_program(directory, scene, path, has_options, error);
    struct program_variant variant = {.shader = is_vertex ? nullptr : shader,
                                      .vertex_shader = is_vertex ? shader : nullptr,
                                      .key = {.input_mask = VIEW_INPUTS,
                                              .fragment_list = has_options && !is_vertex,
                                              .analytic_sphere = has_options,
                                              .has_occlusion_mask = has_options,
                                              .has_fog = has_options,
                                              .removes_fog = has_options,
                                              .detects_nan = has_options,
                                              .checks_loop_limit = has_options,
                                              .uniforms_as_varyings = 1}};
    if (rf_string_list_contains(&shader->defined_names, "sky")) {
        variant.shader = rf_shader_load(scene, path, "sky", STAGE_FRAGMENT, error);
        variant.key = (struct variant_key){.kind = PROGRAM_SKY, .sky_kind = SKY_SHADER, .detects_nan = has_options};
        if (!variant.shader)
            return false;
    }
    return write_program(directory, rf_path_get_basename(path), has_options, &variant, error);
}

// `paths` ends with nullptr.
static bool write_all_programs(const char *directory, char **paths, struct scene *scene, struct rf_error *error) {
    for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
        if (!write_program(directory, "built-in", i, &(struct program_variant){.key = variants[i]}, error))
            return false;
    for (; *paths; paths++)
        for (int has_options = 0; has_options < 2; has_options++)
            if (!write_custom_program(directory, scene, *paths, has_options, error))
                return false;
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: print_shaders DIRECTORY [SHADER]...\n");
        return EXIT_STATUS_BAD_INPUT;
    }
    struct rf_error error;
    struct scene *scene = rf_scene_create();
    bool succeeded = write_all_programs(argv[1], argv + 2, scene, &error);
    rf_scene_destroy(scene);
    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    return !succeeded;
}
