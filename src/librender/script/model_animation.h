// The `clip` and `animation` fields of a model.
#pragma once

#include "scene/model.h"
#include "script/field.h"

constexpr double MAX_ANIMATION_SECONDS = 1e7;

// Fills instance->playbacks from the declaration on top of the stack. `clip_name` is its `clip` field, or nullptr.
// `file` is for messages.
void rf_model_animation_read_playbacks(struct loader *loader, struct model_instance *instance, const char *file,
                                       const char *clip_name);
