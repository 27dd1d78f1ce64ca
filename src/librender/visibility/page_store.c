#include "visibility/page_store.h"

#include "visibility/shadow_filter.h"
#include "visibility/shadow_rasterizer.h"
#include "visibility/triangle_subset.h"

void rf_page_store_resize(struct page_store *store, size_t layer_count) {
    if (layer_count == store->layer_count)
        return;
    free(store->depths);
    store->depths = nullptr;
    store->layer_count = 0;
    store->depths = rf_memory_alloc_huge_pages(layer_count * SHADOW_PAGE_TEXELS * sizeof *store->depths);
    store->layer_count = layer_count;
}

static float *get_depths(const struct page_store *store, int layer_index) {
    return store->depths + (size_t)layer_index * SHADOW_PAGE_TEXELS;
}

// Returns true if the CPU can draw the page's aperture, which must come before its casters.
static bool can_rasterize_page(const struct pass_list *list, const struct pass *first, const struct pass *end) {
    for (size_t i = first->first_draw; i < end[-1].first_draw + end[-1].draw_count; i++)
        if (list->draws.items[i].depth_blend == DEPTH_BLEND_DEPTH_ONLY &&
            !rf_shadow_rasterizer_supports_draw(&list->draws.items[i]))
            return false;
    return true;
}

static void clear_depths(const struct pass *pass, float *restrict depths) {
    struct gl_rect rect = pass->scissor;
    float value = pass->depth_clear_value;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            depths[y * SHADOW_PAGE_SIZE + x] = value;
}

float *rf_page_store_draw_page(struct page_store *store, struct triangle_setup *setup,
                               const struct pass_list *reference, size_t *pass_index) {
    struct pass_list *list = &store->list;
    const struct pass *first = &reference->passes.items[*pass_index], *end = first;
    while (end < reference->passes.items + reference->passes.count && end->depth == first->depth)
        end++;
    *pass_index = (size_t)(end - reference->passes.items);
    rf_pass_list_reset(list, reference->tree);
    target_id page = (target_id)list->targets.count;
    int layer_index = LIST_ADD(list->targets, *rf_pass_get_target(reference, first))->layer_index;
    float *depths = get_depths(store, layer_index);
    bool uses_cpu = can_rasterize_page(reference, first, end);
    clear_depths(first, depths);
    for (const struct pass *pass = first; pass < end; pass++) {
        struct pass *copy = LIST_ADD(list->passes, *pass);
        copy->depth = page;
        copy->first_draw = list->draws.count;
        copy->draw_count = 0;
        copy->initial_depths = pass == first ? depths : nullptr;
        copy->clears_depth = false;
        for (size_t i = 0; i < pass->draw_count; i++) {
            const struct draw *draw = &reference->draws.items[pass->first_draw + i];
            if (uses_cpu && rf_shadow_rasterizer_supports_draw(draw))
                rf_shadow_rasterizer_draw_caster(setup, pass, draw, depths);
            else
                rf_triangle_subset_add_draw(setup, list, *draw, nullptr);
        }
    }
    store->is_uploaded[layer_index] = list->draws.count > 0;
    return depths;
}

void rf_page_store_list_uploads(struct page_store *store, const struct shadow_passes *shadows) {
    struct pass_list *list = &store->list;
    rf_pass_list_reset(list, shadows->list.tree);
    for (int i = 0; i < (int)shadows->layers.count; i++) {
        if (store->is_uploaded[i] || shadows->layers.items[i].last_used_frame != shadows->frame_index)
            continue;
        LIST_PUSH(list->passes,
                  (struct pass){.depth = (target_id)list->targets.count, .initial_depths = get_depths(store, i)});
        LIST_PUSH(list->targets, (struct target){.format = FORMAT_SHADOW, .layer_index = i});
        store->is_uploaded[i] = true;
    }
}

void rf_page_store_finish(struct page_store *store) {
    free(store->depths);
    rf_pass_list_finish(&store->list);
}
