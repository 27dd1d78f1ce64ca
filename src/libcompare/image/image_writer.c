#include "image/image_writer.h"

#include "base/file.h"
#include "image/encoder.h"
#include "image/exr.h"
#include "image/image_view.h"
#include "image/png_chunk.h"

bool rf_image_writer_check_extension(const char *path, enum rf_sample_type type, struct rf_error *error) {
    bool is_float = type == RF_SAMPLE_F32;
    const char *extension = is_float ? "exr" : "png";
    if (!rf_path_has_extension(path, extension))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT, "%s: %s samples need a path that ends in .%s", path,
                    is_float ? "float" : "integer", extension);
    return true;
}

static void encode_image(const struct image *image, enum png_compression compression, struct byte_buffer *file) {
    if (image->type == RF_SAMPLE_F32) {
        rf_exr_encode(image, rf_exr_is_lossless_as_half(image), EXR_SOFTWARE_ATTRIBUTE, IMAGE_WRITER_SOFTWARE, file);
        return;
    }
    if (compression == PNG_COMPRESSION_SMALL)
        rf_png_encode_max_compression(image, file);
    else
        rf_png_encode(image, file);
    rf_png_insert_software_tag(file, 0, IMAGE_WRITER_SOFTWARE);
}

bool rf_image_writer_write_file(const char *path, const struct rf_image_view *view, enum png_compression compression,
                                struct rf_error *error) {
    struct cow_image packed;
    struct byte_buffer file = {};
    rf_cow_image_init(&packed, view);
    encode_image(&packed.image, compression, &file);
    rf_cow_image_finish(&packed);
    bool ok = rf_file_write(path, file.items, file.count, error);
    LIST_FREE(file);
    return ok;
}
