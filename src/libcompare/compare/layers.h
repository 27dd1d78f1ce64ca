// Interprets an image that stacks several layers or pages.
#pragma once

#include "image/metadata.h"

// Borrows the layers of an image's metadata. An image without named layers is one layer.
struct layer_stack {
    const struct image_layer *layers; // or nullptr
    int count, layer_height;
};

// Remarks that do not affect the verdict.
struct comparison_notes {
    char lines[12][320];
    int count;
};

// Drops a line that does not fit.
void rf_notes_add_line(struct comparison_notes *notes, const char *format, ...) PRINTF_LIKE(2);
// Appends the quoted name to a comma-separated list.
void rf_layer_append_name(struct byte_buffer *text, const struct image_layer *layer);

// `metadata` may be nullptr.
struct layer_stack rf_layer_stack_create(const struct image_metadata *metadata, int image_height);
// Appends "(X, Y)". In a stack of several layers, Y counts from the top of a layer, whose name follows.
void rf_layer_stack_append_position(const struct layer_stack *stack, int x, int y, struct byte_buffer *text);
// Returns a pixel of an ID layer whose value is absent from its 3×3 neighborhood in the other image, or an empty
// rectangle. Both images have the same size and format.
struct rf_image_rect rf_layer_stack_find_changed_id(const struct layer_stack *stack, const struct image *expected,
                                                    const struct image *actual);
// Notes the order of the layers, and which of them differ, if there are several. Requires the same of the images.
void rf_layer_stack_add_notes(const struct layer_stack *stack, const struct image *expected, const struct image *actual,
                              struct comparison_notes *notes);
