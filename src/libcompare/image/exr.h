// Reads and writes OpenEXR files as linear, premultiplied float images, through OpenEXRCore.
#pragma once

#include <string.h>

#include "image/image.h"

constexpr char EXR_SOFTWARE_ATTRIBUTE[] = "software";

static inline bool rf_exr_has_signature(const struct byte_buffer *file) {
    return file->count > 4 && memcmp(file->items, "v/1\1", 4) == 0;
}

// Decodes the display window, extended to hold every data window. Further parts, and channels other than R, G, B and A,
// become layers below the first. `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_exr_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
// The reference for rf_exr_decode: uses the library's inflate, and unpacks one sample at a time.
[[nodiscard]] bool rf_exr_decode_reference(const struct byte_buffer *file, struct image *image, struct rf_error *error);
// Returns the value of a string attribute, which the caller frees, or nullptr.
[[nodiscard]] char *rf_exr_read_string_attribute(const struct byte_buffer *file, const char *name);
// Returns true if half floats represent every sample exactly.
bool rf_exr_is_lossless_as_half(const struct image *image);
// Appends a ZIP-compressed file with one string attribute and the image's metadata. With `use_half`, samples are
// rounded to half floats.
void rf_exr_encode(const struct image *image, bool use_half, const char *attribute_name, const char *attribute_value,
                   struct byte_buffer *file);
