// Reads the ancillary chunks of a PNG file that affect its meaning.
#pragma once

#include "image/image.h"

// Records color tags, the orientation, offset and pixel aspect ratio, and a missing IEND chunk. `image` must have the
// file's size, and needs no pixels. The file's checksums must already be verified.
void rf_png_read_metadata(const struct byte_buffer *file, struct image *image);
