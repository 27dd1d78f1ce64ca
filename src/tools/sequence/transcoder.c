#include "sequence/transcoder.h"

#include <string.h>

#include "image/png_decoder.h"
#include "sequence/frame_writer.h"

// Fills desc->frame_count and desc->is_color, and desc->frame_rate if it is 0.
static bool read_video_timing(const char *directory, struct frame_writer_desc *desc, struct rf_error *error) {
    json_auto_t *manifest = nullptr;
    if (!rf_manifest_read(directory, &manifest, error))
        return false;
    if (strcmp(rf_manifest_get_extension(manifest), "exr") == 0)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "--encode %s: its frames are EXR; expected PNG frames; render again without --format exr",
                    directory);
    const char *passes = rf_json_get_string_member(json_object_get(manifest, "flags"), "pass");
    if (strchr(passes, ','))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "--encode %s: it holds the passes %s; name the subdirectory of one", directory, passes);
    desc->is_color = !*passes || strcmp(passes, "color") == 0;
    desc->frame_count = rf_manifest_get_frame_count(manifest);
    if (desc->frame_rate.numerator == 0)
        desc->frame_rate = (struct frame_rate){
            .numerator = json_number_value(json_object_get(json_object_get(manifest, "flags"), "fps")),
            .denominator = 1};
    if (!desc->frame_count || desc->frame_rate.numerator <= 0)
        return FAIL(error, RF_ERROR_FILE_NOT_FOUND,
                    "--encode %s: there is no manifest.json; name a directory that render-frames wrote", directory);
    return true;
}

static bool check_frames_exist(const char *directory, size_t frame_count, struct rf_error *error) {
    for (size_t frame_index = 0; frame_index < frame_count; frame_index++) {
        char *path = rf_frame_directory_format_path(directory, frame_index, frame_count, "png");
        bool exists = rf_path_exists(path);
        if (!exists)
            rf_error_set(error, RF_ERROR_FILE_NOT_FOUND,
                         "%s is missing: finish the job first, with its other shards or with --resume", path);
        free(path);
        if (!exists)
            return false;
    }
    return true;
}

// The first frame sets desc->size and desc->has_alpha, and initializes the writer.
static bool encode_frame_file(struct frame_writer *writer, struct frame_writer_desc *desc, size_t frame_index,
                              const char *path, struct rf_error *error) {
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    if (!rf_png_decode_file(path, &image, error))
        return false;
    if (frame_index == 0) {
        desc->size = (struct frame_size){.width = image.width, .height = image.height};
        desc->has_alpha = image.channel_count == 4;
        if (!rf_frame_writer_init(writer, *desc, nullptr, error))
            return false;
    }
    if (image.width != desc->size.width || image.height != desc->size.height)
        return FAIL(error, RF_ERROR_SIZE_MISMATCH, "%s is %dx%d, but the frames before it are %dx%d; render it again",
                    path, image.width, image.height, desc->size.width, desc->size.height);
    rf_image_convert_sample_type(&image, RF_SAMPLE_U8);
    rf_image_set_channel_count(&image, desc->has_alpha ? 4 : 3);
    struct byte_buffer data = {};
    bool ok = rf_frame_writer_encode_frame(writer, &image, &data, error);
    if (ok)
        ok = rf_frame_writer_write_frame(writer, frame_index, 0, "", data.items, data.count, error);
    LIST_FREE(data);
    return ok;
}

bool rf_transcoder_encode_directory(const char *directory, const struct job_options *options,
                                    struct frame_rate frame_rate, struct rf_error *error) {
    bool is_webp = rf_path_has_extension(options->output_path, "webp");
    if (!is_webp && !rf_video_has_supported_extension(options->output_path))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "--encode needs --out with the extension .mp4, .webm, .mov, .gif or .webp, not %s",
                    options->output_path);
    struct frame_writer_desc desc = {
        .options = options, .output_kind = is_webp ? OUTPUT_WEBP : OUTPUT_VIDEO, .frame_rate = frame_rate};
    if (!read_video_timing(directory, &desc, error) || !check_frames_exist(directory, desc.frame_count, error))
        return false;
    [[gnu::cleanup(rf_frame_writer_finish)]] struct frame_writer writer = {};
    for (size_t frame_index = 0; frame_index < desc.frame_count; frame_index++) {
        char *path = rf_frame_directory_format_path(directory, frame_index, desc.frame_count, "png");
        bool ok = encode_frame_file(&writer, &desc, frame_index, path, error);
        options->on_progress(frame_index + 1, desc.frame_count);
        free(path);
        if (!ok)
            return false;
    }
    return rf_frame_writer_commit(&writer, error);
}
