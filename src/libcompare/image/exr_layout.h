// Reads the headers of an EXR file, and plans where each channel of each part goes in a stack of layers.
#pragma once

#include <openexr.h>

#include "image/image.h"

// The destination of a file's channel. A channel that is not a color component becomes a gray layer.
struct channel_mapping {
    int layer_index, channel_index; // `layer_index` counts from the part's first layer
    bool is_gray;
};

struct exr_part {
    exr_storage_t storage;
    exr_compression_t compression;
    exr_attr_box2i_t data_window;
    const exr_attr_chlist_t *channels;     // borrowed from the context
    LIST(struct channel_mapping) mappings; // by channel
    int first_layer_index, layer_count;
};

struct exr_layout {
    exr_context_t context;
    LIST(struct exr_part) parts;
    exr_attr_box2i_t canvas; // the extent of every layer: the union of the display window and all data windows
    int layer_count;
    bool has_alpha;
};

// An error handler. The default one prints, and callers check the result codes instead.
void rf_exr_ignore_error(exr_const_context_t context, exr_result_t result, const char *message);
// Opens a context that borrows `file`. The caller finishes the context even on failure.
[[nodiscard]] exr_result_t rf_exr_open_context(exr_context_t *context, const struct byte_buffer *file);
// Fails with RF_ERROR_FILE_CORRUPT unless `result` is a success.
[[nodiscard]] bool rf_exr_check_result(exr_result_t result, struct rf_error *error);
// Fills `layout` and the metadata of `image`. Both must start zeroed, and the caller finishes both even on failure.
[[nodiscard]] bool rf_exr_layout_init(struct exr_layout *layout, const struct byte_buffer *file, struct image *image,
                                      struct rf_error *error);
void rf_exr_layout_finish(struct exr_layout *layout);
// Returns the RGBA index for a name such as "R" or "diffuse.R", or -1.
int rf_exr_get_rgba_index(const char *channel_name);
