// The baked soft shadow of a model on the ground plane, as an RGBA8 opacity map. Alpha is drawn, and red keeps the
// baked value.
#pragma once

#include "scene/model.h"

// Returns the matrix of the unit plane that shows the texture, for a model within `bounds` that stands on y = 0.
mat4s rf_contact_shadow_compute_matrix(struct aabb bounds);
// Bakes the current pose into `texture`, which owns its pixels.
void rf_contact_shadow_bake(struct texture *texture, const struct model_instance *instance);
// Sets the alpha of a baked `texture` to the baked shadow, faded to 0 at the border of a frame of `frame_size` pixels.
// `plane_to_clip` projects the unit plane. The result does not depend on earlier calls.
void rf_contact_shadow_fade_at_border(struct texture *texture, mat4s plane_to_clip, vec2s frame_size);
