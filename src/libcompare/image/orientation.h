// Turns stored pixels upright: top row first, and left column first.
#pragma once

#include "image/image.h"

// The transposition comes before the flips.
struct orientation {
    bool is_transposed, flips_x, flips_y;
};

// Converts the value of an Exif or TIFF Orientation tag. A value that is not from 2 to 8 changes nothing.
struct orientation rf_orientation_from_exif(int value);
void rf_image_apply_orientation(struct image *image, struct orientation orientation);
// Records the Orientation tag of an Exif block, which may start with "Exif\0\0", in the metadata of `image`.
void rf_image_read_exif_orientation(struct image *image, const uint8_t *exif, size_t size);
