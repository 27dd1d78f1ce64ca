// A contact sheet: a grid of frames, each above a caption with its time. Images are 8-bit sRGB, top row first.
#pragma once

#include "image/image.h"
#include "shot/options.h"

constexpr int MAX_SHEET_FRAMES = 400;

// Fails if the sheet's width or height would exceed MAX_IMAGE_DIMENSION.
[[nodiscard]] bool rf_contact_sheet_check_size(int frame_count, struct frame_size frame_size, struct rf_error *error);
// Copies `frame` into the cell `cell_index`, with `time` in seconds. Allocates `sheet` if it is empty.
void rf_contact_sheet_add_frame(struct image *sheet, int frame_count, int cell_index, const struct image *frame,
                                double time);
