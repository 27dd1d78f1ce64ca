// Equirectangular images of linear radiance: integration over the sphere, and the extraction of a sun.
#pragma once

#include "base/memory.h"
#include "scene/vector_math.h"

// Rows run from top to bottom, and −Z is at the center. Its holder frees `radiance`.
struct panorama {
    int width, height;
    vec3s *radiance;
};

constexpr int PANORAMA_CELL_COLUMNS = 64;
constexpr int PANORAMA_CELL_ROWS = 32;
constexpr int PANORAMA_CELL_COUNT = PANORAMA_CELL_COLUMNS * PANORAMA_CELL_ROWS;

// For each cell of a coarse grid, the integral of radiance × direction over its solid angle. Unlike a mean radiance,
// that keeps the exact direction of a small source.
struct panorama_cells {
    float flux[3][3][PANORAMA_CELL_COUNT]; // by color channel, then by axis
};

struct panorama_sun {
    vec3s direction;        // the unit vector toward the sun
    vec3s irradiance;       // at normal incidence
    float angular_diameter; // in radians
};

// Returns the unit direction through the center of a texel.
vec3s rf_panorama_compute_direction(int column, int row, int width, int height);
void rf_panorama_integrate_cells(const struct panorama *panorama, struct panorama_cells *cells);
// Returns the irradiance on a surface with the unit `normal`.
vec3s rf_panorama_compute_irradiance(const struct panorama_cells *cells, vec3s normal);
// Returns false unless the brightest source is small, far brighter than its surroundings, and a visible part of all the
// light. Otherwise fills `sun`, and `remainder` with a new copy of `panorama` that lacks it.
[[nodiscard]] bool rf_panorama_extract_sun(const struct panorama *panorama, struct panorama *remainder,
                                           struct panorama_sun *sun);
