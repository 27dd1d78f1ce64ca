#include "image/metadata_types.h"

struct image_metadata *rf_metadata_copy(const struct image_metadata *metadata) {
    if (!metadata)
        return nullptr;
    struct image_metadata copy = {.exif_orientation = metadata->exif_orientation,
                                  .max_sample_value = metadata->max_sample_value};
    LIST_COPY(copy.attributes, metadata->attributes);
    LIST_COPY(copy.layers, metadata->layers);
    return rf_memory_duplicate(&copy, 1, sizeof copy);
}

void rf_metadata_destroy(struct image_metadata *metadata) {
    if (!metadata)
        return;
    LIST_FREE(metadata->attributes);
    LIST_FREE(metadata->layers);
    free(metadata);
}
