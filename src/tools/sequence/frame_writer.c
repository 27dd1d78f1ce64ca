#include "sequence/frame_writer.h"

#include <errno.h>
#include <unistd.h>

#include "image/encoder.h"
#include "image/exr.h"
#include "image/png_chunk.h"
#include "sequence/atlas.h"
#include "sequence/contact_sheet.h"

static constexpr int DEFAULT_JPEG_QUALITY = 92;

static void select_frame_range(struct frame_writer *writer) {
    struct shard shard = writer->desc.options->shard;
    size_t frame_count = writer->desc.frame_count, sheet_frame_count = (size_t)writer->desc.options->sheet_frame_count;
    writer->output_count = sheet_frame_count ? MIN(sheet_frame_count, frame_count) : frame_count;
    if (shard.count) {
        writer->first_frame_index = frame_count * (size_t)(shard.index - 1) / (size_t)shard.count;
        writer->output_count = frame_count * (size_t)shard.index / (size_t)shard.count - writer->first_frame_index;
    }
}

// A contact sheet ends on the last frame, unless the frames loop, where that frame nearly repeats the first.
size_t rf_frame_writer_get_frame_index(const struct frame_writer *writer, size_t output_index) {
    if (!writer->desc.options->sheet_frame_count)
        return writer->first_frame_index + output_index;
    size_t endpoint_count = !writer->desc.is_looping && writer->output_count > 1 ? 1 : 0;
    return output_index * (writer->desc.frame_count - endpoint_count) / (writer->output_count - endpoint_count);
}

static struct video_request make_video_request(const struct frame_writer_desc *desc) {
    return (struct video_request){.path = desc->options->output_path,
                                  .size = desc->size,
                                  .frame_rate = desc->frame_rate,
                                  .frame_count = desc->frame_count,
                                  .has_alpha = desc->has_alpha,
                                  .quality = desc->options->quality};
}

static struct atlas_layout make_atlas_layout(const struct frame_writer_desc *desc) {
    return (struct atlas_layout){
        .cell_size = desc->size, .frame_count = desc->frame_count, .column_count = desc->options->atlas_column_count};
}

static bool is_animation(const struct frame_writer_desc *desc) {
    return desc->output_kind == OUTPUT_WEBP && desc->frame_count > 1 && !desc->options->sheet_frame_count &&
           !desc->options->atlas_column_count;
}

bool rf_frame_writer_set_size(struct frame_writer *writer, struct frame_size size, struct rf_error *error) {
    writer->desc.size = size;
    if (writer->desc.options->sheet_frame_count)
        return rf_contact_sheet_check_size((int)writer->output_count, size, error);
    if (writer->desc.options->atlas_column_count) {
        if (!rf_atlas_check_layout(make_atlas_layout(&writer->desc), writer->desc.options->output_path, error))
            return false;
        size = rf_atlas_get_size(make_atlas_layout(&writer->desc));
    }
    if (is_animation(&writer->desc) && !rf_webp_check_frame_rate(writer->desc.frame_rate, error))
        return false;
    if (writer->desc.output_kind == OUTPUT_WEBP)
        return rf_webp_check_size(size, error);
    struct video_request request = make_video_request(&writer->desc);
    return writer->desc.output_kind == OUTPUT_VIDEO ? rf_video_check_request(&request, error) : true;
}

bool rf_frame_writer_init(struct frame_writer *writer, struct frame_writer_desc desc, json_t *job,
                          struct rf_error *error) {
    *writer = (struct frame_writer){.desc = desc};
    select_frame_range(writer);
    if (desc.has_alpha && (desc.output_kind == OUTPUT_JPEG || desc.output_kind == OUTPUT_STREAM))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "%s cannot hold a transparent background: use PNG, WebP, .webm or .mov",
                    desc.output_kind == OUTPUT_JPEG ? "JPEG" : "PPM");
    if (desc.output_kind != OUTPUT_DIRECTORY)
        return rf_frame_writer_set_size(writer, desc.size, error);
    bool is_sharded = desc.options->shard.count > 0;
    return rf_frame_directory_init(&writer->directory, desc.options->output_path, json_incref(job), desc.frame_count,
                                   is_sharded || desc.options->resume, is_sharded, error);
}

void rf_frame_writer_finish(struct frame_writer *writer) {
    rf_video_encoder_finish(&writer->video);
    rf_webp_animation_finish(&writer->animation);
    rf_image_finish(&writer->sheet);
    rf_frame_directory_finish(&writer->directory);
}

// Appends `image` in the output's file format. May convert its sample type.
static bool encode_image_file(const struct frame_writer_desc *desc, struct image *image, struct byte_buffer *file,
                              struct rf_error *error) {
    if (desc->output_kind == OUTPUT_WEBP) {
        int default_quality = desc->is_color ? DEFAULT_WEBP_QUALITY : LOSSLESS_WEBP_QUALITY;
        rf_image_convert_sample_type(image, RF_SAMPLE_U8);
        return rf_webp_encode_image(image, desc->options->quality ? desc->options->quality : default_quality, file,
                                    error);
    }
    if (desc->is_linear) {
        rf_image_convert_sample_type(image, RF_SAMPLE_F32);
        rf_exr_encode(image, desc->is_color, EXR_SOFTWARE_ATTRIBUTE, FRAME_SIGNATURE, file);
    } else if (desc->output_kind == OUTPUT_STREAM) {
        rf_image_convert_sample_type(image, RF_SAMPLE_U8);
        rf_ppm_encode(image, file);
    } else if (desc->output_kind == OUTPUT_JPEG) {
        rf_image_convert_sample_type(image, RF_SAMPLE_U8);
        rf_jpeg_encode(image, desc->options->quality ? desc->options->quality : DEFAULT_JPEG_QUALITY, file);
    } else {
        size_t offset = file->count;
        rf_png_encode(image, file);
        rf_png_insert_software_tag(file, offset, FRAME_SIGNATURE);
    }
    return true;
}

// A video and a contact sheet take raw 8-bit pixels, and an atlas raw pixels of any integer type.
bool rf_frame_writer_encode_frame(const struct frame_writer *writer, struct image *image, struct byte_buffer *data,
                                  struct rf_error *error) {
    const struct job_options *options = writer->desc.options;
    if (writer->desc.output_kind == OUTPUT_VIDEO || options->sheet_frame_count)
        rf_image_convert_sample_type(image, RF_SAMPLE_U8);
    else if (!options->atlas_column_count)
        return encode_image_file(&writer->desc, image, data, error);
    rf_byte_buffer_append(data, image->pixels, rf_image_get_pixel_count(image) * rf_image_get_bytes_per_pixel(image));
    return true;
}

// Returns an image that borrows the raw pixels of a frame.
static struct image wrap_raw_frame(const struct frame_writer_desc *desc, const uint8_t *pixels, size_t size) {
    struct image frame = {.width = desc->size.width,
                          .height = desc->size.height,
                          .channel_count = desc->has_alpha ? 4 : 3,
                          .pixels = (uint8_t *)pixels};
    frame.type = size > rf_image_get_sample_count(&frame) ? RF_SAMPLE_U16 : RF_SAMPLE_U8;
    return frame;
}

// Adds a frame to a contact sheet or an atlas, and writes that after its last cell.
static bool add_to_sheet(struct frame_writer *writer, size_t output_index, double time, struct image frame,
                         struct rf_error *error) {
    const struct frame_writer_desc *desc = &writer->desc;
    if (desc->options->atlas_column_count)
        rf_atlas_add_frame(&writer->sheet, make_atlas_layout(desc), output_index, &frame);
    else
        rf_contact_sheet_add_frame(&writer->sheet, (int)writer->output_count, (int)output_index, &frame, time);
    if (output_index + 1 < writer->output_count)
        return true;
    struct byte_buffer file = {};
    bool ok = encode_image_file(desc, &writer->sheet, &file, error);
    if (ok)
        ok = rf_file_write(desc->options->output_path, file.items, file.count, error);
    LIST_FREE(file);
    return ok;
}

bool rf_frame_writer_write_frame(struct frame_writer *writer, size_t output_index, double time, const char *driver,
                                 const uint8_t *data, size_t size, struct rf_error *error) {
    const struct job_options *options = writer->desc.options;
    struct video_request request = make_video_request(&writer->desc);
    switch (writer->desc.output_kind) {
    case OUTPUT_DIRECTORY:
        return rf_frame_directory_write_frame(&writer->directory, rf_frame_writer_get_frame_index(writer, output_index),
                                              driver, data, size, error);
    case OUTPUT_VIDEO:
        if (output_index == 0 && !rf_video_encoder_init(&writer->video, &request, error))
            return false;
        return rf_video_encoder_write_frame(&writer->video, data, size, error);
    case OUTPUT_STREAM:
        if (!rf_file_write_all(STDOUT_FILENO, data, size))
            return FAIL(error, RF_ERROR_FILE_WRITE, "cannot write to standard output: %s", strerror(errno));
        return true;
    default:
        if (options->sheet_frame_count || options->atlas_column_count)
            return add_to_sheet(writer, output_index, time, wrap_raw_frame(&writer->desc, data, size), error);
        if (is_animation(&writer->desc))
            return rf_webp_animation_add_frame(&writer->animation, data, size, writer->desc.frame_rate, error);
        return rf_file_write(options->output_path, data, size, error);
    }
}

bool rf_frame_writer_commit(struct frame_writer *writer, struct rf_error *error) {
    const struct frame_writer_desc *desc = &writer->desc;
    if (desc->options->atlas_column_count)
        return rf_atlas_write_index(make_atlas_layout(desc), desc->frame_rate, desc->options->output_path, error);
    if (is_animation(desc))
        return rf_webp_animation_write(&writer->animation, desc->options->output_path, error);
    return desc->output_kind == OUTPUT_VIDEO ? rf_video_encoder_commit(&writer->video, error) : true;
}
