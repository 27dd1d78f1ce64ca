// The description of images from another renderer: existing files, or the output of a command.
#pragma once

#include "base/hash.h"
#include "base/string_utils.h"

// A case's `capture` field. It has no frames if the command writes its own images.
struct source_capture {
    LIST(size_t) frame_indices; // strictly ascending
    struct string_list input;   // FRAME:KIND=VALUE
    double frames_per_second;
    int seed;
};

// Has either path patterns or a command, and owns its lists.
struct image_source {
    struct string_list paths;       // files, directories or globs
    struct string_list command;     // argv, in which {out} and {folder} are still to be expanded, as in `environment`
    struct string_list environment; // NAME=VALUE sets a variable, and NAME unsets it
    double timeout_seconds;         // 0 for the default
    bool uses_display;
    struct source_capture capture;
};

// Returns a digest that is equal only for equal sources.
struct digest rf_image_source_compute_digest(const struct image_source *source);
void rf_image_source_finish(struct image_source *source);
