// Validates the caller's struct rf_render_buffer, and copies a rendered image into it. Rows run from the top down.
#pragma once

#include <render-frames/render.h>

#include "image/image.h"
#include "shot/options.h"

// Fails unless `buffer` can hold `pass` of a shot with these options.
[[nodiscard]] bool rf_api_buffer_validate(const struct rf_render_buffer *buffer, enum rf_render_pass pass,
                                          const struct shot_options *options, struct rf_error *error);
// The next two functions require a validated buffer.
enum rf_sample_type rf_api_buffer_get_sample_type(const struct rf_render_buffer *buffer);
// `image` must have the buffer's size and sample type, and at most its channel count. Missing alpha becomes opaque.
void rf_api_buffer_store_image(const struct rf_render_buffer *buffer, const struct image *image);
