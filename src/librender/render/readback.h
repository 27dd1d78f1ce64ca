// Reads the bound framebuffer into an image, whose rows run from top to bottom.
#pragma once

#include "command/resource.h"
#include "image/image.h"
#include "view/options.h"

// How a framebuffer's pixels become an image's samples. AOV_NAN becomes 255 where a pixel is not finite and 0
// elsewhere.
struct readback_desc {
    struct image layout; // without pixels
    enum aov aov;
    float far_distance; // 16-bit depth is a fraction of it
};

// Returns the format in which the framebuffer must be read.
enum pixel_format rf_readback_select_format(const struct readback_desc *desc);
// Fills `image`, which has the layout of `desc`, from the whole framebuffer's `pixels`.
void rf_readback_convert_pixels(struct image *image, const struct readback_desc *desc, const void *pixels);
// Fills `image` likewise from the bound framebuffer. `scratch` is reused between calls.
void rf_readback_read_image(struct image *image, const struct readback_desc *desc, struct byte_buffer *scratch);
