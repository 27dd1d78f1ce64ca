// Shader variants: the program that a draw needs. GLSL sees each field of the key as a macro. A variant borrows its
// shaders from the scene.
#pragma once

#include "pass/fragment_list.h"
#include "pass/pass.h"

#define ENVIRONMENT_MODES(X)                                                                                           \
    X(ENVIRONMENT_NONE)                                                                                                \
    X(ENVIRONMENT_DIFFUSE)                                                                                             \
    X(ENVIRONMENT_SPECULAR)                                                                                            \
    X(ENVIRONMENT_SHARP)
enum environment_mode : int { ENVIRONMENT_MODES(AS_ENUMERATOR) };

// X(field, its GLSL macro without RF_) for the 32-bit masks of the key.
#define VARIANT_MASK_FIELDS(X)                                                                                         \
    X(map_mask, MAP_MASK)                     /* the maps that the material has */                                     \
    X(unsampled_map_mask, UNSAMPLED_MAP_MASK) /* see struct map_layout */                                              \
    X(second_uv_mask, SECOND_UV_MASK)         /* the maps that use the second UV set */                                \
    X(anisotropic_mask, ANISOTROPIC_MASK)     /* the maps with anisotropic filtering */                                \
    X(input_mask, INPUT_MASK)                 /* the draw's inputs */

// X(field, its GLSL macro without RF_) for the 8-bit fields of the key.
#define VARIANT_BYTE_FIELDS(X)                                                                                         \
    X(format, FORMAT)                                   /* of the target */                                            \
    X(source_format, SOURCE_FORMAT)                     /* of the copied, filtered or resolved target */               \
    X(sample_count, SAMPLE_COUNT)                       /* of the resolved target */                                   \
    X(has_background, HAS_BACKGROUND)                   /* composites over an exact background color */                \
    X(fragment_list, FRAGMENT_LIST)                     /* see fragment_list.h */                                      \
    X(shades_quads, SHADES_QUADS)                       /* the list holds whole 2x2 quads, so derivatives work */      \
    X(fragment_attribute_mask, FRAGMENT_ATTRIBUTE_MASK) /* a bit for each fragment_attribute in the list */            \
    X(lists_uv, LISTS_UV)                               /* these four select the fragment_words */                     \
    X(lists_maps, LISTS_MAPS)                                                                                          \
    X(lists_shadows, LISTS_SHADOWS)                                                                                    \
    X(lists_occlusion, LISTS_OCCLUSION)                                                                                \
    X(has_exposure, HAS_EXPOSURE)                                                                                      \
    X(tone_mapping, TONE_MAPPING)                                                                                      \
    X(detects_nan, DETECTS_NAN)                                                                                        \
    X(uniforms_as_varyings, UNIFORMS_AS_VARYINGS) /* see common.glsl */                                                \
    X(checks_loop_limit, CHECKS_LOOP_LIMIT)       /* see loop_limit.glsl */                                            \
    X(instanced, INSTANCED)                       /* see lower/instancing.h */                                         \
    X(orthographic, ORTHOGRAPHIC)                                                                                      \
    X(clipped, CLIPPED)                                                                                                \
    X(has_fog, HAS_FOG)                                                                                                \
    X(fog_segment_count, FOG_SEGMENT_COUNT)                                                                            \
    X(sky_kind, SKY_KIND)                                                                                              \
    X(lit, LIT)                                                                                                        \
    X(directional_light_count, DIRECTIONAL_LIGHT_COUNT) /* without shadows */                                          \
    X(point_light_count, POINT_LIGHT_COUNT)             /* without shadows */                                          \
    X(environment_mode, ENVIRONMENT_MODE)                                                                              \
    X(has_irradiance_map, HAS_IRRADIANCE_MAP) /* instead of spherical harmonics */                                     \
    X(catches_shadows, CATCHES_SHADOWS)                                                                                \
    X(has_spot_lights, HAS_SPOT_LIGHTS) /* an unshadowed point light has a cone */                                     \
    X(shadow_count, SHADOW_COUNT)       /* lights with shadows; the next three have a bit for each */                  \
    X(punctual_shadow_mask, PUNCTUAL_SHADOW_MASK)                                                                      \
    X(soft_shadow_mask, SOFT_SHADOW_MASK)                                                                              \
    X(portal_shadow_mask, PORTAL_SHADOW_MASK)                                                                          \
    X(is_cut, IS_CUT)                             /* a receiver of shadows passes through a portal */                  \
    X(feature_mask, FEATURE_MASK)                 /* a bit for each material_feature */                                \
    X(rough_transmission, ROUGH_TRANSMISSION)     /* blurs the transmitted view */                                     \
    X(has_map_transforms, HAS_MAP_TRANSFORMS)     /* each map has its own UV transform */                              \
    X(normal_alpha_content, NORMAL_ALPHA_CONTENT) /* these three are map_layout.alpha_contents */                      \
    X(emissive_alpha_content, EMISSIVE_ALPHA_CONTENT)                                                                  \
    X(color_alpha_content, COLOR_ALPHA_CONTENT)                                                                        \
    X(has_packed_color_map, HAS_PACKED_COLOR_MAP) /* the color map's alpha is not opacity */                           \
    X(has_premultiplied_color_map, HAS_PREMULTIPLIED_COLOR_MAP)                                                        \
    X(has_coverage_map, HAS_COVERAGE_MAP) /* see mask.glsl */                                                          \
    X(coverage_map, COVERAGE_MAP)                                                                                      \
    X(writes_sample_mask, WRITES_SAMPLE_MASK)                                                                          \
    X(transmits_alpha, TRANSMITS_ALPHA)             /* glass whose view has a transparent background */                \
    X(filters_specular, FILTERS_SPECULAR)           /* by the variation of the mesh's normal over the pixel */         \
    X(filters_flat_specular, FILTERS_FLAT_SPECULAR) /* by that of the half vector */                                   \
    X(has_tangents, HAS_TANGENTS)                                                                                      \
    X(draws_points, DRAWS_POINTS)                                                                                      \
    X(has_vertex_colors, HAS_VERTEX_COLORS)                                                                            \
    X(two_sided, TWO_SIDED)                                                                                            \
    X(analytic_sphere, ANALYTIC_SPHERE)                                                                                \
    X(blend, BLEND)                                                                                                    \
    X(falloff, FALLOFF)                                                                                                \
    X(filter, FILTER)                                                                                                  \
    X(has_sphere_view, HAS_SPHERE_VIEW) /* a glass sphere with a dedicated view */                                     \
    X(has_occlusion_volume, HAS_OCCLUSION_VOLUME)                                                                      \
    X(has_occlusion_mask, HAS_OCCLUSION_MASK) /* the view's alpha marks geometry in front of the lens */               \
    X(removes_fog, REMOVES_FOG)               /* the view already includes the fog in front of the surface */          \
    X(uv_mapped, UV_MAPPED)                                                                                            \
    X(is_screen, IS_SCREEN)

// Selects the built-in source files of the two stages.
enum program_kind : int {
    PROGRAM_MATERIAL,
    PROGRAM_COPY,
    PROGRAM_SOLID_SURFACE,
    PROGRAM_SOLID_COLOR,
    PROGRAM_SKY,
    PROGRAM_RESOLVE,
    PROGRAM_FILTER,
    PROGRAM_LIGHTING_FILTER,
};

#define AS_UINT8_FIELD(field, name) uint8_t field;
#define AS_UINT32_FIELD(field, name) uint32_t field;
struct program_variant {
    const struct shader *shader, *vertex_shader; // the user's, or nullptr
    struct [[gnu::packed]] variant_key {         // packed, so that keys compare with memcmp
        uint8_t kind;
        VARIANT_BYTE_FIELDS(AS_UINT8_FIELD)
        VARIANT_MASK_FIELDS(AS_UINT32_FIELD)
    } key;
};

// Leaves the fields that depend on the device profile at 0.
struct program_variant rf_variant_select(const struct pass_list *list, const struct pass *pass,
                                         const struct draw *draw);
struct fragment_words rf_variant_get_words(const struct variant_key *key);
// Returns the premultiplied color that a solid-color program writes, or that a `has_background` program composites
// over.
vec4s rf_variant_get_solid_color(const struct pass_list *list, const struct pass *pass, const struct draw *draw);
