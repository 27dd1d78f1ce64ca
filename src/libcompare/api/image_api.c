// The public entry points for image views and image files.
#include "api/arguments.h"
#include "image/image_file.h"
#include "image/image_view.h"
#include "image/image_writer.h"

struct rf_image_view rf_image_view_create(const void *pixels, int width, int height, int channel_count,
                                          enum rf_sample_type type) {
    // Unsigned arithmetic, because the arguments are validated only when the view is used.
    size_t sample_size = type == RF_SAMPLE_F32 ? sizeof(float) : type == RF_SAMPLE_U16 ? sizeof(uint16_t) : 1;
    return (struct rf_image_view){.pixels = pixels,
                                  .width = width,
                                  .height = height,
                                  .channel_count = channel_count,
                                  .type = type,
                                  .row_stride = (ptrdiff_t)(sample_size * (size_t)width * (size_t)channel_count)};
}

struct rf_image_view rf_image_view_flip_rows(struct rf_image_view view) {
    // An invalid view stays unchanged, so that the function that receives it reports the caller's values.
    if (!rf_arguments_check_view(&view, "view", &(struct rf_error){}))
        return view;
    view.pixels = rf_image_view_get_row(&view, view.height - 1).pixels;
    view.row_stride = (ptrdiff_t)-(size_t)view.row_stride;
    return view;
}

struct read_call {
    const char *path;
    struct image image;
};

static bool read_image(void *context, struct rf_error *error) {
    struct read_call *call = context;
    if (!rf_arguments_check_path(call->path, "path", error))
        return false;
    return rf_image_file_read(call->path, &call->image, error);
}

bool rf_image_read(const char *path, struct rf_image *image, struct rf_error *error) {
    struct read_call call = {.path = path};
    *image = (struct rf_image){};
    if (!rf_memory_run_guarded(read_image, &call, error)) {
        rf_image_finish(&call.image);
        return false;
    }
    *image = rf_image_move_to_public(&call.image);
    return true;
}

struct write_call {
    const char *path;
    const struct rf_image_view *image;
};

static bool write_image(void *context, struct rf_error *error) {
    const struct write_call *call = context;
    if (!rf_arguments_check_path(call->path, "path", error) || !rf_arguments_check_view(call->image, "image", error))
        return false;
    if (!rf_image_writer_check_extension(call->path, call->image->type, error))
        return false;
    return rf_image_writer_write_file(call->path, call->image, PNG_COMPRESSION_FAST, error);
}

bool rf_image_write(const char *path, const struct rf_image_view *image, struct rf_error *error) {
    return rf_memory_run_guarded(write_image, &(struct write_call){.path = path, .image = image}, error);
}

void rf_image_release(struct rf_image *image) {
    if (!image)
        return;
    free(image->pixels);
    *image = (struct rf_image){};
}
