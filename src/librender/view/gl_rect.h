// Integer rectangles of pixels or tiles, with the origin at the bottom left. x0 and y0 are inclusive; x1 and y1 are
// exclusive.
#pragma once

#include "base/memory.h"
#include "scene/vector_math.h"

// A zero-initialized rectangle is empty.
struct gl_rect {
    int x0, y0, x1, y1;
};

static inline bool rf_gl_rect_is_empty(struct gl_rect rect) {
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

static inline size_t rf_gl_rect_get_area(struct gl_rect rect) {
    return rf_gl_rect_is_empty(rect) ? 0 : (size_t)(rect.x1 - rect.x0) * (size_t)(rect.y1 - rect.y0);
}

static inline struct gl_rect rf_gl_rect_intersect(struct gl_rect a, struct gl_rect b) {
    return (struct gl_rect){.x0 = MAX(a.x0, b.x0), .y0 = MAX(a.y0, b.y0), .x1 = MIN(a.x1, b.x1), .y1 = MIN(a.y1, b.y1)};
}

static inline struct gl_rect rf_gl_rect_union(struct gl_rect a, struct gl_rect b) {
    if (rf_gl_rect_is_empty(a) || rf_gl_rect_is_empty(b))
        return rf_gl_rect_is_empty(a) ? b : a;
    return (struct gl_rect){.x0 = MIN(a.x0, b.x0), .y0 = MIN(a.y0, b.y0), .x1 = MAX(a.x1, b.x1), .y1 = MAX(a.y1, b.y1)};
}

static inline struct gl_rect rf_gl_rect_expand(struct gl_rect rect, int margin_x, int margin_y) {
    return (struct gl_rect){
        .x0 = rect.x0 - margin_x, .y0 = rect.y0 - margin_y, .x1 = rect.x1 + margin_x, .y1 = rect.y1 + margin_y};
}

// Returns the cells of `limit` that `bounds` (left, bottom, right, top) overlaps. `limit` must have no negative
// coordinate.
static inline struct gl_rect rf_gl_rect_cover_bounds(vec4s bounds, struct gl_rect limit) {
    return (struct gl_rect){.x0 = (int)CLAMP(bounds.x, (float)limit.x0, (float)limit.x1),
                            .y0 = (int)CLAMP(bounds.y, (float)limit.y0, (float)limit.y1),
                            .x1 = (int)CLAMP(bounds.z + 1, (float)limit.x0, (float)limit.x1),
                            .y1 = (int)CLAMP(bounds.w + 1, (float)limit.y0, (float)limit.y1)};
}
