// Builds the mesh and the material of a set of 3D Gaussians, as view/billboard.h draws them.
#pragma once

#include "model/import_state.h"

// The parameters of a Gaussian besides its center and color, as PLY files store them.
struct splat_parameters {
    vec3s log_scale;  // of the standard deviations
    versors rotation; // need not be normalized
    float opacity_logit;
};

// Adds a part with one Gaussian for each vertex of `centers`, whose colors must be linear, and each of `parameters`.
// Skips those that are invisible or not finite.
[[nodiscard]] bool rf_splat_add_part(struct importer *importer, const struct mesh *centers,
                                     const struct splat_parameters *parameters);
