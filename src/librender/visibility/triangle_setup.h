// The geometry stage of the CPU rasterizer: it transforms, culls, clips and snaps the triangles of a draw. It rounds as
// surface.vert and llvmpipe do, so that both cover the same samples.
// Screen coordinates have their origin at the bottom left. Depth is the depth buffer's: 1 is near and 0 is far.
#pragma once

#include "pass/pass.h"
#include "visibility/clusters.h"

constexpr int SUBPIXEL_BITS = 8;

// depth = at_origin + dx * x + dy * y, with x and y in pixels.
struct depth_plane {
    double at_origin, dx, dy;
};

struct screen_triangle {
    int32_t x[3], y[3];    // in subpixels, counter-clockwise
    struct gl_rect pixels; // the pixels in which it may cover a sample, within the scissor; never empty
    struct depth_plane depth;
    float min_depth, max_depth;
    uint32_t triangle_index;  // in the mesh; clipping may give several with the same index
    uint32_t primitive_index; // of its face if the mesh has faces, and otherwise triangle_index
    bool is_front_facing;
    bool lies_in_clip_plane; // so the driver's rounding decides whether it is drawn
};

// Receives triangles in the mesh's order.
struct triangle_sink {
    struct gl_rect scissor;
    int sample_count; // 1 or MSAA_SAMPLE_COUNT
    // Optional. Returns false if nothing within `pixels` and no nearer than `max_depth` is needed.
    bool (*is_region_needed)(struct triangle_sink *sink, struct gl_rect pixels, float max_depth);
    void (*add_triangle)(struct triangle_sink *sink, const struct screen_triangle *triangle);
};

struct projected_vertex;

// Zero-initialize to create.
struct triangle_setup {
    struct cluster_cache clusters;
    LIST(struct projected_vertex) vertices;
};

// Returns false for a draw whose geometry only GL can rasterize: lines, points and custom vertex shaders.
static inline bool rf_triangle_setup_supports_draw(const struct draw *draw) {
    const struct item *item = &draw->surface->item;
    return item->mesh->topology == TOPOLOGY_TRIANGLES && !item->material->vertex_shader;
}

void rf_triangle_setup_process_draw(struct triangle_setup *setup, const struct view *view, const struct draw *draw,
                                    bool culls_back_faces, struct triangle_sink *sink);
void rf_triangle_setup_finish(struct triangle_setup *setup);

// Edge i runs from corner i to the next. A sample at (x, y) subpixels is covered if dx * x + dy * y + constant >= 0 for
// all three. That includes the samples exactly on a left or a bottom edge.
struct edge_function {
    int64_t dx, dy, constant;
};

static inline struct edge_function rf_screen_triangle_get_edge(const struct screen_triangle *triangle, int edge) {
    int next = edge == 2 ? 0 : edge + 1;
    int64_t dx = triangle->y[edge] - triangle->y[next], dy = triangle->x[next] - triangle->x[edge];
    bool is_inclusive = dx > 0 || (dx == 0 && dy > 0);
    return (struct edge_function){
        .dx = dx, .dy = dy, .constant = -dx * triangle->x[edge] - dy * triangle->y[edge] - !is_inclusive};
}

// Narrows a row of cells, such as tiles, to those that an edge may reach. `at_row` is the edge function's greatest
// value in the cell of column 0, and `step` its change to the next.
static inline void rf_edge_clip_span(int64_t at_row, int64_t step, struct gl_rect *span) {
    if (step > 0 && at_row + step * span->x0 < 0)
        span->x0 = (int)MIN((-at_row + step - 1) / step, span->x1);
    else if (step < 0 && at_row + step * (span->x1 - 1) < 0)
        span->x1 = at_row < 0 ? 0 : (int)(at_row / -step) + 1;
}
