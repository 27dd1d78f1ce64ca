#include "compare/layers.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/string_utils.h"

void rf_notes_add_line(struct comparison_notes *notes, const char *format, ...) {
    if (notes->count == ARRAY_SIZE(notes->lines))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes->lines[notes->count++], sizeof *notes->lines, format, arguments);
    va_end(arguments);
}

struct layer_stack rf_layer_stack_create(const struct image_metadata *metadata, int image_height) {
    int count = rf_metadata_get_layer_count(metadata);
    return (struct layer_stack){.layers = metadata && metadata->layers.count ? metadata->layers.items : nullptr,
                                .count = count,
                                .layer_height = image_height / count};
}

void rf_layer_stack_append_position(const struct layer_stack *stack, int x, int y, struct byte_buffer *text) {
    rf_string_append_format(text, "(%d, %d)", x, y % stack->layer_height);
    if (stack->count > 1)
        rf_string_append_format(text, " of layer '%s'", stack->layers[y / stack->layer_height].name);
}

static bool is_in_neighborhood(const uint8_t *pixel, const struct image *image, int x, int y, int layer_height) {
    int top = y - y % layer_height;
    for (int i = 0; i < 9; i++)
        if (memcmp(pixel,
                   rf_image_get_pixel(image, CLAMP(x + i % 3 - 1, 0, image->width - 1),
                                      CLAMP(y + i / 3 - 1, top, top + layer_height - 1)),
                   rf_image_get_bytes_per_pixel(image)) == 0)
            return true;
    return false;
}

struct rf_image_rect rf_layer_stack_find_changed_id(const struct layer_stack *stack, const struct image *expected,
                                                    const struct image *actual) {
    for (int y = 0; stack->layers && y < expected->height; y++)
        for (int x = 0; stack->layers[y / stack->layer_height].holds_ids && x < expected->width; x++)
            if (!is_in_neighborhood(rf_image_get_pixel(expected, x, y), actual, x, y, stack->layer_height) ||
                !is_in_neighborhood(rf_image_get_pixel(actual, x, y), expected, x, y, stack->layer_height))
                return (struct rf_image_rect){.x = x, .y = y, .width = 1, .height = 1};
    return (struct rf_image_rect){};
}

void rf_layer_append_name(struct byte_buffer *text, const struct image_layer *layer) {
    rf_string_append_format(text, "%s'%s'%s", text->count ? ", " : "", layer->name,
                            layer->holds_ids ? " (integer)" : "");
}

void rf_layer_stack_add_notes(const struct layer_stack *stack, const struct image *expected, const struct image *actual,
                              struct comparison_notes *notes) {
    if (stack->count == 1)
        return;
    struct byte_buffer all_names = {}, changed_names = {};
    size_t layer_size = (size_t)stack->layer_height * (size_t)expected->width * rf_image_get_bytes_per_pixel(expected);
    for (size_t i = 0; i < (size_t)stack->count; i++) {
        rf_layer_append_name(&all_names, &stack->layers[i]);
        if (memcmp(expected->pixels + i * layer_size, actual->pixels + i * layer_size, layer_size) != 0)
            rf_layer_append_name(&changed_names, &stack->layers[i]);
    }
    if (changed_names.count)
        rf_notes_add_line(notes, "layers that changed: %s", rf_string_from_buffer(&changed_names));
    rf_notes_add_line(notes, "the images stack %d layers of %d rows, from the top: %s", stack->count,
                      stack->layer_height, rf_string_from_buffer(&all_names));
    LIST_FREE(all_names);
    LIST_FREE(changed_names);
}
