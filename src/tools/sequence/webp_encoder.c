#include "sequence/webp_encoder.h"

#include <webp/encode.h>
#include <webp/mux.h>

#include "base/file.h"
#include "image/lazy_library.h"

// libwebpmux links libwebp, so it provides the functions of both.
#define WEBP_FUNCTIONS(X)                                                                                              \
    X(WebPConfigInitInternal)                                                                                          \
    X(WebPPictureInitInternal)                                                                                         \
    X(WebPPictureImportRGB)                                                                                            \
    X(WebPPictureImportRGBA)                                                                                           \
    X(WebPPictureFree)                                                                                                 \
    X(WebPMemoryWriterInit)                                                                                            \
    X(WebPMemoryWrite)                                                                                                 \
    X(WebPEncode)                                                                                                      \
    X(WebPFree)                                                                                                        \
    X(WebPNewInternal)                                                                                                 \
    X(WebPMuxPushFrame)                                                                                                \
    X(WebPMuxSetAnimationParams)                                                                                       \
    X(WebPMuxAssemble)                                                                                                 \
    X(WebPMuxDelete)

static constexpr float LOSSLESS_EFFORT = 25; // from 0, the fastest, to 100

struct webp_library {
    WEBP_FUNCTIONS(LAZY_FUNCTION_MEMBER)
};

static bool load_library(struct webp_library *webp, struct rf_error *error) {
    static const char *const names[] = {WEBP_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    return rf_lazy_library_load("libwebpmux.so.3", "libwebpmux3", names, webp, error);
}

bool rf_webp_check_size(struct frame_size size, struct rf_error *error) {
    if (MAX(size.width, size.height) > WEBP_MAX_DIMENSION)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED, "WebP cannot hold %dx%d; the limit is %d pixels per side; use PNG",
                    size.width, size.height, WEBP_MAX_DIMENSION);
    return load_library(&(struct webp_library){}, error);
}

bool rf_webp_check_frame_rate(struct frame_rate frame_rate, struct rf_error *error) {
    constexpr double max_rate = 90; // browsers show a frame of 10 ms or less for 100 ms
    double rate = frame_rate.numerator / frame_rate.denominator;
    if (rate > max_rate)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "browsers would play a WebP with --fps %g too slowly; use at most %g, or .mp4 or .webm", rate,
                    max_rate);
    return true;
}

bool rf_webp_encode_image(const struct image *image, int quality, struct byte_buffer *file, struct rf_error *error) {
    struct webp_library webp;
    WebPConfig config;
    WebPPicture input;
    WebPMemoryWriter output;
    bool is_lossless = quality == LOSSLESS_WEBP_QUALITY;
    if (!load_library(&webp, error))
        return false;
    if (!webp.WebPConfigInitInternal(&config, WEBP_PRESET_DEFAULT, is_lossless ? LOSSLESS_EFFORT : (float)quality,
                                     WEBP_ENCODER_ABI_VERSION) ||
        !webp.WebPPictureInitInternal(&input, WEBP_ENCODER_ABI_VERSION))
        return FAIL(error, RF_ERROR_SYSTEM, "the installed libwebp has another ABI than 0x%x; rebuild with it",
                    WEBP_ENCODER_ABI_VERSION);
    config.lossless = config.exact = is_lossless;
    webp.WebPMemoryWriterInit(&output);
    input.use_argb = is_lossless;
    input.width = image->width;
    input.height = image->height;
    input.writer = webp.WebPMemoryWrite;
    input.custom_ptr = &output;
    bool ok = (image->channel_count == 4 ? webp.WebPPictureImportRGBA : webp.WebPPictureImportRGB)(
        &input, image->pixels, (int)rf_image_get_samples_per_row(image));
    if (ok)
        ok = webp.WebPEncode(&config, &input);
    if (ok)
        rf_byte_buffer_append(file, output.mem, output.size);
    else
        rf_error_set(error, RF_ERROR_SYSTEM, "libwebp cannot encode %dx%d pixels (error %d); lower --size or use PNG",
                     image->width, image->height, (int)input.error_code);
    webp.WebPPictureFree(&input);
    webp.WebPFree(output.mem);
    return ok;
}

static bool check_mux_status(WebPMuxError status, struct rf_error *error) {
    if (status != WEBP_MUX_OK)
        return FAIL(error, RF_ERROR_SYSTEM,
                    "libwebpmux cannot assemble the animation (error %d); lower --size or --duration", (int)status);
    return true;
}

// Each frame ends at its rounded time, so that rounding to milliseconds does not accumulate.
bool rf_webp_animation_add_frame(struct webp_animation *animation, const uint8_t *file, size_t size,
                                 struct frame_rate frame_rate, struct rf_error *error) {
    struct webp_library webp;
    if (!load_library(&webp, error))
        return false;
    if (!animation->mux)
        animation->mux = webp.WebPNewInternal(WEBP_MUX_ABI_VERSION);
    double milliseconds = 1e3 * frame_rate.denominator / frame_rate.numerator, index = (double)animation->frame_count++;
    WebPMuxFrameInfo frame = {.bitstream = {.bytes = file, .size = size},
                              .duration = (int)(round((index + 1) * milliseconds) - round(index * milliseconds)),
                              .id = WEBP_CHUNK_ANMF,
                              .dispose_method = WEBP_MUX_DISPOSE_NONE,
                              .blend_method = WEBP_MUX_NO_BLEND};
    return check_mux_status(webp.WebPMuxPushFrame(animation->mux, &frame, true), error);
}

bool rf_webp_animation_write(const struct webp_animation *animation, const char *path, struct rf_error *error) {
    struct webp_library webp;
    WebPData file = {};
    if (!load_library(&webp, error) ||
        !check_mux_status(webp.WebPMuxSetAnimationParams(animation->mux, &(WebPMuxAnimParams){}), error) ||
        !check_mux_status(webp.WebPMuxAssemble(animation->mux, &file), error))
        return false;
    bool ok = rf_file_write(path, file.bytes, file.size, error);
    webp.WebPFree((void *)file.bytes);
    return ok;
}

void rf_webp_animation_finish(struct webp_animation *animation) {
    struct webp_library webp;
    if (animation->mux && load_library(&webp, &(struct rf_error){}))
        webp.WebPMuxDelete(animation->mux);
    *animation = (struct webp_animation){};
}
