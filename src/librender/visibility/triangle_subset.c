#include "visibility/triangle_subset.h"

struct subset_sink {
    struct triangle_sink sink;
    const struct tile_mask *tiles;
    const struct mesh *mesh;
    struct index_list *indices;
    uint32_t last_triangle_index;
};

static bool touches_tiles(struct triangle_sink *sink, struct gl_rect pixels, float) {
    const struct tile_mask *tiles = ((struct subset_sink *)sink)->tiles;
    return !tiles || !rf_gl_rect_is_empty(rf_tile_mask_compute_bounds(tiles, rf_tile_rect_from_pixels(pixels)));
}

static void append_triangle(struct triangle_sink *sink, const struct screen_triangle *triangle) {
    struct subset_sink *subset = (struct subset_sink *)sink;
    if (triangle->triangle_index == subset->last_triangle_index || !touches_tiles(sink, triangle->pixels, 0))
        return;
    subset->last_triangle_index = triangle->triangle_index;
    rf_index_list_append(subset->indices, subset->mesh->indices.items + (size_t)3 * triangle->triangle_index, 3);
}

void rf_triangle_subset_add_draw(struct triangle_setup *setup, struct pass_list *list, struct draw draw,
                                 const struct tile_mask *tiles) {
    constexpr size_t min_index_count = (size_t)3 * 256;
    const struct mesh *mesh = draw.surface->item.mesh;
    if (mesh->indices.count < min_index_count || !rf_triangle_setup_supports_draw(&draw)) {
        rf_pass_list_add_draw(list, draw);
        return;
    }
    const struct pass *pass = &list->passes.items[list->passes.count - 1];
    const struct target *target = rf_pass_get_target(list, pass);
    size_t first_index = list->indices.count;
    struct subset_sink subset = {.sink = {.scissor = pass->scissor,
                                          .sample_count = target->sample_count,
                                          .is_region_needed = touches_tiles,
                                          .add_triangle = append_triangle},
                                 .tiles = tiles,
                                 .mesh = mesh,
                                 .indices = &list->indices,
                                 .last_triangle_index = UINT32_MAX};
    bool culls_back_faces = target->format != FORMAT_SHADOW && !rf_surface_is_double_sided(draw.surface);
    rf_triangle_setup_process_draw(setup, pass->view, &draw, culls_back_faces, &subset.sink);
    rf_pass_list_add_indexed_draw(list, draw, first_index);
}
