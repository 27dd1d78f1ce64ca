// Applies the textures and display properties of 3MF to a material.
#pragma once

#include "model/threemf_part.h"

// Loads the texture resource `texture` as the color map.
[[nodiscard]] bool rf_threemf_load_color_map(struct importer *importer, const struct threemf_resource *texture,
                                             struct material *material);
// `thickness` is the path length through a translucent object, in the units of `part`.
[[nodiscard]] bool rf_threemf_apply_display(struct importer *importer, const struct threemf_part *part,
                                            const struct threemf_display *display, float thickness,
                                            struct material *material);
