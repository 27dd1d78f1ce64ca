#include "sequence/atlas.h"

#include <string.h>

#include "base/file.h"
#include "sequence/frame_directory.h"

static size_t get_row_count(struct atlas_layout layout) {
    return (layout.frame_count + (size_t)layout.column_count - 1) / (size_t)layout.column_count;
}

struct frame_size rf_atlas_get_size(struct atlas_layout layout) {
    return (struct frame_size){.width = layout.column_count * layout.cell_size.width,
                               .height = (int)get_row_count(layout) * layout.cell_size.height};
}

static struct rf_image_rect get_cell(struct atlas_layout layout, size_t frame_index) {
    return (struct rf_image_rect){.x = (int)(frame_index % (size_t)layout.column_count) * layout.cell_size.width,
                                  .y = (int)(frame_index / (size_t)layout.column_count) * layout.cell_size.height,
                                  .width = layout.cell_size.width,
                                  .height = layout.cell_size.height};
}

char *rf_atlas_format_index_path(const char *path) {
    return rf_string_format("%.*sjson", (int)(rf_path_get_extension(path) - path), path);
}

static bool is_atlas_index(const char *path) {
    struct byte_buffer text = {};
    json_auto_t *index = rf_file_read(path, &text, &(struct rf_error){}) ? rf_json_parse(&text) : nullptr;
    LIST_FREE(text);
    return strcmp(rf_json_get_string_member(json_object_get(index, "meta"), "app"), FRAME_SIGNATURE) == 0;
}

bool rf_atlas_check_layout(struct atlas_layout layout, const char *path, struct rf_error *error) {
    size_t width = (size_t)layout.column_count * (size_t)layout.cell_size.width,
           height = get_row_count(layout) * (size_t)layout.cell_size.height;
    if (MAX(width, height) > MAX_IMAGE_DIMENSION)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "--atlas %d: the sheet of %zu frames is %zux%zu; the limit is %d pixels per side; lower --frames, "
                    "or --size, which applies to each frame",
                    layout.column_count, layout.frame_count, width, height, MAX_IMAGE_DIMENSION);
    char *index_path = rf_atlas_format_index_path(path);
    bool ok = !rf_path_exists(index_path) || is_atlas_index(index_path);
    if (!ok)
        rf_error_set(error, RF_ERROR_WOULD_OVERWRITE,
                     "--atlas would overwrite %s, which is not the index of an atlas; choose another --out",
                     index_path);
    free(index_path);
    return ok;
}

void rf_atlas_add_frame(struct image *sheet, struct atlas_layout layout, size_t frame_index,
                        const struct image *frame) {
    if (!sheet->pixels) {
        struct frame_size size = rf_atlas_get_size(layout);
        rf_image_init_with_type(sheet, size.width, size.height, 4, frame->type);
        memset(sheet->pixels, 0, rf_image_get_pixel_count(sheet) * rf_image_get_bytes_per_pixel(sheet));
    }
    struct rf_image_rect cell = get_cell(layout, frame_index);
    for (int y = 0; y < cell.height; y++)
        for (int x = 0; x < cell.width; x++) {
            uint8_t *pixel = rf_image_get_pixel(sheet, cell.x + x, cell.y + y);
            memset(pixel, UINT8_MAX, rf_image_get_bytes_per_pixel(sheet)); // for a frame without alpha
            memcpy(pixel, rf_image_get_pixel(frame, x, y), rf_image_get_bytes_per_pixel(frame));
        }
}

static json_t *serialize_rect(struct rf_image_rect rect) {
    return json_pack("{s:i, s:i, s:i, s:i}", "x", rect.x, "y", rect.y, "w", rect.width, "h", rect.height);
}

// The layout is the "JSON array" of TexturePacker and Aseprite.
bool rf_atlas_write_index(struct atlas_layout layout, struct frame_rate frame_rate, const char *path,
                          struct rf_error *error) {
    double rate = frame_rate.numerator / frame_rate.denominator;
    struct frame_size size = rf_atlas_get_size(layout);
    json_t *frames = json_array();
    for (size_t i = 0; i < layout.frame_count; i++)
        json_array_append_new(
            frames, json_pack("{s:o, s:o, s:b, s:b, s:o, s:{s:i, s:i}, s:f}", "filename", json_sprintf("%05zu", i),
                              "frame", serialize_rect(get_cell(layout, i)), "rotated", false, "trimmed", false,
                              "spriteSourceSize", serialize_rect(get_cell(layout, 0)), "sourceSize", "w",
                              layout.cell_size.width, "h", layout.cell_size.height, "duration", 1e3 / rate));
    json_auto_t *index = json_pack("{s:o, s:{s:s, s:o, s:{s:i, s:i}, s:s, s:i, s:i, s:f}}", "frames", frames, "meta",
                                   "app", FRAME_SIGNATURE, "image", rf_json_create_string(rf_path_get_basename(path)),
                                   "size", "w", size.width, "h", size.height, "scale", "1", "columns",
                                   layout.column_count, "rows", (int)get_row_count(layout), "fps", rate);
    struct byte_buffer text = {};
    rf_json_serialize(&text, index, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    char *index_path = rf_atlas_format_index_path(path);
    bool ok = rf_file_write(index_path, text.items, text.count, error);
    free(index_path);
    LIST_FREE(text);
    return ok;
}
