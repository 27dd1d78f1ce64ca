// The files that an image source provides.
#pragma once

#include "suite/image_source.h"

// Owns its strings and lists. Names are relative to `directory`, in natural order.
struct source_output {
    char *directory;
    struct string_list image_names;   // including videos
    struct string_list skipped_names; // the files that are not compared
    char *failure_reason;             // nullptr unless the command failed or there is no image
    bool is_skipped;                  // the command exited with status 77; `failure_reason` has its last line
    char *command_output;             // the tail of stdout and stderr; nullptr if it is empty
    char *driver;                     // of a captured program; otherwise nullptr
    // For properties: the images, with each video replaced by its frames. Filled by rf_source_cache_list_frames.
    struct string_list frame_names, frame_paths;
};

// Lists every file in output->directory, at any depth.
[[nodiscard]] bool rf_source_output_list_directory(struct source_output *output, struct rf_error *error);
// Fills a zeroed `output` from files, directories and globs. output->directory is their common directory. A path
// without an image sets failure_reason.
[[nodiscard]] bool rf_source_output_find_files(struct source_output *output, const struct string_list *paths,
                                               struct rf_error *error);
void rf_source_output_finish(struct source_output *output);
