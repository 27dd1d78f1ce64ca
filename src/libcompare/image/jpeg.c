#include "image/jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
// jpeglib.h needs stdio.h, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "image/metadata.h"
#include "image/orientation.h"

static constexpr char START_OF_IMAGE[] = "\xFF\xD8\xFF";
static constexpr int EXIF_MARKER = JPEG_APP0 + 1;
static constexpr int ICC_MARKER = JPEG_APP0 + 2;

struct jpeg_reader {
    struct jpeg_decompress_struct state;
    struct jpeg_error_mgr error_manager;
    jmp_buf jump_buffer;
    struct rf_error *error;
    bool is_lenient;
    bool may_end_early; // missing pixel data would cause a warning of its own
    bool is_at_end;
    char warning[JMSG_LENGTH_MAX]; // the last harmless one
};

bool rf_jpeg_has_signature(const struct byte_buffer *file) {
    return file->count > 3 && memcmp(file->items, START_OF_IMAGE, 3) == 0;
}

static enum rf_error_code get_error_code(int message_code) {
    switch (message_code) {
    case JERR_OUT_OF_MEMORY:
        return RF_ERROR_OUT_OF_MEMORY;
    case JERR_BAD_PRECISION:
    case JERR_CONVERSION_NOTIMPL:
    case JERR_SOF_UNSUPPORTED:
        return RF_ERROR_UNSUPPORTED_FEATURE;
    default:
        return RF_ERROR_FILE_CORRUPT;
    }
}

static void handle_error(j_common_ptr state) {
    struct jpeg_reader *reader = (struct jpeg_reader *)state;
    char message[JMSG_LENGTH_MAX];
    state->err->format_message(state, message);
    rf_error_set(reader->error, reader->is_at_end ? RF_ERROR_FILE_TRUNCATED : get_error_code(state->err->msg_code),
                 "%s", message);
    longjmp(reader->jump_buffer, 1);
}

// After any other warning, libjpeg would invent pixels or guess the color space.
static bool is_harmless_warning(const struct jpeg_reader *reader, int code) {
    return code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
           (code == JWRN_JPEG_EOF && reader->may_end_early);
}

static void handle_message(j_common_ptr state, int level) {
    struct jpeg_reader *reader = (struct jpeg_reader *)state;
    if (level >= 0)
        return;
    reader->is_at_end |= state->err->msg_code == JWRN_JPEG_EOF;
    if (!is_harmless_warning(reader, state->err->msg_code))
        handle_error(state);
    state->err->format_message(state, reader->warning);
}

static bool has_prefix(const struct jpeg_marker_struct *marker, const char *prefix) {
    return marker->data_length > strlen(prefix) && memcmp(marker->data, prefix, strlen(prefix) + 1) == 0;
}

static void read_markers(const struct jpeg_decompress_struct *state, struct image *image) {
    constexpr size_t ICC_PREFIX_BYTES = 14; // the name, the segment's number and the segment count
    rf_image_add_pixel_aspect(image, state->Y_density, state->X_density);
    for (const struct jpeg_marker_struct *marker = state->marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_MARKER && has_prefix(marker, "Exif"))
            rf_image_read_exif_orientation(image, marker->data, marker->data_length);
        else if (has_prefix(marker, "ICC_PROFILE") && marker->data_length > ICC_PREFIX_BYTES)
            rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "ICC", marker->data + ICC_PREFIX_BYTES,
                                marker->data_length - ICC_PREFIX_BYTES);
}

// A stereo view, a gain map or a frame of Motion JPEG may follow the first image.
static void read_trailer(const struct jpeg_source_mgr *source, struct image *image) {
    if (memmem(source->next_input_byte, source->bytes_in_buffer, START_OF_IMAGE, strlen(START_OF_IMAGE)))
        rf_image_add_digest(image, ATTRIBUTE_EXACT, "appended image", source->next_input_byte, source->bytes_in_buffer);
}

// As in Adobe's files and in browsers, a sample of 0 means full ink. No color profile is applied.
static void convert_cmyk_to_rgb(struct image *image) {
    rf_image_add_digest(image, ATTRIBUTE_EXACT, "CMYK samples", image->pixels, rf_image_get_sample_count(image));
    for (uint8_t *pixel = image->pixels; pixel < image->pixels + rf_image_get_sample_count(image); pixel += 4)
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)((pixel[c] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
    rf_image_set_channel_count(image, 3);
}

static bool try_read_image(struct jpeg_reader *reader, const struct byte_buffer *file, struct image *image) {
    struct jpeg_decompress_struct *state = &reader->state;
    if (setjmp(reader->jump_buffer))
        return false;
    jpeg_create_decompress(state);
    jpeg_mem_src(state, file->items, file->count);
    jpeg_save_markers(state, EXIF_MARKER, UINT16_MAX);
    jpeg_save_markers(state, ICC_MARKER, UINT16_MAX);
    jpeg_read_header(state, TRUE);
    if (!rf_image_check_size(state->image_width, state->image_height, reader->error))
        return false;
    reader->may_end_early = reader->is_lenient && !jpeg_has_multiple_scans(state) && !state->arith_code;
    state->out_color_space = state->num_components == 4 ? JCS_CMYK : JCS_RGB;
    jpeg_start_decompress(state);
    rf_image_init(image, (int)state->output_width, (int)state->output_height, state->output_components);
    read_markers(state, image);
    while (state->output_scanline < state->output_height)
        jpeg_read_scanlines(state, &(JSAMPROW){rf_image_get_pixel(image, 0, (int)state->output_scanline)}, 1);
    jpeg_finish_decompress(state);
    if (image->channel_count == 4)
        convert_cmyk_to_rgb(image);
    read_trailer(state->src, image);
    if (*reader->warning)
        rf_image_add_attribute(image, ATTRIBUTE_WARNING, "JPEG", "decoded with a warning: %s", reader->warning);
    return true;
}

static bool decode_file(const struct byte_buffer *file, bool is_lenient, struct image *image, struct rf_error *error) {
    struct jpeg_reader reader = {.error = error, .is_lenient = is_lenient};
    reader.state.err = jpeg_std_error(&reader.error_manager);
    reader.error_manager.error_exit = handle_error;
    reader.error_manager.emit_message = handle_message;
    bool ok = try_read_image(&reader, file, image);
    jpeg_destroy_decompress(&reader.state);
    return ok;
}

bool rf_jpeg_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, false, image, error);
}

bool rf_jpeg_decode_leniently(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, true, image, error);
}
