#include "pass/pass.h"

#include <assert.h>

void rf_pass_list_reset(struct pass_list *list, const struct view_tree *tree) {
    list->tree = tree;
    list->targets.count = list->passes.count = list->view_images.count = list->draws.count = 0;
    list->vertices.count = list->indices.count = 0;
    list->output_target = 0;
    LIST_PUSH(list->targets, (struct target){});
}

void rf_pass_list_finish(struct pass_list *list) {
    LIST_FREE(list->targets);
    LIST_FREE(list->passes);
    LIST_FREE(list->view_images);
    LIST_FREE(list->draws);
    LIST_FREE(list->vertices);
    LIST_FREE(list->indices);
}

target_id rf_pass_list_add_target(struct pass_list *list, enum target_format format, int sample_count,
                                  struct gl_rect rect) {
    const struct frame_options *options = &list->tree->options;
    LIST_PUSH(list->targets, (struct target){.format = format,
                                             .width = options->width,
                                             .height = options->height,
                                             .sample_count = sample_count,
                                             .rect = rect});
    return (target_id)list->targets.count - 1;
}

void rf_pass_list_begin_pass(struct pass_list *list, const struct view *view, target_id color, target_id depth) {
    assert(color || depth);
    LIST_PUSH(list->passes, (struct pass){.view = view,
                                          .color = color,
                                          .depth = depth,
                                          .scissor = rf_pass_list_get_target(list, color ? color : depth)->rect,
                                          .first_draw = list->draws.count});
}

void rf_pass_list_add_draw(struct pass_list *list, struct draw draw) {
    assert(list->passes.count);
    LIST_PUSH(list->draws, draw);
    list->passes.items[list->passes.count - 1].draw_count++;
}

void rf_pass_list_add_indexed_draw(struct pass_list *list, struct draw draw, size_t first_index) {
    draw.first_index = first_index;
    draw.index_count = list->indices.count - first_index;
    if (draw.index_count)
        rf_pass_list_add_draw(list, draw);
}

void rf_index_list_append(struct index_list *indices, const uint32_t *items, size_t count) {
    LIST_RESERVE(*indices, indices->count + count);
    for (size_t i = 0; i < count; i++)
        indices->items[indices->count++] = items[i];
}

void rf_pass_list_add_fill_draw(struct pass_list *list, struct draw draw) {
    static const uint32_t corners[] = {0, 1, 2, 0, 2, 3};
    const struct pass *pass = &list->passes.items[list->passes.count - 1];
    const struct target *target = rf_pass_get_target(list, pass);
    size_t first_index = list->indices.count;
    for (size_t i = 0; i < ARRAY_SIZE(corners); i++)
        LIST_PUSH(list->indices, (uint32_t)list->vertices.count + corners[i]);
    for (int i = 0; i < 4; i++) {
        float x = (float)(i == 1 || i == 2 ? pass->scissor.x1 : pass->scissor.x0),
              y = (float)(i < 2 ? pass->scissor.y0 : pass->scissor.y1);
        LIST_PUSH(list->vertices, (struct vertex){.position = VEC3(2 * x / (float)target->width - 1,
                                                                   2 * y / (float)target->height - 1, 0)});
    }
    rf_pass_list_add_indexed_draw(list, draw, first_index);
}

target_id rf_pass_list_add_filter_pass(struct pass_list *list, const struct view *view, target_id target,
                                       struct draw draw, struct filter_parameters filter) {
    rf_pass_list_begin_pass(list, view, target, 0);
    list->passes.items[list->passes.count - 1].filter = filter;
    draw.depth_blend = DEPTH_BLEND_COLOR_ONLY;
    draw.shading = SHADING_FILTER;
    rf_pass_list_add_fill_draw(list, draw);
    return target;
}
