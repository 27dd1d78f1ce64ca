// Rewrites, in memory, the OBJ, ASCII STL and DAE files that assimp would reject, round or misread.
#pragma once

#include "model/import_state.h"

// Replaces the importer's file content, and may set the model's origin. Fails if the file cannot be repaired.
[[nodiscard]] bool rf_repair_file(struct importer *importer);
// Fails if `file` contains a NUL byte other than trailing padding, as UTF-16 and binary files do.
[[nodiscard]] bool rf_repair_require_text(const struct byte_buffer *file, struct rf_error *error);
