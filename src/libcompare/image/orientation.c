#include "image/orientation.h"

#include "image/byte_order.h"
#include "image/metadata.h"

static constexpr char EXIF_PREFIX[] = "Exif\0";
static constexpr size_t TIFF_HEADER_BYTES = 8;
static constexpr size_t DIRECTORY_ENTRY_BYTES = 12; // tag, type, count and value
static constexpr uint32_t ORIENTATION_TAG = 274;
static constexpr uint32_t LONG_TYPE = 4;

struct orientation rf_orientation_from_exif(int value) {
    return (struct orientation){.is_transposed = value >= 5 && value <= 8,
                                .flips_x = value == 2 || value == 3 || value == 6 || value == 7,
                                .flips_y = value == 3 || value == 4 || value == 7 || value == 8};
}

void rf_image_apply_orientation(struct image *image, struct orientation orientation) {
    if (!orientation.is_transposed && !orientation.flips_x && !orientation.flips_y)
        return;
    bool is_transposed = orientation.is_transposed;
    struct image upright;
    rf_image_init_with_type(&upright, is_transposed ? image->height : image->width,
                            is_transposed ? image->width : image->height, image->channel_count, image->type);
    for (int y = 0; y < upright.height; y++)
        for (int x = 0; x < upright.width; x++)
            memcpy(rf_image_get_pixel(&upright, orientation.flips_x ? upright.width - 1 - x : x,
                                      orientation.flips_y ? upright.height - 1 - y : y),
                   rf_image_get_pixel(image, is_transposed ? y : x, is_transposed ? x : y),
                   rf_image_get_bytes_per_pixel(image));
    rf_image_replace_pixels(image, upright);
}

void rf_image_read_exif_orientation(struct image *image, const uint8_t *exif, size_t size) {
    if (size >= sizeof EXIF_PREFIX && memcmp(exif, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0) {
        exif += sizeof EXIF_PREFIX;
        size -= sizeof EXIF_PREFIX;
    }
    if (size < TIFF_HEADER_BYTES || (memcmp(exif, "II", 2) != 0 && memcmp(exif, "MM", 2) != 0))
        return;
    uint32_t (*read_integer)(const uint8_t *, size_t) =
        *exif == 'I' ? rf_bytes_read_little_endian : rf_bytes_read_big_endian;
    size_t offset = (size_t)read_integer(exif + 4, 4) + 2;
    size_t entry_count =
        offset <= size ? MIN(read_integer(exif + offset - 2, 2), (size - offset) / DIRECTORY_ENTRY_BYTES) : 0;
    for (size_t i = 0; i < entry_count; i++) {
        const uint8_t *entry = exif + offset + i * DIRECTORY_ENTRY_BYTES;
        uint32_t value = read_integer(entry + 8, read_integer(entry + 2, 2) == LONG_TYPE ? 4 : 2);
        if (read_integer(entry, 2) == ORIENTATION_TAG && value >= 2 && value <= 8)
            rf_image_ensure_metadata(image)->exif_orientation = (int)value;
    }
}
