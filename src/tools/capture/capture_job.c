#include "capture/capture_job.h"

#include "base/cleanup.h"
#include "capture/capture.h"
#include "sequence/frame_writer.h"

static constexpr double DEFAULT_DURATION_SECONDS = 5;
static constexpr double DEFAULT_FRAME_TIMEOUT_SECONDS = 60;

struct capture_job {
    const struct capture_job_desc *desc;
    double frames_per_second;
    size_t start_frame_index; // the program's index of output frame 0
    struct frame_writer writer;
    size_t output_index;
    LIST(size_t) frame_indices;
};

static void finish_job(struct capture_job *job) {
    rf_frame_writer_finish(&job->writer);
    LIST_FREE(job->frame_indices);
}

static bool select_frames(struct capture_job *job, size_t *frame_count, struct rf_error *error) {
    const struct shot_options *shot = job->desc->shot;
    if (rf_shot_options_get_start(shot) < 0)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "--start is %g; a capture needs 0 or more",
                    rf_shot_options_get_start(shot));
    if (shot->frame_count && shot->duration_seconds > 0)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--frames and --duration both set the length; give one");
    double duration = shot->duration_seconds > 0 ? shot->duration_seconds : DEFAULT_DURATION_SECONDS;
    double count = shot->frame_count ? shot->frame_count : ceil(duration * job->frames_per_second * (1 - 1e-12));
    count = shot->is_still ? 1 : count;
    double start_index = round(rf_shot_options_get_start(shot) * job->frames_per_second);
    if (!(start_index + count <= MAX_FRAME_COUNT))
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "the capture runs for %.0f frames; the limit is %d; lower --start, --duration or --fps",
                    start_index + count, MAX_FRAME_COUNT);
    job->start_frame_index = (size_t)start_index;
    *frame_count = (size_t)count;
    return true;
}

static json_t *serialize_job(const struct capture_job *job, size_t frame_count) {
    const struct capture_job_desc *desc = job->desc;
    json_t *command = json_array();
    for (char *const *argument = desc->argv; *argument; argument++)
        json_array_append_new(command, rf_json_create_string(*argument));
    return json_pack("{s:{s:o, s:f, s:f, s:I, s:i, s:s}}", "flags", "capture", command, "start",
                     rf_shot_options_get_start(desc->shot), "fps", job->frames_per_second, "frames",
                     (json_int_t)frame_count, "seed", desc->shot->seed, "format",
                     desc->shot->linear_output ? "exr" : "png");
}

static bool check_output_path(const struct capture_job_desc *desc, struct rf_error *error) {
    const char *output_path = desc->options->output_path;
    for (char *const *argument = desc->argv; desc->output_kind != OUTPUT_DIRECTORY && *argument; argument++)
        if (rf_path_is_same_file(*argument, output_path))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "%s is an argument of the program, and would be overwritten; choose another --out", *argument);
    return true;
}

static bool prepare_output(struct capture_job *job, struct rf_error *error) {
    const struct capture_job_desc *desc = job->desc;
    struct frame_writer_desc writer_desc = {
        .options = desc->options,
        .output_kind = desc->output_kind,
        .size = {.width = 2, .height = 2}, // until the first frame arrives
        .frame_rate = desc->shot->frame_rate.numerator > 0
                          ? desc->shot->frame_rate
                          : (struct frame_rate){.numerator = DEFAULT_FRAME_RATE, .denominator = 1},
        .is_linear = desc->shot->linear_output,
        .is_color = true};
    job->frames_per_second = writer_desc.frame_rate.numerator / writer_desc.frame_rate.denominator;
    if (!select_frames(job, &writer_desc.frame_count, error) || !check_output_path(desc, error))
        return false;
    json_auto_t *description = serialize_job(job, writer_desc.frame_count);
    if (!rf_frame_writer_init(&job->writer, writer_desc, description, error))
        return false;
    for (size_t i = 0; i < job->writer.output_count; i++)
        LIST_PUSH(job->frame_indices, job->start_frame_index + rf_frame_writer_get_frame_index(&job->writer, i));
    return true;
}

static bool check_frame_size(struct capture_job *job, size_t frame_index, const struct image *image,
                             struct rf_error *error) {
    const struct capture_job_desc *desc = job->desc;
    struct frame_size size = {.width = image->width, .height = image->height}, first_size = job->writer.desc.size;
    if (desc->has_size && (size.width != desc->shot->size.width || size.height != desc->shot->size.height))
        return FAIL(error, RF_ERROR_SIZE_MISMATCH,
                    "frame %zu is %dx%d, but --size is %dx%d; --size sets only the screen, so set the window's size "
                    "with the program's own arguments",
                    frame_index, size.width, size.height, desc->shot->size.width, desc->shot->size.height);
    if (job->output_index == 0)
        return rf_frame_writer_set_size(&job->writer, size, error);
    if (desc->output_kind != OUTPUT_DIRECTORY && (size.width != first_size.width || size.height != first_size.height))
        return FAIL(error, RF_ERROR_SIZE_MISMATCH,
                    "frame %zu is %dx%d, but the frames before it are %dx%d; skip those with --start, or name a "
                    "directory as --out",
                    frame_index, size.width, size.height, first_size.width, first_size.height);
    return true;
}

static struct image decode_srgb(const struct image *image) {
    float linear_values[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        linear_values[level] = rf_srgb_to_linear((float)level / UINT8_MAX);
    struct image linear;
    rf_image_init_with_type(&linear, image->width, image->height, image->channel_count, RF_SAMPLE_F32);
    for (size_t i = 0, count = rf_image_get_sample_count(image); i < count; i++)
        linear.pixels_f32[i] = linear_values[image->pixels[i]];
    return linear;
}

static bool write_frame(void *context, size_t frame_index, const struct image *frame, const char *driver,
                        struct rf_error *error) {
    struct capture_job *job = context;
    if (!check_frame_size(job, frame_index, frame, error))
        return false;
    [[gnu::cleanup(rf_image_finish)]] struct image linear = {};
    AUTO_BUFFER struct byte_buffer data = {};
    if (job->writer.desc.is_linear)
        linear = decode_srgb(frame);
    struct image stored = *frame; // the writer converts only images of more than 8 bits
    if (!rf_frame_writer_encode_frame(&job->writer, linear.pixels ? &linear : &stored, &data, error))
        return false;
    if (!rf_frame_writer_write_frame(&job->writer, job->output_index++, (double)frame_index / job->frames_per_second,
                                     driver, data.items, data.count, error))
        return false;
    job->desc->options->on_progress(job->output_index, job->writer.output_count);
    return true;
}

static bool report_failure(const char *program, struct capture_result *result, struct rf_error *error) {
    static const enum rf_error_code codes[] = {[CAPTURE_UNSUPPORTED] = RF_ERROR_UNSUPPORTED_FEATURE,
                                               [CAPTURE_TIMED_OUT] = RF_ERROR_TIMEOUT,
                                               [CAPTURE_ENDED_EARLY] = RF_ERROR_EMPTY_INPUT};
    const char *output = result->output.count ? rf_string_trim((char *)result->output.items) : "";
    return FAIL(error, codes[result->status], "%s %s%s%s%s", program, result->failure,
                result->status == CAPTURE_TIMED_OUT ? "; if it is only slow, increase --time-limit" : "",
                *output ? "\nIts output ends with:\n" : "", output);
}

bool rf_capture_job_run(const struct capture_job_desc *desc, struct rf_error *error) {
    [[gnu::cleanup(finish_job)]] struct capture_job job = {.desc = desc};
    if (!prepare_output(&job, error))
        return false;
    const struct shot_options *shot = desc->shot;
    struct capture_request request = {
        .process = {.argv = desc->argv, .timeout_seconds = INFINITY},
        .frame_timeout_seconds = shot->timeout_seconds > 0 ? shot->timeout_seconds : DEFAULT_FRAME_TIMEOUT_SECONDS,
        .frames_per_second = job.frames_per_second,
        .seed = shot->seed,
        .screen_width = desc->has_size ? shot->size.width : 0,
        .screen_height = desc->has_size ? shot->size.height : 0,
        .frame_indices = job.frame_indices.items,
        .frame_count = job.frame_indices.count,
        .input = desc->input,
        .on_frame = write_frame,
        .context = &job};
    [[gnu::cleanup(rf_capture_result_finish)]] struct capture_result result = {};
    if (!rf_capture_run(&request, &result, error))
        return false;
    return result.failure ? report_failure(desc->argv[0], &result, error) : rf_frame_writer_commit(&job.writer, error);
}
