#include "visibility/tile_mask.h"

#include <string.h>

void rf_tile_mask_reset(struct tile_mask *mask, struct gl_rect bounds, bool value) {
    mask->bounds = bounds;
    LIST_RESIZE(mask->flags, rf_gl_rect_get_area(bounds));
    memset(mask->flags.items, value, mask->flags.count);
}

void rf_tile_mask_finish(struct tile_mask *mask) {
    LIST_FREE(mask->flags);
}

static void dilate_line(bool *line, int length, size_t stride, int margin) {
    for (int is_reversed = 0; is_reversed < 2; is_reversed++)
        for (int i = 0, remaining = 0; i < length; i++) {
            bool *flag = line + stride * (size_t)(is_reversed ? length - 1 - i : i);
            remaining = *flag ? margin + 1 : remaining - 1;
            *flag = remaining > 0;
        }
}

void rf_tile_mask_dilate(struct tile_mask *mask, int margin_x, int margin_y) {
    struct gl_rect bounds = mask->bounds;
    int width = bounds.x1 - bounds.x0;
    for (int y = bounds.y0; y < bounds.y1 && margin_x; y++)
        dilate_line(rf_tile_mask_get_flag(mask, bounds.x0, y), width, 1, margin_x);
    for (int x = bounds.x0; x < bounds.x1 && margin_y; x++)
        dilate_line(rf_tile_mask_get_flag(mask, x, bounds.y0), bounds.y1 - bounds.y0, (size_t)width, margin_y);
}

struct gl_rect rf_tile_mask_compute_bounds(const struct tile_mask *mask, struct gl_rect tiles) {
    struct gl_rect bounds = {};
    tiles = rf_gl_rect_intersect(tiles, mask->bounds);
    for (int y = tiles.y0; y < tiles.y1 && tiles.x0 < tiles.x1; y++) {
        const bool *row = rf_tile_mask_get_flag(mask, tiles.x0, y);
        const bool *first = memchr(row, true, (size_t)(tiles.x1 - tiles.x0));
        if (!first)
            continue;
        const bool *last = memrchr(row, true, (size_t)(tiles.x1 - tiles.x0));
        bounds = rf_gl_rect_union(bounds, (struct gl_rect){.x0 = tiles.x0 + (int)(first - row),
                                                           .y0 = y,
                                                           .x1 = tiles.x0 + (int)(last - row) + 1,
                                                           .y1 = y + 1});
    }
    return bounds;
}
