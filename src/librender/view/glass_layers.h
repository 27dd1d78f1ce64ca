// The depth order of a view's glass. Layer 0 is in front, and each glass surface has a higher layer than the glass that
// covers or contains it. A glass surface shows the glass of all higher layers.
#pragma once

#include "view/view.h"

// Deeper glass shares the last layer.
constexpr int MAX_GLASS_LAYERS = 16;

// Sets view->glass_layers and view->merges_glass_views from the surfaces of `view`.
void rf_glass_layers_assign(struct view *view);

// `surface` belongs to `view` or to one of its glass views.
static inline int rf_glass_layers_get_layer(const struct view *view, const struct surface *surface) {
    return view->glass_layers.items[surface->source_item - view->contents->items.items];
}
