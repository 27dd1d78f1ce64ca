// A sprite sheet: the frames of a shot in a grid without gaps, row by row from the top left, and its JSON index.
#pragma once

#include "image/image.h"
#include "shot/options.h"

struct atlas_layout {
    struct frame_size cell_size;
    size_t frame_count;
    int column_count;
};

// Requires a layout that rf_atlas_check_layout accepts.
struct frame_size rf_atlas_get_size(struct atlas_layout layout);
// Fails if the sheet is too large, or its index would overwrite an unrelated file. `path` is that of the image.
[[nodiscard]] bool rf_atlas_check_layout(struct atlas_layout layout, const char *path, struct rf_error *error);
// Copies `frame` into its cell. If `sheet` is empty, allocates it as transparent RGBA of the frame's sample type.
void rf_atlas_add_frame(struct image *sheet, struct atlas_layout layout, size_t frame_index, const struct image *frame);
// Writes the index of the image at `path`, under that name with the extension .json.
[[nodiscard]] bool rf_atlas_write_index(struct atlas_layout layout, struct frame_rate frame_rate, const char *path,
                                        struct rf_error *error);
// Returns the path of the JSON index of the atlas at `path`. The caller frees it.
[[nodiscard]] char *rf_atlas_format_index_path(const char *path);
