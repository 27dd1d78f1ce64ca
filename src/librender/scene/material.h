// Material parameters, based on glTF's metallic-roughness model. Colors are linear, lengths in meters and angles in
// radians. The scene owns the textures and shaders.
#pragma once

#include "scene/shader.h"

// The X-macro lists are also defined in GLSL, with the prefix RF_.
#define AS_ENUMERATOR(name) name,

#define BLEND_MODES(X)                                                                                                 \
    X(BLEND_OPAQUE)                                                                                                    \
    X(BLEND_MASK)                                                                                                      \
    X(BLEND_ALPHA)                                                                                                     \
    X(BLEND_ADDITIVE)                                                                                                  \
    X(BLEND_DISPLAY)
enum blend_mode : int { BLEND_MODES(AS_ENUMERATOR) BLEND_UNSET };

// Channel layouts follow glTF. The last four maps are not in glTF: opacity and glossiness are in alpha, and roughness
// and metalness in green.
#define MATERIAL_MAPS(X)                                                                                               \
    X(MAP_COLOR)                                                                                                       \
    X(MAP_EMISSIVE)                                                                                                    \
    X(MAP_SPECULAR_COLOR)                                                                                              \
    X(MAP_SHEEN_COLOR)                                                                                                 \
    X(MAP_NORMAL)                                                                                                      \
    X(MAP_METAL_ROUGHNESS)                                                                                             \
    X(MAP_OCCLUSION)                                                                                                   \
    X(MAP_SPECULAR)                                                                                                    \
    X(MAP_SHEEN_ROUGHNESS)                                                                                             \
    X(MAP_CLEARCOAT)                                                                                                   \
    X(MAP_CLEARCOAT_ROUGHNESS)                                                                                         \
    X(MAP_CLEARCOAT_NORMAL)                                                                                            \
    X(MAP_IRIDESCENCE)                                                                                                 \
    X(MAP_IRIDESCENCE_THICKNESS)                                                                                       \
    X(MAP_ANISOTROPY)                                                                                                  \
    X(MAP_TRANSMISSION)                                                                                                \
    X(MAP_THICKNESS)                                                                                                   \
    X(MAP_OPACITY)                                                                                                     \
    X(MAP_GLOSSINESS)                                                                                                  \
    X(MAP_ROUGHNESS)                                                                                                   \
    X(MAP_METALNESS)
// clang-format on
enum material_map : int { MATERIAL_MAPS(AS_ENUMERATOR) MAP_COUNT };

static inline bool rf_material_map_is_color(enum material_map map) {
    return map < MAP_NORMAL;
}

// Optional features of the standard material. A shader variant includes only those that it uses.
#define MATERIAL_FEATURES(X)                                                                                           \
    X(FEATURE_METAL)                                                                                                   \
    X(FEATURE_SPECULAR)                                                                                                \
    X(FEATURE_SHEEN)                                                                                                   \
    X(FEATURE_CLEARCOAT)                                                                                               \
    X(FEATURE_IRIDESCENCE)                                                                                             \
    X(FEATURE_ANISOTROPY)                                                                                              \
    X(FEATURE_TRANSMISSION)                                                                                            \
    X(FEATURE_DISPERSION)
// clang-format on
enum material_feature : int { MATERIAL_FEATURES(AS_ENUMERATOR) };

// Scale, then counter-clockwise rotation, then offset.
struct uv_transform {
    vec2s scale, offset;
    float rotation;
};

// Column-major, as GLSL's mat3x2.
struct uv_matrix {
    vec2s columns[3];
};

static inline struct uv_matrix rf_uv_transform_get_matrix(struct uv_transform transform) {
    vec2s rotation = VEC2(cosf(transform.rotation), sinf(transform.rotation));
    return (struct uv_matrix){.columns = {glms_vec2_scale(rotation, transform.scale.x),
                                          glms_vec2_scale(VEC2(-rotation.y, rotation.x), transform.scale.y),
                                          transform.offset}};
}

static inline bool rf_uv_transform_is_equal(struct uv_transform a, struct uv_transform b) {
    return glms_vec2_eqv(a.scale, b.scale) && glms_vec2_eqv(a.offset, b.offset) && a.rotation == b.rotation;
}

#define UV_IDENTITY ((struct uv_transform){.scale = {{1, 1}}})

// The texture coordinates of one map.
struct uv_mapping {
    struct uv_transform transform;
    bool uses_second_uv;
};

// Alpha as a function of UV: constant, zero outside a circle, a smooth radial falloff, or a smooth falloff from the
// line v = 0.5. A streak also fades at its ends.
#define FALLOFFS(X)                                                                                                    \
    X(FALLOFF_NONE)                                                                                                    \
    X(FALLOFF_DISC)                                                                                                    \
    X(FALLOFF_GLOW)                                                                                                    \
    X(FALLOFF_BAND)                                                                                                    \
    X(FALLOFF_STREAK)
enum alpha_falloff : int { FALLOFFS(AS_ENUMERATOR) };

enum shading_model : int { SHADING_MODEL_STANDARD, SHADING_MODEL_UNLIT };

// Below this roughness, a highlight is too narrow for floats and pixels. three.js uses the same limit.
constexpr float MIN_ROUGHNESS = 0.0525F;
// Highlights are filtered by the normal's variance over the pixel: this factor times the sum of its squared derivatives
// across the view direction. A material whose α² reaches the limit is not filtered.
constexpr float NORMAL_VARIANCE_SCALE = 0.5F;
constexpr float MAX_NORMAL_VARIANCE = 0.1F;
// The default index of refraction, and the resulting reflectance at normal incidence.
constexpr float DEFAULT_IOR = 1.5F;
constexpr float DIELECTRIC_F0 = 0.04F;
// Inverse-square attenuation is clamped at this distance in meters, as in three.js.
constexpr float MIN_LIGHT_DISTANCE = 0.1F;

struct material {
    const char *name; // from a model file, or nullptr
    enum shading_model shading_model;
    enum blend_mode blend;
    enum alpha_falloff falloff;
    vec3s color, emissive;
    float intensity, emissive_intensity, opacity, alpha_cutoff;
    float roughness, metalness, normal_scale, occlusion_strength;
    // As in the glTF material extensions, where an ior of 0 means infinity.
    float ior, specular, sheen_roughness, clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    vec3s specular_color, sheen_color, attenuation_color;
    float iridescence, iridescence_ior, anisotropy, anisotropy_rotation;
    vec2s iridescence_thickness; // in nanometers, at the map values 0 and 1
    float transmission, thickness, attenuation_distance, dispersion;
    const struct texture *maps[MAP_COUNT];
    struct uv_transform uv_transform;
    const struct uv_mapping *uv_mappings; // indexed by map; nullptr if all maps use the first UV set with uv_transform
    bool has_relative_thickness;          // thickness is a multiple of the shape's smallest dimension
    bool double_sided, receives_fog;
    bool ignores_vertex_colors;
    bool is_overlay;        // drawn over everything, and excluded from lenses
    bool is_shadow_overlay; // a black shadow, blended over display-encoded colors
    bool is_decal;          // covers coplanar surfaces
    bool has_reflection;    // reflects the scene in the node's reflection_plane
    const struct shader *shader, *vertex_shader;
    LIST(struct uniform) uniforms;
    float sample_radius;    // maximum offset of the shader's view lookups, as a fraction of the frame
    bool samples_inward;    // view lookups go only toward or past the center of the surface's outline
    float max_displacement; // maximum displacement by the vertex shader, in meters
};

struct material rf_material_get_default(void);
// Return one bit for each enum material_map that is set, and for each enum material_feature that is used.
uint32_t rf_material_get_map_mask(const struct material *material);
uint32_t rf_material_get_feature_mask(const struct material *material);
// Returns true if the material may be smooth enough for a highlight to be narrower than a pixel, on a curved or a flat
// surface.
bool rf_material_may_be_glossy(const struct material *material, bool is_curved);
// Returns true if alpha in the color map is opacity, and may be below 1.
bool rf_material_uses_color_alpha(const struct material *material);
// Sets the texture coordinates of the material's maps. The material may keep a pointer to `mappings`.
void rf_material_set_uv_mappings(struct material *material, const struct uv_mapping mappings[MAP_COUNT]);

// Returns true if lights affect the material. A custom shader must call lit() for that.
static inline bool rf_material_is_lit(const struct material *material) {
    return material->shader ? material->shader->calls_lit : material->shading_model == SHADING_MODEL_STANDARD;
}

// A custom shader disables transmission.
static inline bool rf_material_is_transmissive(const struct material *material) {
    return material->transmission > 0 && material->shading_model == SHADING_MODEL_STANDARD && !material->shader;
}

// A shadow catcher shows only the shadows that fall on it.
static inline bool rf_material_is_shadow_catcher(const struct material *material) {
    return material->is_shadow_overlay && material->shading_model == SHADING_MODEL_STANDARD;
}

static inline bool rf_material_is_blended(const struct material *material) {
    return material->blend >= BLEND_ALPHA;
}

// Returns true if the alpha test or a custom shader may discard fragments in a target without blending.
static inline bool rf_material_may_discard(const struct material *material) {
    return material->blend != BLEND_OPAQUE || (material->shader && material->shader->has_discard);
}

static inline bool rf_material_reads_view(const struct material *material) {
    return material->shader && material->shader->reads_view;
}

static inline bool rf_material_reads_mirror(const struct material *material) {
    return material->shader && material->shader->reads_mirror;
}
