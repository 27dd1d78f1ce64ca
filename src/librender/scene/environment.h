// Image-based lighting: a directional light for the sun, spherical harmonics or a map for the remaining irradiance, and
// a GGX-prefiltered map for specular reflections. Radiance is linear RGB. An environment borrows its textures.
#pragma once

#include "scene/panorama.h"
#include "scene/texture.h"

constexpr int ENVIRONMENT_MAP_SIZE = 128;
constexpr int ENVIRONMENT_LAYER_COUNT = 6;
constexpr int IRRADIANCE_MAP_SIZE = 65;
// Slightly above 1, so that the maximum stored value decodes to a finite radiance of 100.
constexpr float ENVIRONMENT_ENCODING_SCALE = 1.01F;

// Below MAX_SHARP_ROUGHNESS, reflections sample the panorama itself if it is wider than the threshold.
constexpr float MAX_SHARP_ROUGHNESS = 0.2F;
constexpr int SHARP_PANORAMA_WIDTH_THRESHOLD = 256;

struct environment {
    // Cosine-convolved radiance, as the coefficients of 1, x, y, z, xy, yz, zx, x² − z² and 3y² − 1.
    vec3s irradiance_sh[9];
    // The same as an octahedral map whose outer texels lie on its edges, or nullptr if irradiance_sh is accurate.
    const struct texture *irradiance_map;
    // Octahedral maps with +Y at the center, one layer for each roughness. A stored value s decodes to s² /
    // (ENVIRONMENT_ENCODING_SCALE − s²). Roughness runs along the texture's width, because softpipe filters a 3D
    // texture incorrectly at every 32nd column.
    const struct texture *specular_map;
    const struct texture *panorama;     // without the sun; rows from top to bottom
    const struct texture *sky_panorama; // with the sun
    bool has_sun;
    struct panorama_sun sun;
};

// Fills `specular_map`, which owns its new pixels, and initializes `environment` to use it.
void rf_environment_prefilter(struct environment *environment, struct texture *specular_map,
                              const struct panorama *panorama);
// Returns true if the spherical harmonics are within 2.5% of the irradiance of `cells` in every direction. They ring
// around a small, bright source.
bool rf_environment_has_accurate_sh(const struct environment *environment, const struct panorama_cells *cells);
// Fills `texture`, which owns its new pixels, with an irradiance_map.
void rf_environment_bake_irradiance_map(struct texture *texture, const struct panorama_cells *cells);
// Fills `texture` with `panorama` as RGB9_E5, at half size if it is more than 8192 texels wide.
void rf_panorama_pack_texture(struct texture *texture, const struct panorama *panorama);
// Returns a gray room with softboxes, for a camera on +Z. The caller frees `radiance`.
[[nodiscard]] struct panorama rf_panorama_generate_studio(void);
