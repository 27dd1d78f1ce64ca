// Writes a valid image view to a lossless file: PNG for integer samples, and OpenEXR for floats. Gray becomes RGB.
#pragma once

#include <render-frames/compare.h>

// The software tag of every file that this module writes.
constexpr char IMAGE_WRITER_SOFTWARE[] = "render-frames-compare";

enum png_compression : int { PNG_COMPRESSION_FAST, PNG_COMPRESSION_SMALL };

// Fails with RF_ERROR_UNSUPPORTED_FORMAT unless the extension of `path` is that of the format for `type`.
[[nodiscard]] bool rf_image_writer_check_extension(const char *path, enum rf_sample_type type, struct rf_error *error);
// Writes atomically, and creates the parent directories.
[[nodiscard]] bool rf_image_writer_write_file(const char *path, const struct rf_image_view *view,
                                              enum png_compression compression, struct rf_error *error);
