// Loads a shot from command-line flags, and renders its frames in this process.
#pragma once

#include "options/shot_arguments.h"
#include "support.h"

// Must not be moved after shot_fixture_load.
struct shot_fixture {
    struct string_list argv;
    struct shot_arguments arguments;
    struct shot shot;
    struct rf_error error;
};

// `flags` are separated by spaces. The default size is 64x36. A failure fills fixture->error.
[[nodiscard]] bool shot_fixture_load(struct shot_fixture *fixture, const char *flags);
void shot_fixture_finish(struct shot_fixture *fixture);
// Returns the camera of a frame.
struct camera shot_fixture_get_camera(struct shot_fixture *fixture, size_t frame_index);
// Returns a frame, which the caller finishes.
struct image shot_fixture_render(struct shot_fixture *fixture, size_t frame_index);
// Returns the first frame of the shot that `flags` describe. `is_linear` selects float samples.
struct image render_first_frame(const char *flags, bool is_linear);
// Writes the first frame as a PNG file. Faster than render-frames, which loads the driver on each run.
void render_still(const char *path, const char *flags_format, ...) PRINTF_LIKE(2);
