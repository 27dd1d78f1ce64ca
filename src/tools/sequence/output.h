// The output of a job: its flags, the kind of file that --out names, and the checks that protect existing files.
#pragma once

#include "options/shot_arguments.h"

enum output_kind : int {
    OUTPUT_DIRECTORY,
    OUTPUT_PNG,
    OUTPUT_JPEG,
    OUTPUT_EXR,
    OUTPUT_WEBP,
    OUTPUT_VIDEO,
    OUTPUT_STREAM
};

enum frame_format : int { FRAME_FORMAT_PNG, FRAME_FORMAT_EXR };

// Strings are borrowed.
struct job_options {
    const char *output_path, *trace_path;
    enum frame_format format; // of the frames in a directory
    int quality;              // 1 to 100, or 0 for the default
    int sheet_frame_count;    // frames on a contact sheet, or 0 for no sheet
    int atlas_column_count;   // of a sprite sheet, or 0 for none
    int worker_count;         // 0 for as many as the cores and memory allow
    struct shard shard;
    bool resume;
    int device_index;
    struct job_worker *worker; // renders the frames in this process, instead of in new ones; or nullptr
    // Called after the first frame has succeeded, so that an error is never printed among warnings.
    void (*on_warnings)(const struct string_list *warnings);
    void (*on_progress)(size_t completed_count, size_t total_count);
};

// Sets options->output_path if it is nullptr. Fails if that default would overwrite an unrelated file.
[[nodiscard]] bool rf_output_set_default_path(struct job_options *options, struct rf_error *error);
// Derives `*kind` from the output path, rejects flags that conflict with it, and sets its defaults in `shot`.
[[nodiscard]] bool rf_output_select_kind(const struct job_options *options, struct shot_options *shot,
                                         enum output_kind *kind, struct rf_error *error);
// Returns the output path of one of several passes, which the caller frees: PATH/depth, or NAME.depth.EXTENSION.
[[nodiscard]] char *rf_output_format_pass_path(const char *path, enum output_kind kind, enum aov pass);
// Fails if the output or the trace would overwrite an input of `scene`, or the trace an unrelated file.
[[nodiscard]] bool rf_output_check_paths(const struct job_options *options, enum output_kind kind,
                                         const struct scene *scene, struct rf_error *error);
