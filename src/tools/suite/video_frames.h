// The frames of a video as images, for properties and for the guard on flat goldens.
#pragma once

#include <render-frames/compare.h>

#include "base/string_utils.h"

// For decoding or comparing one video.
constexpr double VIDEO_TIMEOUT_SECONDS = 3600;

// Writes each frame as a PNG file into `directory`, and appends the files' paths in order.
[[nodiscard]] bool rf_video_frames_extract(const char *path, const char *directory, struct string_list *frame_paths,
                                           struct rf_error *error);
// Fails unless every frame can be decoded.
[[nodiscard]] bool rf_video_frames_validate(const char *path, struct rf_error *error);
// Returns true if every readable frame is one flat color under `rules`.
bool rf_video_frames_are_blank(const char *path, const struct rf_compare_options *rules);
