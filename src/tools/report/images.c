#include "report/images.h"

#include <string.h>

#include "base/base64.h"
#include "base/cleanup.h"
#include "base/deflate.h"
#include "base/file.h"
#include "image/encoder.h"
#include "image/exr.h"
#include "image/image_file.h"
#include "image/metadata.h"
#include "report/file_copy.h"

static constexpr char IMAGE_DIRECTORY[] = "images/";
// The start of every sample script. The image's name follows.
#define SCRIPT_PREFIX "receiveSamples('"

char *rf_report_get_image_path(const char *report_directory, const char *image_name) {
    if (!image_name || strncmp(image_name, IMAGE_DIRECTORY, strlen(IMAGE_DIRECTORY)) != 0)
        return nullptr;
    if (rf_path_get_basename(image_name) != image_name + strlen(IMAGE_DIRECTORY))
        return nullptr;
    return rf_path_join(report_directory, image_name);
}

bool rf_report_contains_image(const char *report_directory, const char *path) {
    AUTO_STRING char *image_directory = rf_path_join(report_directory, IMAGE_DIRECTORY);
    return rf_path_is_within(path, image_directory);
}

// Appends the optional members of ImageFormat in page/types.d.ts. `metadata` may be nullptr.
static void append_metadata_members(struct byte_buffer *script, const struct image_metadata *metadata) {
    if (!metadata)
        return;
    if (metadata->max_sample_value)
        rf_string_append_format(script, ", maxValue: %d", metadata->max_sample_value);
    rf_string_append_format(script, ", layers: [");
    LIST_FOR_EACH (layer, metadata->layers) {
        // Every byte is percent-encoded, so that no name can end the string or the page's script element.
        rf_string_append_format(script, "decodeURIComponent('");
        for (const char *cursor = layer->name; *cursor; cursor++)
            rf_string_append_format(script, "%%%02X", (unsigned char)*cursor);
        rf_string_append_format(script, "'), ");
    }
    rf_string_append_format(script, "]");
}

// Appends a call of receiveSamples in page/sample_receiver.js. The data is filtered as by PNG's Up filter, and then
// deflated.
static void append_sample_script(struct byte_buffer *script, const char *image_name, const struct image *image) {
    size_t row_bytes = (size_t)image->width * rf_image_get_bytes_per_pixel(image);
    size_t size = row_bytes * (size_t)image->height;
    uint8_t *filtered = rf_memory_duplicate(image->pixels, size, 1);
    AUTO_BUFFER struct byte_buffer deflated = {};
#pragma omp simd
    for (size_t i = row_bytes; i < size; i++)
        filtered[i] = (uint8_t)(image->pixels[i] - image->pixels[i - row_bytes]);
    rf_deflate_compress(&deflated, filtered, size);
    free(filtered);
    rf_string_append_format(script, SCRIPT_PREFIX "%s', {width: %d, height: %d, channels: %d, bits: %d, data: '",
                            image_name, image->width, image->height, image->channel_count, 8 << image->type);
    rf_base64_encode(script, &deflated);
    rf_string_append_format(script, "'");
    append_metadata_members(script, image->metadata);
    rf_string_append_format(script, "});\n");
}

static const char *set_image_name(struct result_entry *entry, const char *id, enum image_role role,
                                  const char *extension) {
    free(entry->image_names[role]);
    entry->image_names[role] =
        rf_string_format("%s%s-%s.%s", IMAGE_DIRECTORY, id, rf_image_role_names[role], extension);
    return entry->image_names[role];
}

// The script is written before its image, so that it identifies the image even if the run is interrupted.
static bool write_sample_script(const char *image_path, const struct byte_buffer *script, struct rf_error *error) {
    AUTO_STRING char *path = rf_string_format("%s" SAMPLE_SCRIPT_SUFFIX, image_path);
    return rf_file_write(path, script->items, script->count, error);
}

static bool write_image_files(const char *report_directory, const char *image_name, const struct byte_buffer *file,
                              const struct image *image, struct rf_error *error) {
    AUTO_STRING char *path = rf_path_join(report_directory, image_name);
    AUTO_BUFFER struct byte_buffer script = {};
    append_sample_script(&script, image_name, image);
    if (!write_sample_script(path, &script, error))
        return false;
    return rf_file_write(path, file->items, file->count, error);
}

// Either `file` or `image` may be nullptr.
static bool add_input_image(const char *report_directory, struct result_entry *entry, const char *id,
                            enum image_role role, const char *path, const struct byte_buffer *file,
                            const struct image *image, struct rf_error *error) {
    if (!file)
        return rf_report_add_decoded_image(report_directory, entry, id, role, image, error);
    if (!file->count)
        return true;
    [[gnu::cleanup(rf_image_finish)]] struct image decoded = {};
    if (!image || !image->pixels) {
        if (!rf_image_file_decode(file, path, &decoded, &(struct rf_error){}))
            return true;
        image = &decoded;
    }
    int format_index = rf_string_find_choice(rf_path_get_extension(path), rf_image_file_extensions);
    const char *image_name = set_image_name(entry, id, role, rf_image_file_extensions[MAX(format_index, 0)]);
    return write_image_files(report_directory, image_name, file, image, error);
}

bool rf_report_add_decoded_image(const char *report_directory, struct result_entry *entry, const char *id,
                                 enum image_role role, const struct image *image, struct rf_error *error) {
    if (!image->pixels)
        return true;
    AUTO_BUFFER struct byte_buffer file = {};
    if (image->type == RF_SAMPLE_F32)
        rf_exr_encode(image, false, EXR_SOFTWARE_ATTRIBUTE, "render-test", &file);
    else
        rf_png_encode(image, &file);
    const char *image_name = set_image_name(entry, id, role, image->type == RF_SAMPLE_F32 ? "exr" : "png");
    return write_image_files(report_directory, image_name, &file, image, error);
}

bool rf_report_add_failure_images(const char *report_directory, struct result_entry *entry, const char *id,
                                  const struct failure_images *images, struct rf_error *error) {
    if (!add_input_image(report_directory, entry, id, IMAGE_ROLE_EXPECTED, images->expected_path, images->expected_file,
                         images->expected_image, error))
        return false;
    if (!add_input_image(report_directory, entry, id, IMAGE_ROLE_ACTUAL, images->actual_path, images->actual_file,
                         images->actual_image, error))
        return false;
    if (!rf_report_add_decoded_image(report_directory, entry, id, IMAGE_ROLE_DIFFERENCE,
                                     &images->comparison->difference_image, error))
        return false;
    return rf_report_add_decoded_image(report_directory, entry, id, IMAGE_ROLE_FLIP, &images->comparison->heatmap,
                                       error);
}

bool rf_report_add_video(const char *report_directory, struct result_entry *entry, const char *id, const char *path,
                         struct rf_error *error) {
    free(entry->video_name);
    entry->video_name = rf_string_format("%s%s-%s.%s", IMAGE_DIRECTORY, id, rf_image_role_names[IMAGE_ROLE_ACTUAL],
                                         rf_path_get_extension(path));
    AUTO_STRING char *copy_path = rf_path_join(report_directory, entry->video_name);
    AUTO_BUFFER struct byte_buffer script = {}; // has no samples, and only identifies the copy
    rf_string_append_format(&script, SCRIPT_PREFIX "%s', null);\n", entry->video_name);
    if (!write_sample_script(copy_path, &script, error))
        return false;
    return rf_file_copy(path, copy_path, nullptr, error);
}

// Returns true for a name such as "12-0-actual.png" or "3-flip.png.js".
static bool is_reserved_name(const char *file_name) {
    size_t id_length = strspn(file_name, "0123456789-");
    const char *role_name = file_name + id_length;
    if (id_length < 2 || role_name[-1] != '-')
        return false;
    for (int role = 0; role < IMAGE_ROLE_COUNT; role++) {
        size_t length = strlen(rf_image_role_names[role]);
        if (strncmp(role_name, rf_image_role_names[role], length) == 0 && role_name[length] == '.')
            return true;
    }
    return false;
}

static bool has_sample_script(const char *report_directory, const char *image_name) {
    AUTO_STRING char *image_path = rf_path_join(report_directory, image_name);
    AUTO_STRING char *script_path = rf_string_format("%s" SAMPLE_SCRIPT_SUFFIX, image_path);
    AUTO_STRING char *expected_prefix = rf_string_format(SCRIPT_PREFIX "%s'", image_name);
    char prefix[512] = "";
    rf_file_read_prefix(script_path, prefix, sizeof prefix - 1);
    return strncmp(prefix, expected_prefix, strlen(expected_prefix)) == 0;
}

bool rf_report_list_images(const char *report_directory, struct string_list *image_names, struct rf_error *error) {
    AUTO_STRING char *image_directory = rf_path_join(report_directory, IMAGE_DIRECTORY);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list file_names = {};
    if (rf_path_is_directory(image_directory) &&
        !rf_directory_list_files(image_directory, nullptr, false, &file_names, error))
        return false;
    LIST_FOR_EACH (file_name, file_names) {
        if (!is_reserved_name(*file_name))
            continue;
        size_t length =
            strlen(*file_name) - (rf_path_has_extension(*file_name, "js") ? strlen(SAMPLE_SCRIPT_SUFFIX) : 0);
        AUTO_STRING char *image_name = rf_string_format("%s%.*s", IMAGE_DIRECTORY, (int)length, *file_name);
        if (has_sample_script(report_directory, image_name))
            rf_string_list_append(image_names, image_name);
        else if (!rf_string_list_contains(image_names, image_name))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "%s%s is not from an earlier report; choose another --report directory", image_directory,
                        *file_name);
    }
    return true;
}
