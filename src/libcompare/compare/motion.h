// Estimates the displacement between two images within a window, by Lucas-Kanade least squares.
#pragma once

#include <math.h>

// Means over a window, in squared levels. X and Y are the gradient of the mean of the two images, and D is their
// difference.
struct gradient_products {
    float xx, yy, xy, xd, yd, dd;
};

struct motion_estimate {
    float distance; // in the gradient's unit of length
    float fit;      // the fraction of the difference that the displacement explains
};

// The regularizers are positive, in squared levels. They suppress the distance and the fit in flat windows.
static inline struct motion_estimate rf_motion_estimate(struct gradient_products means, float gradient_regularizer,
                                                        float difference_regularizer) {
    float xx = means.xx + gradient_regularizer, yy = means.yy + gradient_regularizer;
    float explained = (yy * means.xd * means.xd - 2 * means.xy * means.xd * means.yd + xx * means.yd * means.yd) /
                      (xx * yy - means.xy * means.xy);
    explained = explained > 0 ? explained : 0;
    return (struct motion_estimate){.distance = sqrtf(explained / (xx + yy)),
                                    .fit = explained / (means.dd + difference_regularizer)};
}
