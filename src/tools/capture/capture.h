// Runs an unmodified OpenGL or Vulkan program on a private display, with a virtual clock and fixed entropy, and takes
// the frames that it presents. Frame indices start at 0. The process must have one thread.
#pragma once

#include "capture/input_event.h"
#include "image/image.h"
#include "process/process.h"

struct capture_request {
    // The overrides take precedence over the defaults of a capture, except for the display. `exit_status`, `on_poll`,
    // `context` and `watched_fd` are ignored.
    struct process_request process;
    double frame_timeout_seconds; // the real time allowed for each frame, or 0 for no limit
    double frames_per_second;     // of the virtual clock
    int seed;
    int screen_width, screen_height; // 0 for the display's default; a frame has the size of the program's window
    const size_t *frame_indices;     // strictly ascending
    size_t frame_count;              // at least 1
    struct input_event_list input;   // borrowed
    // Receives each requested frame as a borrowed 8-bit RGB image, and a description of the program's driver.
    bool (*on_frame)(void *context, size_t frame_index, const struct image *image, const char *driver,
                     struct rf_error *error);
    void *context;
};

enum capture_status : int {
    CAPTURE_COMPLETE,
    CAPTURE_UNSUPPORTED, // the program cannot load the library, or its frames cannot be read
    CAPTURE_TIMED_OUT,
    CAPTURE_ENDED_EARLY, // the program did not start, or ended before the last frame
};

struct capture_result {
    enum capture_status status;
    char *failure;   // nullptr if the capture is complete, and otherwise a phrase such as "exited with status 1 ..."
    int exit_status; // -1 unless the program exited early
    struct byte_buffer output; // as from rf_process_run
};

// Ends the program after the last requested frame. A failure of the program is a result. Returns false if the display
// or `on_frame` fails, or an input event cannot be sent. Call rf_capture_result_finish after a failure too.
[[nodiscard]] bool rf_capture_run(const struct capture_request *request, struct capture_result *result,
                                  struct rf_error *error);
void rf_capture_result_finish(struct capture_result *result);
