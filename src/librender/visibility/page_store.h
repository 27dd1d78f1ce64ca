// The shadow pages in CPU memory, where they are rasterized and sampled. GL gets a copy of a page only to draw the
// casters that the CPU cannot, or for a program that samples it.
#pragma once

#include "pass/shadow_passes.h"
#include "visibility/triangle_setup.h"

// Zero-initialize to create.
struct page_store {
    float *depths; // SHADOW_PAGE_TEXELS for each layer
    size_t layer_count;
    bool is_uploaded[MAX_SHADOW_PAGES]; // GL's copy of the layer is current
    struct pass_list list;              // what the last call has left to GL
};

// A change of the count discards all pages.
void rf_page_store_resize(struct page_store *store, size_t layer_count);
// Draws the page whose passes start at *pass_index, and advances that index to the next page. Returns the page's
// depths. If store->list then has draws, the caller must run it, and read the result back into those depths.
float *rf_page_store_draw_page(struct page_store *store, struct triangle_setup *setup,
                               const struct pass_list *reference, size_t *pass_index);
// Fills store->list with the passes that update GL's copy of the current frame's pages. The caller must run it.
void rf_page_store_list_uploads(struct page_store *store, const struct shadow_passes *shadows);
void rf_page_store_finish(struct page_store *store);
