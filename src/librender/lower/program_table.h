// The programs that lowered draws refer to, and their interface: uniform slots and texture units.
#pragma once

#include "command/command_list.h"
#include "pass/variant.h"

// X(enumerator without U_, name in GLSL) for the built-in uniforms.
#define UNIFORMS(X)                                                                                                    \
    X(TIME, "scene_time")                                                                                              \
    X(FRAME_SIZE, "frame_size")                                                                                        \
    X(FIRST_ROW, "rf_first_row")                                                                                       \
    X(CAMERA_POSITION, "camera_position")                                                                              \
    X(VIEW_MATRIX, "view_matrix")                                                                                      \
    X(PROJECTION, "projection_matrix")                                                                                 \
    X(VIEW_PROJECTION, "rf_view_projection")                                                                           \
    X(INVERSE_VIEW_PROJECTION, "rf_inverse_view_projection")                                                           \
    X(EXPOSURE, "rf_exposure")                                                                                         \
    X(FOG, "rf_fog")                                                                                                   \
    X(FOG_SEGMENT_ENDS, "rf_fog_segment_ends")                                                                         \
    X(FOG_SEGMENTS, "rf_fog_segments")                                                                                 \
    X(AMBIENT, "rf_ambient")                                                                                           \
    X(DIRECTIONAL_LIGHTS, "rf_directional_lights")                                                                     \
    X(POINT_LIGHTS, "rf_point_lights")                                                                                 \
    X(SPOT_CONES, "rf_spot_cones")                                                                                     \
    X(SHADOWS, "rf_shadows")                                                                                           \
    X(CUT_PLANE, "rf_cut_plane")                                                                                       \
    X(SHADOW_OFFSET, "rf_shadow_offset")                                                                               \
    X(DEPTH_BIAS, "rf_depth_bias")                                                                                     \
    X(CASTER_KIND, "rf_caster_kind")                                                                                   \
    X(SOURCE_SCALE, "rf_source_scale")                                                                                 \
    X(SOURCE_TEXEL_SIZE, "rf_source_texel_size")                                                                       \
    X(BLOOM_STRENGTH, "rf_bloom_strength")                                                                             \
    X(RESAMPLE, "rf_resample")                                                                                         \
    X(DOF, "rf_dof")                                                                                                   \
    X(FILTER_RECT, "rf_filter_rect")                                                                                   \
    X(CAMERA_RAYS, "rf_camera_rays")                                                                                   \
    X(OCCLUSION_RECT, "rf_occlusion_rect")                                                                             \
    X(OCCLUSION_PARAMETERS, "rf_occlusion_parameters")                                                                 \
    X(MIRROR_PLANE, "rf_mirror_plane")                                                                                 \
    X(REFLECTION_RECT, "rf_reflection_rect")                                                                           \
    X(REFLECTION_BLUR_RECT, "rf_reflection_blur_rect")                                                                 \
    X(REFLECTION_NORMAL, "rf_reflection_normal")                                                                       \
    X(REFLECTION_PROJECTION, "rf_reflection_projection")                                                               \
    X(OCCLUSION_MATRIX, "rf_occlusion_matrix")                                                                         \
    X(MAX_ANISOTROPY, "rf_max_anisotropy")                                                                             \
    X(NORMAL_MAP_SIZE, "rf_normal_map_size")                                                                           \
    X(IRRADIANCE_SH, "rf_irradiance_sh")                                                                               \
    X(ENVIRONMENT_ROTATION, "rf_environment_rotation")                                                                 \
    X(MODEL_MATRIX, "rf_model_matrix")                                                                                 \
    X(NORMAL_MATRIX, "rf_normal_matrix")                                                                               \
    X(UV_MATRIX, "rf_uv_matrix")                                                                                       \
    X(CLIP_PLANES, "rf_clip_planes")                                                                                   \
    X(CLIP_OVERLAP, "rf_clip_overlap")                                                                                 \
    X(COLOR, "rf_color")                                                                                               \
    X(VERTEX_COLOR_BOUNDS, "rf_vertex_color_bounds")                                                                   \
    X(MASK, "rf_mask")                                                                                                 \
    X(FALLOFF, "rf_falloff")                                                                                           \
    X(MATERIAL, "rf_material")                                                                                         \
    X(EMISSIVE, "rf_emissive")                                                                                         \
    X(SPECULAR, "rf_specular")                                                                                         \
    X(SHEEN, "rf_sheen")                                                                                               \
    X(CLEARCOAT, "rf_clearcoat")                                                                                       \
    X(IRIDESCENCE, "rf_iridescence")                                                                                   \
    X(ANISOTROPY, "rf_anisotropy")                                                                                     \
    X(TRANSMISSION, "rf_transmission")                                                                                 \
    X(ABSORPTION, "rf_absorption")                                                                                     \
    X(REFRACTION_VIEW_PROJECTION, "rf_refraction_view_projection")                                                     \
    X(MAP_UV_MATRICES, "rf_map_uv_matrices")                                                                           \
    X(POINT_SIZE, "rf_point_size")                                                                                     \
    X(SPHERE, "rf_sphere")                                                                                             \
    X(SAMPLE_BOUNDS, "rf_sample_bounds")                                                                               \
    X(SAMPLE_RADIUS, "rf_sample_radius")                                                                               \
    X(LENS_PLANE, "rf_lens_plane")                                                                                     \
    X(VIEW_RAYS, "rf_view_rays")                                                                                       \
    X(FIRST_TEXEL, "rf_first_texel")                                                                                   \
    X(OBJECT_ID, "rf_object_id")                                                                                       \
    X(GRADIENT_STOPS, "rf_gradient_stops")

// The slots of the built-in uniforms. Those of custom shaders follow.
#define UNIFORM_ENUMERATOR(constant, name) U_##constant,
enum builtin_uniform : uniform_slot { U_NONE, UNIFORMS(UNIFORM_ENUMERATOR) BUILTIN_UNIFORM_END };

// The maps that a material has occupy the first units, in order. A sky has no maps, and uses unit 0 for its cube map.
enum texture_unit : int {
    UNIT_SKY,
    UNIT_FIRST_INPUT = MAP_COUNT,
    UNIT_ENVIRONMENT = UNIT_FIRST_INPUT + INPUT_COUNT,
    UNIT_PANORAMA,
    UNIT_IRRADIANCE,
    UNIT_SHADOW_PAGES,
    UNIT_SHADOW_TABLE,
    UNIT_OCCLUSION,
    UNIT_FRAGMENT_TEXELS,
    UNIT_FIRST_USER
};

struct program_entry {
    struct program_variant variant;
    uint64_t hash;
};

// The variants that have been used, by program_key.index. A zeroed struct is empty.
struct program_table {
    LIST(struct program_entry) entries;
};

// Returns the key of `variant`, which is added if new.
struct program_key rf_program_table_intern_variant(struct program_table *table, const struct program_variant *variant);
// Returns a provider of the table's programs and of the scene's mipmaps. The provider borrows `table`.
struct resource_provider rf_program_table_get_provider(const struct program_table *table);
void rf_program_table_finish(struct program_table *table);
