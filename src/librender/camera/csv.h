// Reads keyframes from CSV, as a spreadsheet saves it. Coordinates are the scene's.
#pragma once

#include "camera/reader.h"

// Fills reader->path->keyframes from reader->text, with at least one keyframe.
[[nodiscard]] bool rf_csv_read_keyframes(struct camera_reader *reader);
