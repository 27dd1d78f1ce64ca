// The Brown-Conrady lens model of OpenCV, COLMAP and nerfstudio. Points are in normalized image coordinates:
// ((column − cx) / fx, (row − cy) / fy), with +Y down.
#pragma once

#include <stddef.h>

constexpr size_t DISTORTION_COEFFICIENT_COUNT = 9;

// With s = x² + y², the radial factor is (1 + k1 s + k2 s² + k3 s³ + k4 s⁴) / (1 + q1 s + q2 s² + q3 s³). p1 and p2 are
// tangential. A zeroed struct is a pinhole.
struct lens_distortion {
    union {
        struct {
            float k1, k2, k3, k4, p1, p2, q1, q2, q3;
        };
        float coefficients[DISTORTION_COEFFICIENT_COUNT];
    };
};

struct lens_point {
    double x, y;
};

// By index in lens_distortion.coefficients.
extern const char *const rf_lens_coefficient_names[DISTORTION_COEFFICIENT_COUNT];

bool rf_lens_has_distortion(const struct lens_distortion *lens);
// Returns where the lens images the point that a pinhole images at `point`.
struct lens_point rf_lens_distort_point(const struct lens_distortion *lens, struct lens_point point);
// The inverse, in place. Returns false if the point lies beyond the radius at which the model folds back.
[[nodiscard]] bool rf_lens_undistort_point(const struct lens_distortion *lens, struct lens_point *point);
