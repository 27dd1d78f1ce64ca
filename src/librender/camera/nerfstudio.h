// Reads nerfstudio's camera_path.json and transforms.json. The latter includes the variants of Instant NGP and of the
// NeRF synthetic data sets. Cameras look along −Z, and the world's up axis is +Z.
#pragma once

#include "camera/json_cursor.h"

// Errors have the JSON path, but not the file's.
[[nodiscard]] bool rf_nerfstudio_read(struct camera_reader *reader, const struct json_cursor *root);
