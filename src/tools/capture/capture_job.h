// render-frames --capture: writes a program's frames to any output of a job.
#pragma once

#include "capture/input_event.h"
#include "sequence/output.h"

// Everything is borrowed.
struct capture_job_desc {
    char *const *argv; // of the program
    struct input_event_list input;
    const struct shot_options *shot; // supplies the times, the frame rate, the seed, the size and the timeout
    bool has_size;                   // shot->size is the size of the screen, and the required size of the frames
    const struct job_options *options;
    enum output_kind output_kind;
};

// The process must ignore SIGPIPE.
[[nodiscard]] bool rf_capture_job_run(const struct capture_job_desc *desc, struct rf_error *error);
