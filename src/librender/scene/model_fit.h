// Measures a model instance, and derives its scale, its position and the extent of its baked textures.
#pragma once

#include "scene/model.h"

// The message for a failure of rf_model_instance_fit_bounds. Its argument is the model's path.
#define MODEL_HAS_NO_SIZE_FORMAT "%s has no size: its points coincide, or are not finite"

// Returns the bounds of the points of rf_model_instance_collect_points, or AABB_EMPTY if there are none.
struct aabb rf_model_instance_compute_bounds(struct model_instance *instance);
// Sets instance->bounds from the parts that are not hidden, over all poses or at instance->still_time. If
// instance->size is not 0, first scales the longest side to it, and moves the bottom center to the origin. Returns
// false, and changes nothing, if those parts have no finite size.
[[nodiscard]] bool rf_model_instance_fit_bounds(struct model_instance *instance);
