#include "image/avif.h"

#include <avif/avif.h>

#include "image/byte_order.h"
#include "image/lazy_library.h"
#include "image/metadata.h"
#include "image/orientation.h"

// The structs' layout belongs to the version of the header.
#if AVIF_VERSION_MAJOR == 0
#define AVIF_SOVERSION "15"
#else
#define AVIF_SOVERSION "16"
#endif

#define AVIF_FUNCTIONS(X)                                                                                              \
    X(avifCropRectConvertCleanApertureBox)                                                                             \
    X(avifDecoderCreate)                                                                                               \
    X(avifDecoderDestroy)                                                                                              \
    X(avifDecoderNextImage)                                                                                            \
    X(avifDecoderParse)                                                                                                \
    X(avifDecoderSetIOMemory)                                                                                          \
    X(avifImageYUVToRGB)                                                                                               \
    X(avifResultToString)                                                                                              \
    X(avifRGBImageSetDefaults)

struct avif_library {
    AVIF_FUNCTIONS(LAZY_FUNCTION_MEMBER)
};

struct avif_reader {
    struct avif_library library;
    avifDecoder *decoder;
    struct rf_error *error;
};

// The first box lists brands of four bytes each.
bool rf_avif_has_signature(const struct byte_buffer *file) {
    if (file->count < 12 || memcmp(file->items + 4, "ftyp", 4) != 0)
        return false;
    size_t box_size = MIN(rf_bytes_read_big_endian(file->items, 4), file->count);
    for (size_t offset = 8; offset + 4 <= box_size; offset += 4)
        if (memcmp(file->items + offset, "avif", 4) == 0 || memcmp(file->items + offset, "avis", 4) == 0)
            return true;
    return false;
}

static bool check_result(const struct avif_reader *reader, avifResult result) {
    if (result == AVIF_RESULT_OK)
        return true;
    return FAIL(reader->error,
                result == AVIF_RESULT_TRUNCATED_DATA  ? RF_ERROR_FILE_TRUNCATED
                : result == AVIF_RESULT_OUT_OF_MEMORY ? RF_ERROR_OUT_OF_MEMORY
                                                      : RF_ERROR_FILE_CORRUPT,
                "the file is truncated or corrupt (%s%s%s)", reader->library.avifResultToString(result),
                *reader->decoder->diag.error ? ": " : "", reader->decoder->diag.error);
}

static bool apply_clean_aperture(const struct avif_reader *reader, struct image *frame) {
    const avifImage *source = reader->decoder->image;
    avifCropRect rect;
    if (!(source->transformFlags & AVIF_TRANSFORM_CLAP))
        return true;
    if (!reader->library.avifCropRectConvertCleanApertureBox(&rect, &source->clap, source->width, source->height,
                                                             source->yuvFormat, &reader->decoder->diag))
        return check_result(reader, AVIF_RESULT_BMFF_PARSE_FAILED);
    rf_image_crop(frame, (struct rf_image_rect){
                             .x = (int)rect.x, .y = (int)rect.y, .width = (int)rect.width, .height = (int)rect.height});
    return true;
}

// The rotation, in counterclockwise quarter turns, precedes the mirroring.
static struct orientation get_orientation(const avifImage *source) {
    int turn_count = source->transformFlags & AVIF_TRANSFORM_IROT ? source->irot.angle : 0;
    bool is_mirrored = source->transformFlags & AVIF_TRANSFORM_IMIR;
    bool swaps_columns = *(const uint8_t *)&source->imir; // the member's name depends on libavif's version
    return (struct orientation){.is_transposed = turn_count % 2,
                                .flips_x = (turn_count >= 2) != (is_mirrored && swaps_columns),
                                .flips_y = (turn_count == 1 || turn_count == 2) != (is_mirrored && !swaps_columns)};
}

static bool read_frame(const struct avif_reader *reader, struct image *frame) {
    if (!check_result(reader, reader->library.avifDecoderNextImage(reader->decoder)))
        return false;
    const avifImage *source = reader->decoder->image;
    rf_image_init_with_type(frame, (int)source->width, (int)source->height, reader->decoder->alphaPresent ? 4 : 3,
                            source->depth > 8 ? RF_SAMPLE_U16 : RF_SAMPLE_U8);
    avifRGBImage rgb;
    reader->library.avifRGBImageSetDefaults(&rgb, source);
    rgb.depth = 8U << frame->type;
    rgb.format = frame->channel_count == 4 ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.avoidLibYUV = AVIF_TRUE; // whose rounding depends on its version
    rgb.pixels = frame->pixels;
    rgb.rowBytes = (uint32_t)(source->width * rf_image_get_bytes_per_pixel(frame));
    if (!check_result(reader, reader->library.avifImageYUVToRGB(source, &rgb)) || !apply_clean_aperture(reader, frame))
        return false;
    rf_image_apply_orientation(frame, get_orientation(source));
    return true;
}

static bool add_frame(const struct avif_reader *reader, int frame_index, int frame_count, struct image *stack) {
    [[gnu::cleanup(rf_image_finish)]] struct image frame = {};
    if (!read_frame(reader, &frame) ||
        !rf_image_check_stack_size(frame.width, frame.height, frame_count, reader->error))
        return false;
    if (frame_index == 0)
        rf_image_init_with_type(stack, frame.width, frame.height * frame_count, frame.channel_count, frame.type);
    if (frame.width != stack->width || frame.height * frame_count != stack->height || frame.type != stack->type)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "frame %d differs from frame 0 in size or bit depth; write each frame to its own file",
                    frame_index);
    memcpy(rf_image_get_pixel(stack, 0, frame_index * frame.height), frame.pixels,
           rf_image_get_pixel_count(&frame) * rf_image_get_bytes_per_pixel(&frame));
    const avifImageTiming *timing = &reader->decoder->imageTiming;
    if (frame_count > 1)
        rf_image_add_frame_layer(stack, frame_index, (int)lround(1000 * (timing->pts + timing->duration)));
    return true;
}

static void read_metadata(const avifImage *source, struct image *image) {
    avifColorPrimaries primaries = source->colorPrimaries;
    avifTransferCharacteristics transfer = source->transferCharacteristics;
    if (source->icc.size)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "ICC", source->icc.data, source->icc.size);
    if (primaries != AVIF_COLOR_PRIMARIES_BT709 && primaries != AVIF_COLOR_PRIMARIES_UNSPECIFIED)
        rf_image_add_attribute(image, ATTRIBUTE_COLOR_TAG, "primaries", "%d", primaries);
    bool is_hdr = transfer == AVIF_TRANSFER_CHARACTERISTICS_SMPTE2084 || transfer == AVIF_TRANSFER_CHARACTERISTICS_HLG;
    if (transfer != AVIF_TRANSFER_CHARACTERISTICS_SRGB && transfer != AVIF_TRANSFER_CHARACTERISTICS_UNSPECIFIED)
        rf_image_add_attribute(image, ATTRIBUTE_COLOR_TAG, is_hdr ? HDR_TRANSFER_ATTRIBUTE : "transfer function", "%d",
                               transfer);
    if (source->transformFlags & AVIF_TRANSFORM_PASP)
        rf_image_add_pixel_aspect(image, source->pasp.hSpacing, source->pasp.vSpacing);
}

static bool read_frames(const struct avif_reader *reader, const struct byte_buffer *file, int max_frame_count,
                        struct image *image) {
    reader->decoder->strictFlags = AVIF_STRICT_DISABLED; // early encoders omit boxes that repeat the AV1 header
    if (!check_result(reader, reader->library.avifDecoderSetIOMemory(reader->decoder, file->items, file->count)) ||
        !check_result(reader, reader->library.avifDecoderParse(reader->decoder)))
        return false;
    int frame_count = CLAMP(reader->decoder->imageCount, 1, max_frame_count);
    for (int i = 0; i < frame_count; i++)
        if (!add_frame(reader, i, frame_count, image))
            return false;
    read_metadata(reader->decoder->image, image);
    return true;
}

static bool decode_file(const struct byte_buffer *file, int max_frame_count, struct image *image,
                        struct rf_error *error) {
    static const char *const names[] = {AVIF_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    struct avif_reader reader = {.error = error};
    if (!rf_lazy_library_load("libavif.so." AVIF_SOVERSION, "libavif" AVIF_SOVERSION, names, &reader.library, error))
        return false;
    reader.decoder = reader.library.avifDecoderCreate();
    if (!reader.decoder)
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY, "out of memory: cannot create an AVIF decoder");
    bool ok = read_frames(&reader, file, max_frame_count, image);
    reader.library.avifDecoderDestroy(reader.decoder);
    return ok;
}

bool rf_avif_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, 1, image, error);
}

bool rf_avif_decode_frames(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, INT32_MAX, image, error);
}
