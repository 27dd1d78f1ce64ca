// The steps of a shot that apply only to the studio scene of options->model. Without that option they do nothing.
#pragma once

#include "scene/snapshot.h"
#include "shot/options.h"

// Scales the model and stands it on the ground, by the parts that are not hidden and the poses that are rendered.
// `start_time` is that of the first frame, in seconds.
[[nodiscard]] bool rf_studio_fit_model(const struct shot_options *options, const struct scene *scene, double start_time,
                                       struct rf_error *error);
// Fades the ground shadow out toward the border of the frame that shows `snapshot`.
void rf_studio_fade_ground_shadow(const struct shot_options *options, const struct scene *scene,
                                  const struct snapshot *snapshot, const struct frame_options *frame);
