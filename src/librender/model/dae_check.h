// Reports the parts of a COLLADA file that assimp drops without an error.
#pragma once

#include "model/import_state.h"

// Warns about undefined materials. Returns true if the file has keyframes that are not linear.
[[nodiscard]] bool rf_dae_check_file(const struct importer *importer);
// For a file with such keyframes, which assimp reads as linear: sets model->animation_error unless they are dense.
void rf_dae_require_baked_clips(struct model *model);
