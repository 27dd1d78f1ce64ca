// What an image file states besides its samples. docs/formats.md lists what each decoder records.
// An image without metadata, such as a rendered frame, is compared by its samples alone.
#pragma once

#include "image/image.h"
#include "image/metadata_types.h"

// The key under which a file that this project writes stores the metadata of the image's source file.
constexpr char STORED_METADATA_KEY[] = "render-frames source";
// The key under which a suite describes its golden. Without the former key, a golden has no metadata.
constexpr char GOLDEN_METADATA_KEY[] = "render-frames golden";

// Returns the metadata of `image`, after creating it if there is none.
struct image_metadata *rf_image_ensure_metadata(struct image *image);

// A second value under one name is combined with the first into a digest.
void rf_image_add_attribute(struct image *image, enum attribute_kind kind, const char *name, const char *format, ...)
    PRINTF_LIKE(4);
void rf_image_add_digest(struct image *image, enum attribute_kind kind, const char *name, const void *data,
                         size_t size);
// Records `width` / `height` of a pixel, unless the pixel is square or either is 0.
void rf_image_add_pixel_aspect(struct image *image, double width, double height);
void rf_image_add_layer(struct image *image, const char *name, bool holds_ids);
// Adds the layer of an animation's frame, and records the time at which that frame ends.
void rf_image_add_frame_layer(struct image *image, int frame_index, int end_milliseconds);
// Returns nullptr if there is no attribute of that name.
const struct image_attribute *rf_metadata_find_attribute(const struct image_metadata *metadata, const char *name);

// Returns at least 1. Accepts nullptr.
static inline int rf_metadata_get_layer_count(const struct image_metadata *metadata) {
    return metadata && metadata->layers.count ? (int)metadata->layers.count : 1;
}

// Returns the JSON text to store under STORED_METADATA_KEY, which the caller frees.
[[nodiscard]] char *rf_metadata_serialize(const struct image_metadata *metadata);
// Replaces the metadata of `image` by the `size` bytes of stored `text`, unless they are invalid for its size.
void rf_image_restore_metadata(struct image *image, const char *text, size_t size);
void rf_image_discard_metadata(struct image *image);
