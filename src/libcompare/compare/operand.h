// Prepares the two images of a comparison for the metrics. The images have equal size, and each is copied only if it
// must change.
#pragma once

#include "image/image_view.h"

// Multiplies the colors of an 8-bit RGBA image by their alpha.
void rf_operand_premultiply_u8(struct image *image);
// Converts both images to the larger channel count and the wider sample type. Integer samples are also premultiplied,
// so that the color of a transparent pixel does not count, unless the options are exact or ignore alpha. Returns true
// if it kept the colors because alpha is 0 in every pixel of an image.
bool rf_operands_convert_to_common_format(struct cow_image *expected, struct cow_image *actual,
                                          const struct rf_compare_options *options);
// Makes the ignored and masked pixels equal in two images of one format, and stores their number in `excluded_count`.
// Rectangles in the first layer, and a mask of one layer's size, apply to every layer. Fails if the mask has another
// size, or if no pixel remains.
[[nodiscard]] bool rf_operands_exclude_pixels(struct cow_image *expected, struct cow_image *actual,
                                              const struct rf_compare_options *options, int layer_height,
                                              size_t *excluded_count, struct rf_error *error);
// Returns true if `image` is one flat color to a comparison under `options`: hidden colors, ignored alpha and excluded
// pixels do not count.
bool rf_operand_is_blank(const struct image *image, const struct rf_compare_options *options);
