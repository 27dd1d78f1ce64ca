#include "sequence/output.h"

#include <string.h>
#include <unistd.h>

#include "image/image_file.h"
#include "sequence/frame_directory.h"
#include "sequence/video_encoder.h"

static constexpr double DEFAULT_GIF_FRAME_RATE = 25;

static bool is_grid(const struct job_options *options) {
    return options->sheet_frame_count || options->atlas_column_count;
}

bool rf_output_set_default_path(struct job_options *options, struct rf_error *error) {
    if (options->output_path)
        return true;
    options->output_path = options->sheet_frame_count    ? "sheet.png"
                           : options->atlas_column_count ? "atlas.png"
                                                         : "frames";
    if (is_grid(options) && rf_path_exists(options->output_path) &&
        !rf_image_file_has_software_tag(options->output_path, FRAME_SIGNATURE))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "--%s would overwrite %s, which render-frames did not write; name a file with --out",
                    options->sheet_frame_count ? "sheet" : "atlas", options->output_path);
    return true;
}

static enum output_kind detect_output_kind(const char *path) {
    if (strcmp(path, "-") == 0)
        return OUTPUT_STREAM;
    if (rf_video_has_supported_extension(path))
        return OUTPUT_VIDEO;
    if (rf_path_has_extension(path, "jpg") || rf_path_has_extension(path, "jpeg"))
        return OUTPUT_JPEG;
    if (rf_path_has_extension(path, "png"))
        return OUTPUT_PNG;
    if (rf_path_has_extension(path, "webp"))
        return OUTPUT_WEBP;
    return rf_path_has_extension(path, "exr") ? OUTPUT_EXR : OUTPUT_DIRECTORY;
}

static bool check_output_flags(const struct job_options *options, const struct shot_options *shot,
                               enum output_kind kind, struct rf_error *error) {
    const char *path = options->output_path;
    if (kind == OUTPUT_DIRECTORY && rf_path_has_media_extension(path))
        return FAIL(
            error, RF_ERROR_UNSUPPORTED_FORMAT,
            "--out %s: .%s is not an output format; use a directory, .png, .jpg, .webp, .exr, .mp4, .webm, .mov or "
            ".gif, or pipe --out - to an encoder",
            path, rf_path_get_extension(path));
    if (options->sheet_frame_count && kind != OUTPUT_PNG && kind != OUTPUT_JPEG && kind != OUTPUT_WEBP)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--sheet needs a .png, .jpg or .webp as --out, not %s", path);
    if (options->sheet_frame_count && options->atlas_column_count)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--sheet and --atlas exclude each other; remove one");
    if (options->atlas_column_count && kind != OUTPUT_PNG && kind != OUTPUT_WEBP)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--atlas needs a .png or a .webp as --out, not %s", path);
    if (shot->linear_output && kind != OUTPUT_EXR && kind != OUTPUT_DIRECTORY)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--format exr needs a directory as --out, not %s", path);
    if (shot->is_still && shot->frame_count > 1)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--out %s is one still image, but --frames is %d: name a directory or a video", path,
                    shot->frame_count);
    if (kind != OUTPUT_DIRECTORY && (options->shard.count || options->resume))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--shard and --resume need a directory as --out, not %s; encode the video afterward with --encode",
                    path);
    if (kind == OUTPUT_STREAM && isatty(STDOUT_FILENO))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "--out - writes PPM frames, but standard output is a terminal: pipe it to a program");
    return true;
}

bool rf_output_select_kind(const struct job_options *options, struct shot_options *shot, enum output_kind *kind,
                           struct rf_error *error) {
    *kind = detect_output_kind(options->output_path);
    bool is_webp_still = *kind == OUTPUT_WEBP && shot->frame_count <= 1 && shot->duration_seconds == 0;
    shot->is_still =
        !is_grid(options) && (*kind == OUTPUT_PNG || *kind == OUTPUT_JPEG || *kind == OUTPUT_EXR || is_webp_still);
    if (options->atlas_column_count) // --background replaces it
        shot->background.kind = BACKGROUND_TRANSPARENT;
    shot->linear_output = *kind == OUTPUT_EXR || options->format == FRAME_FORMAT_EXR;
    if (rf_path_has_extension(options->output_path, "gif") && shot->frame_rate.numerator == 0)
        shot->frame_rate = (struct frame_rate){.numerator = DEFAULT_GIF_FRAME_RATE, .denominator = 1};
    return check_output_flags(options, shot, *kind, error);
}

char *rf_output_format_pass_path(const char *path, enum output_kind kind, enum aov pass) {
    if (kind == OUTPUT_DIRECTORY)
        return rf_path_join(path, rf_pass_names[pass]);
    const char *extension = rf_path_get_extension(path);
    return rf_string_format("%.*s%s.%s", (int)(extension - path), path, rf_pass_names[pass], extension);
}

static bool check_trace_path(const struct job_options *options, struct rf_error *error) {
    static constexpr char TRACE_PREFIX[] = "{\"frame\":";
    const char *path = options->trace_path, *name = rf_path_get_basename(path);
    if (strcmp(name, rf_path_get_basename(options->output_path)) == 0 || strcmp(name, "manifest.json") == 0 ||
        rf_path_is_directory(path) || rf_path_has_media_extension(path))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--trace %s: name a separate file, such as trace.jsonl", path);
    char prefix[sizeof TRACE_PREFIX] = "";
    if (rf_file_read_prefix(path, prefix, strlen(TRACE_PREFIX)) && strcmp(prefix, TRACE_PREFIX) != 0)
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "--trace %s would overwrite a file that is not a trace; choose another name", path);
    return true;
}

static bool is_frame_in_directory(const char *path, const char *directory) {
    char *parent = rf_path_get_directory(path);
    bool is_frame = rf_path_is_same_file(parent, directory) && rf_image_file_has_software_tag(path, FRAME_SIGNATURE);
    free(parent);
    return is_frame;
}

bool rf_output_check_paths(const struct job_options *options, enum output_kind kind, const struct scene *scene,
                           struct rf_error *error) {
    LIST_FOR_EACH (input, scene->inputs) {
        bool is_frame = kind == OUTPUT_DIRECTORY && is_frame_in_directory(input->path, options->output_path);
        bool is_trace = options->trace_path && rf_path_is_same_file(input->path, options->trace_path);
        if (is_frame || is_trace || rf_path_is_same_file(input->path, options->output_path))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "%s is an input of this job, and would be overwritten; choose another --out or --trace",
                        input->path);
    }
    return options->trace_path ? check_trace_path(options, error) : true;
}
