#include "image/image_file.h"

#include <string.h>

#include "base/file.h"
#include "image/avif.h"
#include "image/bmp.h"
#include "image/exr.h"
#include "image/jpeg.h"
#include "image/metadata.h"
#include "image/netpbm.h"
#include "image/orientation.h"
#include "image/png_chunk.h"
#include "image/png_decoder.h"
#include "image/png_metadata.h"
#include "image/radiance.h"
#include "image/stb_decoder.h"
#include "image/tga.h"
#include "image/tiff.h"
#include "image/webp.h"

#define UNSUPPORTED_EXTENSIONS "dds", "gif", "heic", "jp2", "jxl", "ktx", "ktx2", "pam", "pbm", "qoi"
#define FLOAT_EXTENSIONS "exr", "hdr", "pfm"

const char *const rf_image_file_extensions[] = {"png",
                                                "apng",
                                                "avif",
                                                "bmp",
                                                "jpeg",
                                                "jpg",
                                                "pgm",
                                                "pnm",
                                                "ppm",
                                                "tga",
                                                "tif",
                                                "tiff",
                                                "webp",
                                                FLOAT_EXTENSIONS,
                                                UNSUPPORTED_EXTENSIONS,
                                                nullptr};

bool rf_image_file_has_unsupported_extension(const char *path) {
    return rf_string_find_choice(rf_path_get_extension(path), (const char *const[]){UNSUPPORTED_EXTENSIONS, nullptr}) >=
           0;
}

bool rf_image_file_has_image_extension(const char *path) {
    return rf_string_find_choice(rf_path_get_extension(path), rf_image_file_extensions) >= 0;
}

bool rf_image_file_has_float_extension(const char *path) {
    return rf_string_find_choice(rf_path_get_extension(path), (const char *const[]){FLOAT_EXTENSIONS, nullptr}) >= 0;
}

typedef bool decode_fn(const struct byte_buffer *file, struct image *image, struct rf_error *error);

struct image_format {
    const char *name;
    bool (*has_signature)(const struct byte_buffer *file);
    decode_fn *decode;         // for comparisons; nullptr if the format cannot be compared
    decode_fn *decode_texture; // nullptr if `decode` serves textures too
};

static const struct image_format formats_with_signature[] = {
    {"EXR", rf_exr_has_signature, rf_exr_decode},
    {"JPEG", rf_jpeg_has_signature, rf_jpeg_decode, rf_jpeg_decode_leniently},
    {"PPM, PGM or PFM", rf_netpbm_has_signature, rf_netpbm_decode},
    {"BMP", rf_bmp_has_signature, rf_bmp_decode},
    {"Radiance HDR", rf_radiance_has_signature, rf_radiance_decode},
    {"TIFF", rf_tiff_has_signature, rf_tiff_decode_pages, rf_tiff_decode},
    {"WebP", rf_webp_has_signature, rf_webp_decode_frames, rf_webp_decode},
    {"AVIF", rf_avif_has_signature, rf_avif_decode_frames, rf_avif_decode},
    {"GIF or PSD", rf_stb_has_signature, nullptr, rf_stb_decode},
};
static const struct image_format tga_format = {.name = "TGA", .decode = rf_tga_decode};

// Returns nullptr for an unknown format.
static const struct image_format *detect_format(const struct byte_buffer *file, bool may_be_tga) {
    for (size_t i = 0; i < ARRAY_SIZE(formats_with_signature); i++)
        if (formats_with_signature[i].has_signature(file))
            return &formats_with_signature[i];
    return file->count && may_be_tga ? &tga_format : nullptr;
}

static bool has_prefix(const struct byte_buffer *file, const char *prefix) {
    return file->count >= strlen(prefix) && memcmp(file->items, prefix, strlen(prefix)) == 0;
}

static bool fail_as_unsupported(const struct byte_buffer *file, struct rf_error *error) {
    if (!file->count)
        return FAIL(error, RF_ERROR_FILE_TRUNCATED, "the file is empty");
    if (has_prefix(file, "\xABKTX 20"))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "KTX2 images are not supported; convert the file with KTX-Software: ktx extract IN.ktx2 OUT.png "
                    "(add --transcode rgba8 for Basis Universal)");
    if (has_prefix(file, "DDS "))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "DDS images are not supported; convert the file with: ffmpeg -i IN.dds OUT.png");
    return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                "unsupported image format; convert it to PNG, JPEG, AVIF, BMP, TGA, TIFF, WebP, PPM, PGM, PFM, "
                "Radiance HDR or EXR");
}

static bool detect_and_decode(const struct byte_buffer *file, const char *path, struct image *image,
                              struct rf_error *error) {
    if (rf_png_has_signature(file)) {
        if (rf_png_chunk_find(file, "acTL", nullptr, &(struct png_chunk){}))
            return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "animated PNG is not supported; write each frame to its own file");
        if (!rf_png_decode(file, image, error))
            return false;
        rf_png_read_metadata(file, image);
        return true;
    }
    const struct image_format *format = detect_format(file, rf_path_has_extension(path, "tga"));
    if (format && format->decode) {
        if (!format->decode(file, image, error))
            return FAIL_WITH_CONTEXT(error, "cannot decode %s", format->name);
        if (!rf_exr_has_signature(file)) // whose decoder discards the metadata of a golden that stores none
            rf_image_ensure_metadata(image);
        return true;
    }
    if (rf_path_has_extension(path, "png")) // libpng says what is wrong with the signature
        return rf_png_decode(file, image, error);
    return fail_as_unsupported(file, error);
}

static void apply_exif_orientation(struct image *image) {
    int orientation = image->metadata ? image->metadata->exif_orientation : 0;
    if (!orientation)
        return;
    image->metadata->exif_orientation = 0;
    if (rf_metadata_get_layer_count(image->metadata) > 1)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "Exif orientation", "%d", orientation);
    else
        rf_image_apply_orientation(image, rf_orientation_from_exif(orientation));
}

bool rf_image_file_decode(const struct byte_buffer *file, const char *path, struct image *image,
                          struct rf_error *error) {
    *image = (struct image){};
    if (detect_and_decode(file, path, image, error)) {
        apply_exif_orientation(image);
        return true;
    }
    rf_image_finish(image);
    return FAIL_WITH_CONTEXT(error, "%s", path);
}

// Blender lists a render's passes in alphabetical order, and calls the color "Combined".
static void keep_color_layer(struct image *image) {
    int layer_count = rf_metadata_get_layer_count(image->metadata), color_index = 0;
    if (layer_count == 1)
        return;
    for (int i = layer_count - 1; i >= 0; i--)
        color_index = strstr(image->metadata->layers.items[i].name, "Combined") ? i : color_index;
    int height = image->height / layer_count;
    rf_image_crop(image, (struct rf_image_rect){.y = color_index * height, .width = image->width, .height = height});
    LIST_FREE(image->metadata->layers);
}

static bool check_texture(const struct image *image, struct rf_error *error) {
    if (MAX(image->width, image->height) > MAX_IMAGE_DIMENSION)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "the image is %dx%d, and the limit is %d pixels wide or high; downscale the image", image->width,
                    image->height, MAX_IMAGE_DIMENSION);
    if (image->metadata && (rf_metadata_find_attribute(image->metadata, HDR_TRANSFER_ATTRIBUTE) ||
                            rf_metadata_find_attribute(image->metadata, RADIANCE_COLOR_MODEL_ATTRIBUTE)))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "the colors are encoded as PQ, HLG or CIE XYZ; save the image as sRGB, or as linear RGB in EXR");
    return true;
}

static bool decode_texture_layers(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    if (rf_png_has_signature(file))
        return rf_png_decode(file, image, error);
    const struct image_format *format = detect_format(file, rf_tga_has_valid_header(file));
    if (!format)
        return fail_as_unsupported(file, error);
    if (!(format->decode_texture ? format->decode_texture : format->decode)(file, image, error))
        return FAIL_WITH_CONTEXT(error, "cannot decode %s", format->name);
    return true;
}

bool rf_image_file_decode_texture(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    *image = (struct image){};
    if (decode_texture_layers(file, image, error)) {
        keep_color_layer(image);
        if (check_texture(image, error))
            return true;
    }
    rf_image_finish(image);
    return false;
}

bool rf_image_file_read(const char *path, struct image *image, struct rf_error *error) {
    struct byte_buffer file = {};
    *image = (struct image){};
    bool ok = rf_file_read(path, &file, error);
    if (ok)
        ok = rf_image_file_decode(&file, path, image, error);
    LIST_FREE(file);
    return ok;
}

bool rf_image_file_has_software_tag(const char *path, const char *program) {
    if (!rf_path_has_extension(path, "exr"))
        return rf_png_has_software_tag(path, program);
    struct byte_buffer file = {};
    char *software = nullptr;
    if (rf_file_read(path, &file, &(struct rf_error){}))
        software = rf_exr_read_string_attribute(&file, EXR_SOFTWARE_ATTRIBUTE);
    bool has_tag = software && strcmp(software, program) == 0;
    free(software);
    LIST_FREE(file);
    return has_tag;
}
