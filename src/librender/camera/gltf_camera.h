// Reads one camera of a glTF file, with the animations that move it.
#pragma once

#include "camera/reader.h"

[[nodiscard]] bool rf_gltf_camera_read(struct camera_reader *reader);
