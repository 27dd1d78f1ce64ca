#include "image/webp.h"

#include <webp/demux.h>

#include "image/lazy_library.h"
#include "image/metadata.h"
#include "image/orientation.h"

#define WEBP_FUNCTIONS(X)                                                                                              \
    X(WebPAnimDecoderNewInternal)                                                                                      \
    X(WebPAnimDecoderGetInfo)                                                                                          \
    X(WebPAnimDecoderGetNext)                                                                                          \
    X(WebPAnimDecoderGetDemuxer)                                                                                       \
    X(WebPAnimDecoderDelete)                                                                                           \
    X(WebPDemuxGetChunk)                                                                                               \
    X(WebPDemuxReleaseChunkIterator)

struct webp_library {
    WEBP_FUNCTIONS(LAZY_FUNCTION_MEMBER)
};

bool rf_webp_has_signature(const struct byte_buffer *file) {
    return file->count > 12 && memcmp(file->items, "RIFF", 4) == 0 && memcmp(file->items + 8, "WEBP", 4) == 0;
}

static void read_metadata(const struct webp_library *webp, const WebPDemuxer *demuxer, struct image *image) {
    WebPChunkIterator iterator;
    if (webp->WebPDemuxGetChunk(demuxer, "ICCP", 1, &iterator))
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "ICC", iterator.chunk.bytes, iterator.chunk.size);
    webp->WebPDemuxReleaseChunkIterator(&iterator);
    if (webp->WebPDemuxGetChunk(demuxer, "EXIF", 1, &iterator))
        rf_image_read_exif_orientation(image, iterator.chunk.bytes, iterator.chunk.size);
    webp->WebPDemuxReleaseChunkIterator(&iterator);
}

static bool read_frames(const struct webp_library *webp, WebPAnimDecoder *decoder, uint32_t max_frame_count,
                        struct image *image, struct rf_error *error) {
    WebPAnimInfo info = {};
    webp->WebPAnimDecoderGetInfo(decoder, &info);
    int frame_count = (int)MIN(info.frame_count, max_frame_count), height = (int)info.canvas_height;
    if (!rf_image_check_stack_size(info.canvas_width, height, frame_count, error))
        return false;
    rf_image_init(image, (int)info.canvas_width, height * frame_count, 4);
    for (int i = 0; i < frame_count; i++) {
        uint8_t *canvas = nullptr;
        int end_milliseconds = 0;
        if (!webp->WebPAnimDecoderGetNext(decoder, &canvas, &end_milliseconds))
            return FAIL(error, RF_ERROR_FILE_CORRUPT, "the WebP data of frame %d is corrupt", i);
        memcpy(rf_image_get_pixel(image, 0, i * height), canvas, (size_t)height * rf_image_get_samples_per_row(image));
        if (frame_count > 1)
            rf_image_add_frame_layer(image, i, end_milliseconds);
    }
    if (frame_count > 1)
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "loop count", "%u", info.loop_count);
    read_metadata(webp, webp->WebPAnimDecoderGetDemuxer(decoder), image);
    return true;
}

static bool decode_file(const struct byte_buffer *file, uint32_t max_frame_count, struct image *image,
                        struct rf_error *error) {
    static const char *const names[] = {WEBP_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    struct webp_library webp;
    *image = (struct image){};
    if (!rf_lazy_library_load("libwebpdemux.so.2", "libwebpdemux2", names, &webp, error))
        return false;
    WebPAnimDecoder *decoder = webp.WebPAnimDecoderNewInternal(&(WebPData){.bytes = file->items, .size = file->count},
                                                               nullptr, WEBP_DEMUX_ABI_VERSION);
    if (!decoder)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "the WebP container is truncated or corrupt");
    bool ok = read_frames(&webp, decoder, max_frame_count, image, error);
    webp.WebPAnimDecoderDelete(decoder);
    if (!ok)
        rf_image_finish(image);
    return ok;
}

bool rf_webp_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, 1, image, error);
}

bool rf_webp_decode_frames(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, INT32_MAX, image, error);
}
