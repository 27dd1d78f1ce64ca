// Encodes a video file by piping raw frames to an ffmpeg child process. The process must ignore SIGPIPE.
// Frames are 8-bit sRGB with straight alpha, top row first, without padding.
#pragma once

#include <sys/types.h>

#include "base/file.h"
#include "shot/options.h"

struct video_request {
    const char *path; // the extension selects the format
    struct frame_size size;
    struct frame_rate frame_rate;
    size_t frame_count;
    bool has_alpha;
    int quality; // 1 to 100, or 0 for the default
};

struct video_encoder {
    struct atomic_file output_file;
    pid_t pid;
    int input_fd, log_fd;
};

bool rf_video_has_supported_extension(const char *path);
// Fails if the format cannot represent the requested alpha, frame rate or size.
[[nodiscard]] bool rf_video_check_request(const struct video_request *request, struct rf_error *error);
// Starts ffmpeg. Call rf_video_encoder_finish after a failure too.
[[nodiscard]] bool rf_video_encoder_init(struct video_encoder *encoder, const struct video_request *request,
                                         struct rf_error *error);
// `pixels` is one frame of RGB, or of RGBA if the request has alpha. `size` is in bytes.
[[nodiscard]] bool rf_video_encoder_write_frame(struct video_encoder *encoder, const void *pixels, size_t size,
                                                struct rf_error *error);
// Waits for ffmpeg, and renames the output to its final path.
[[nodiscard]] bool rf_video_encoder_commit(struct video_encoder *encoder, struct rf_error *error);
// Kills ffmpeg and discards the output, unless it was committed. Accepts a zeroed encoder.
void rf_video_encoder_finish(struct video_encoder *encoder);
