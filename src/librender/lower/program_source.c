#include "lower/program_source.h"

#include "pass/fragment_list.h"
#include "pass/shadow_passes.h"
#include "scene/ambient_occlusion.h"
#include "scene/embedded_file.h"
#include "scene/environment.h"
#include "view/glass.h"
#include "view/reflection.h"

static constexpr int MAX_SOURCE_FILES = 20;
static constexpr size_t TYPICAL_SOURCE_SIZE = 96 << 10;

#define COMMON_SOURCE "shaders/tonemap.glsl", "shaders/common.glsl", "shaders/fragment_list.glsl"
#define SURFACE_SOURCES                                                                                                \
    COMMON_SOURCE, "shaders/brdf.glsl", "shaders/shadow.glsl", "shaders/light.glsl", "shaders/surface.glsl"
#define SURFACE_VERTEX_SOURCES {SURFACE_SOURCES, "shaders/hot_uniforms.vert", "shaders/surface.vert"}
#define SCREEN_VERTEX_SOURCES {"shaders/screen.vert"}

static const char *const program_sources[][2][MAX_SOURCE_FILES] = {
    [PROGRAM_MATERIAL] = {[STAGE_VERTEX] = SURFACE_VERTEX_SOURCES,
                          [STAGE_FRAGMENT] = {SURFACE_SOURCES, "shaders/views.glsl", "shaders/maps.glsl",
                                              "shaders/mask.glsl", "shaders/transmission.glsl",
                                              "shaders/reflection.glsl", "shaders/ambient_occlusion.glsl",
                                              "shaders/surface.frag"}},
    [PROGRAM_COPY] = {[STAGE_VERTEX] = SURFACE_VERTEX_SOURCES, [STAGE_FRAGMENT] = {COMMON_SOURCE, "shaders/copy.frag"}},
    [PROGRAM_SOLID_SURFACE] = {[STAGE_VERTEX] = SURFACE_VERTEX_SOURCES,
                               [STAGE_FRAGMENT] = {"shaders/solid_color.frag"}},
    [PROGRAM_SOLID_COLOR] = {[STAGE_VERTEX] = SCREEN_VERTEX_SOURCES, [STAGE_FRAGMENT] = {"shaders/solid_color.frag"}},
    [PROGRAM_SKY] = {[STAGE_VERTEX] = {COMMON_SOURCE, "shaders/sky.glsl", "shaders/sky.vert"},
                     [STAGE_FRAGMENT] = {COMMON_SOURCE, "shaders/sky.glsl", "shaders/sky.frag"}},
    [PROGRAM_RESOLVE] = {[STAGE_VERTEX] = SCREEN_VERTEX_SOURCES,
                         [STAGE_FRAGMENT] = {COMMON_SOURCE, "shaders/display.glsl", "shaders/resolve.frag"}},
    [PROGRAM_FILTER] = {[STAGE_VERTEX] = SCREEN_VERTEX_SOURCES,
                        [STAGE_FRAGMENT] = {COMMON_SOURCE, "shaders/display.glsl", "shaders/filter.frag"}},
    [PROGRAM_LIGHTING_FILTER] = {[STAGE_VERTEX] = SCREEN_VERTEX_SOURCES,
                                 [STAGE_FRAGMENT] = {COMMON_SOURCE, "shaders/ambient_occlusion.glsl",
                                                     "shaders/lighting_filter.frag"}},
};

// The vertex stages of a fragment list, by uniforms_as_varyings.
static const char *const fragment_list_vertex_sources[2][MAX_SOURCE_FILES] = {
    {"shaders/fragment_list.vert"}, {SURFACE_SOURCES, "shaders/hot_uniforms.vert", "shaders/fragment_list.vert"}};

static void append_constants(struct byte_buffer *text) {
#define APPEND_INT_DEFINE(name) rf_string_append_format(text, "#define RF_" #name " %d\n", name);
#define APPEND_FLOAT_DEFINE(name) rf_string_append_format(text, "#define RF_" #name " %#.9g\n", (double)(name));
#define STRINGIFY_ARGS(...) #__VA_ARGS__
#define APPEND_LIST_DEFINE(name) rf_string_append_format(text, "#define RF_" #name " " STRINGIFY_EXPANDED(name) "\n");
#define STRINGIFY_EXPANDED(...) STRINGIFY_ARGS(__VA_ARGS__)
    APPEND_LIST_DEFINE(MSAA_SAMPLE_X);
    APPEND_LIST_DEFINE(MSAA_SAMPLE_Y);
    SHADOW_VECTORS(APPEND_INT_DEFINE);
    FRAGMENT_ATTRIBUTES(APPEND_INT_DEFINE);
    APPEND_INT_DEFINE(FRAGMENT_LIST_WIDTH);
    APPEND_INT_DEFINE(FRAGMENT_LIST_HEIGHT);
    CASTER_KINDS(APPEND_INT_DEFINE);
    APPEND_INT_DEFINE(SHADOW_VECTOR_COUNT);
    BLEND_MODES(APPEND_INT_DEFINE);
    MATERIAL_MAPS(APPEND_INT_DEFINE);
    MATERIAL_FEATURES(APPEND_INT_DEFINE);
    FALLOFFS(APPEND_INT_DEFINE);
    FORMATS(APPEND_INT_DEFINE);
    INPUTS(APPEND_INT_DEFINE);
    FILTERS(APPEND_INT_DEFINE);
    SKY_KINDS(APPEND_INT_DEFINE);
    ENVIRONMENT_MODES(APPEND_INT_DEFINE);
    APPEND_INT_DEFINE(MAX_SKY_STOPS);
    APPEND_INT_DEFINE(MAX_CLIP_PLANES);
    APPEND_INT_DEFINE(ENVIRONMENT_MAP_SIZE);
    APPEND_INT_DEFINE(ENVIRONMENT_LAYER_COUNT);
    APPEND_INT_DEFINE(IRRADIANCE_MAP_SIZE);
    APPEND_INT_DEFINE(SHADOW_PAGE_SIZE);
    APPEND_INT_DEFINE(SHADOW_PAGE_BORDER);
    APPEND_INT_DEFINE(SHADOW_FACE_COUNT);
    APPEND_INT_DEFINE(SHADOW_PUNCTUAL_MAX_LEVEL);
    APPEND_INT_DEFINE(SHADOW_TABLE_WIDTH);
    APPEND_INT_DEFINE(SHADOW_KEY_RANGE);
    APPEND_FLOAT_DEFINE(SHADOW_FILTER_TEXELS);
    APPEND_FLOAT_DEFINE(SHADOW_SOFT_TEXEL_SIZE);
    APPEND_FLOAT_DEFINE(SHADOW_SOFT_RADIUS_TEXELS);
    APPEND_FLOAT_DEFINE(OCCLUSION_OFFSET_TEXELS);
    APPEND_FLOAT_DEFINE(OCCLUSION_GAIN);
    APPEND_FLOAT_DEFINE(OCCLUSION_NOISE_MARGIN);
    APPEND_FLOAT_DEFINE(SKY_DEPTH);
    APPEND_FLOAT_DEFINE(MAX_RADIANCE);
    APPEND_FLOAT_DEFINE(MIN_ROUGHNESS);
    APPEND_FLOAT_DEFINE(NORMAL_VARIANCE_SCALE);
    APPEND_FLOAT_DEFINE(MAX_NORMAL_VARIANCE);
    APPEND_FLOAT_DEFINE(BLOOM_OUTLIER_GROWTH);
    APPEND_FLOAT_DEFINE(DIELECTRIC_F0);
    APPEND_FLOAT_DEFINE(MIN_LIGHT_DISTANCE);
    APPEND_FLOAT_DEFINE(TONEMAP_TOE);
    APPEND_FLOAT_DEFINE(TONEMAP_SHOULDER);
    APPEND_FLOAT_DEFINE(TONEMAP_DESATURATION);
    TONE_MAPPINGS(APPEND_INT_DEFINE);
    APPEND_LIST_DEFINE(REC2020_FROM_SRGB);
    APPEND_LIST_DEFINE(AGX_INSET);
    APPEND_LIST_DEFINE(AGX_OUTSET);
    APPEND_LIST_DEFINE(AGX_SIGMOID);
    APPEND_LIST_DEFINE(ACES_INPUT);
    APPEND_LIST_DEFINE(ACES_OUTPUT);
    APPEND_LIST_DEFINE(ACES_NUMERATOR);
    APPEND_LIST_DEFINE(ACES_DENOMINATOR);
    APPEND_FLOAT_DEFINE(AGX_MIN_STOPS);
    APPEND_FLOAT_DEFINE(AGX_RANGE_STOPS);
    APPEND_FLOAT_DEFINE(AGX_GAMMA);
    APPEND_FLOAT_DEFINE(AGX_INFLECTION);
    APPEND_FLOAT_DEFINE(ACES_EXPOSURE);
    APPEND_INT_DEFINE(AGX_NEWTON_STEP_COUNT);
    APPEND_FLOAT_DEFINE(ENVIRONMENT_ENCODING_SCALE);
    APPEND_FLOAT_DEFINE(MAX_SHARP_ROUGHNESS);
    APPEND_FLOAT_DEFINE(REFLECTION_LOBE_WIDTH);
    APPEND_FLOAT_DEFINE(GLASS_BLUR_RANGE);
    APPEND_FLOAT_DEFINE(SPHERE_VIEW_OFFSET);
}

// Defines the index of each map among the maps that the variant samples. Any other map gets 0.
static void append_map_slots(struct byte_buffer *text, uint32_t map_mask) {
    int slot_count = 0;
    rf_string_append_format(text, "#define RF_MAP_SLOTS");
    for (enum material_map map = 0; map < MAP_COUNT; map++)
        rf_string_append_format(text, "%s %d", map ? "," : "", map_mask >> map & 1 ? slot_count++ : 0);
    rf_string_append_format(text, "\n#define RF_MAP_SLOT_COUNT %d\n", MAX(slot_count, 1));
}

// A vertex stage gets only the fields that it reads. Programs then share its source, by which
// llvmpipe finds its code in the cache.
static struct program_variant filter_variant_for_stage(enum shader_stage stage, const struct program_variant *variant) {
    const struct variant_key *key = &variant->key;
    if (stage == STAGE_FRAGMENT)
        return *variant;
    if (key->fragment_list && !key->uniforms_as_varyings)
        return (struct program_variant){.key.fragment_list = true};
    bool has_attributes = !key->fragment_list;
    return (struct program_variant){.vertex_shader = variant->vertex_shader,
                                    .key = {.kind = key->kind,
                                            .fragment_list = key->fragment_list,
                                            .detects_nan = key->detects_nan,
                                            .uniforms_as_varyings = key->uniforms_as_varyings,
                                            .instanced = key->instanced,
                                            .clipped = key->clipped,
                                            .orthographic = key->orthographic && key->clipped,
                                            .directional_light_count = key->directional_light_count,
                                            .point_light_count = key->point_light_count,
                                            .environment_mode = key->environment_mode,
                                            .shadow_count = key->shadow_count,
                                            .has_tangents = key->has_tangents && has_attributes,
                                            .draws_points = key->draws_points,
                                            .falloff = key->falloff,
                                            .has_vertex_colors = key->has_vertex_colors && has_attributes}};
}

static void append_switches(struct byte_buffer *text, const struct program_variant *variant, enum shader_stage stage,
                            const struct shader *custom_shader) {
#define APPEND_SWITCH_DEFINE(field, name)                                                                              \
    rf_string_append_format(text, "#define RF_" #name " %d\n", (int)variant->key.field);
    VARIANT_BYTE_FIELDS(APPEND_SWITCH_DEFINE);
    VARIANT_MASK_FIELDS(APPEND_SWITCH_DEFINE);
    append_map_slots(text, variant->key.map_mask & ~variant->key.unsampled_map_mask);
    rf_string_append_format(text, "#define RF_WORD_TEXEL_COUNT %u\n",
                            rf_fragment_words_count_texels(rf_variant_get_words(&variant->key)));
    rf_string_append_format(text, "#define RF_HAS_CUSTOM_SHADER %d\n", variant->shader != nullptr);
    rf_string_append_format(text, "#define RF_HAS_VERTEX_SHADER %d\n", variant->vertex_shader != nullptr);
    rf_string_append_format(text, "#define RF_FRAGMENT %d\n", stage == STAGE_FRAGMENT);
    rf_string_append_format(text, "#define RF_HAS_DISCARD %d\n", custom_shader && custom_shader->has_discard);
}

static void append_file(struct byte_buffer *text, const char *path) {
    rf_string_append_format(text, "%s", rf_embedded_file_get_text(path));
}

static void append_builtin_files(struct byte_buffer *text, const struct variant_key *key, enum shader_stage stage) {
    bool is_list_vertex_stage = key->fragment_list && stage == STAGE_VERTEX;
    append_file(text, "shaders/prelude.glsl");
    for (const char *const *path = is_list_vertex_stage ? fragment_list_vertex_sources[key->uniforms_as_varyings]
                                                        : program_sources[key->kind][stage];
         *path; path++)
        append_file(text, *path);
}

char *rf_program_source_generate(const struct program_variant *variant, enum shader_stage stage) {
    const struct shader *custom_shader = stage == STAGE_FRAGMENT ? variant->shader : variant->vertex_shader;
    struct program_variant filtered = filter_variant_for_stage(stage, variant);
    filtered.key.checks_loop_limit = variant->key.checks_loop_limit && custom_shader && custom_shader->has_loops;
    bool needs_es_310 = variant->key.writes_sample_mask || variant->key.sample_count > 1 ||
                        variant->key.fragment_list || variant->key.checks_loop_limit;
    struct byte_buffer text = {};
    LIST_RESERVE(text, TYPICAL_SOURCE_SIZE);
    rf_string_append_format(&text, "#version %d es\n%s", needs_es_310 ? 310 : 300,
                            custom_shader ? custom_shader->extensions : "");
    if (filtered.key.fragment_list)
        rf_string_append_format(&text, "#extension GL_EXT_texture_buffer : require\n");
    if (filtered.key.writes_sample_mask && !filtered.key.fragment_list)
        rf_string_append_format(&text, "#extension GL_OES_sample_variables : require\n");
    if (filtered.key.clipped && stage == STAGE_VERTEX)
        rf_string_append_format(&text, "#extension GL_EXT_clip_cull_distance : require\n");
    append_switches(&text, &filtered, stage, custom_shader);
    append_constants(&text);
    append_builtin_files(&text, &filtered.key, stage);
    if (!custom_shader)
        return (char *)text.items;
    if (filtered.key.detects_nan)
        append_file(&text, "shaders/domain_checks.glsl");
    if (filtered.key.checks_loop_limit)
        append_file(&text, "shaders/loop_limit.glsl");
    rf_string_append_format(&text, "%s", custom_shader->source);
    return (char *)text.items;
}
