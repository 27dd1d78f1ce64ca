#include "scene/lens_distortion.h"

#include <math.h>

const char *const rf_lens_coefficient_names[DISTORTION_COEFFICIENT_COUNT] = {"k1", "k2", "k3", "k4", "p1",
                                                                             "p2", "q1", "q2", "q3"};

// A distorted point, and the symmetric Jacobian there.
struct lens_sample {
    struct lens_point point;
    double xx, xy, yy;
};

bool rf_lens_has_distortion(const struct lens_distortion *lens) {
    for (size_t i = 0; i < DISTORTION_COEFFICIENT_COUNT; i++)
        if (lens->coefficients[i] != 0)
            return true;
    return false;
}

static struct lens_sample evaluate_lens(const struct lens_distortion *lens, struct lens_point point) {
    double x = point.x, y = point.y, s = x * x + y * y, p1 = lens->p1, p2 = lens->p2;
    double numerator = 1 + s * (lens->k1 + s * (lens->k2 + s * (lens->k3 + s * lens->k4)));
    double numerator_slope = lens->k1 + s * (2 * lens->k2 + s * (3 * lens->k3 + s * 4 * lens->k4));
    double denominator = 1 + s * (lens->q1 + s * (lens->q2 + s * lens->q3));
    double denominator_slope = lens->q1 + s * (2 * lens->q2 + s * 3 * lens->q3);
    double factor = numerator / denominator, slope = (numerator_slope - factor * denominator_slope) / denominator;
    return (struct lens_sample){.point = {.x = x * factor + 2 * p1 * x * y + p2 * (s + 2 * x * x),
                                          .y = y * factor + 2 * p2 * x * y + p1 * (s + 2 * y * y)},
                                .xx = factor + 2 * x * x * slope + 2 * p1 * y + 6 * p2 * x,
                                .xy = 2 * (x * y * slope + p1 * x + p2 * y),
                                .yy = factor + 2 * y * y * slope + 6 * p1 * y + 2 * p2 * x};
}

struct lens_point rf_lens_distort_point(const struct lens_distortion *lens, struct lens_point point) {
    return evaluate_lens(lens, point).point;
}

// Newton's method. The Jacobian is positive definite up to the fold, so a step that ends beyond it is halved.
bool rf_lens_undistort_point(const struct lens_distortion *lens, struct lens_point *point) {
    constexpr int MAX_ITERATION_COUNT = 50;
    constexpr double tolerance = 1e-9;
    struct lens_point start = {}, step = *point;
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
        struct lens_point estimate = {.x = start.x + step.x, .y = start.y + step.y};
        struct lens_sample sample = evaluate_lens(lens, estimate);
        double determinant = sample.xx * sample.yy - sample.xy * sample.xy;
        if (!(determinant > 0 && sample.xx > 0)) {
            step = (struct lens_point){.x = step.x / 2, .y = step.y / 2};
            continue;
        }
        double error_x = point->x - sample.point.x, error_y = point->y - sample.point.y;
        if (fabs(error_x) + fabs(error_y) <= tolerance) {
            *point = estimate;
            return true;
        }
        start = estimate;
        step = (struct lens_point){.x = (sample.yy * error_x - sample.xy * error_y) / determinant,
                                   .y = (sample.xx * error_y - sample.xy * error_x) / determinant};
    }
    return false;
}
