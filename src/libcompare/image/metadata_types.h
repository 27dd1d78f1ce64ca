// The metadata that an image owns. metadata.h fills and queries it.
#pragma once

#include "base/memory.h"

// What a difference in an attribute causes. Goldens store these values.
enum attribute_kind : uint8_t {
    ATTRIBUTE_REQUIRED,  // a failure in every profile
    ATTRIBUTE_EXACT,     // a failure under exact options, and otherwise a note
    ATTRIBUTE_REPORTED,  // a note
    ATTRIBUTE_COLOR_TAG, // a note that omits the values
    ATTRIBUTE_WARNING,   // never compared: `value` describes a harmless defect of the file, and is always a note
};

// A decoder omits an attribute that has its default value, so that files of different formats can be equal.
struct image_attribute {
    enum attribute_kind kind;
    char name[40], value[120];
};

struct image_layer {
    char name[512]; // printable UTF-8
    bool holds_ids; // its samples are integers that have no order
};

struct image_metadata {
    LIST(struct image_attribute) attributes;
    LIST(struct image_layer) layers; // of equal height, stacked from the top; empty if the file names none
    int exif_orientation;            // 1 to 8 if the pixels are still to be oriented, and otherwise 0
    int max_sample_value;            // the stored value of full scale, if the samples were rescaled; otherwise 0
};

// Both accept nullptr.
[[nodiscard]] struct image_metadata *rf_metadata_copy(const struct image_metadata *metadata);
void rf_metadata_destroy(struct image_metadata *metadata);
