// Parses the log of an ffmpeg process that runs with `-loglevel repeat+level+info` and the showinfo filter. The log has
// the file's streams, each frame's layout and timestamp, and the errors. A separate ffprobe process would cost as much
// CPU time as decoding 50 frames of 1280x720.
#pragma once

#include "base/string_utils.h"
#include "video/video_frame.h"

// Starts zeroed.
struct decoder_log {
    struct string_list streams; // each input stream's type, such as "Video" or "Audio"
    const char *alpha_decoder;  // the decoder for the file's alpha plane, if the default decoder would drop it
    double frame_rate;          // in frames per second; 0 if the file states none
    // The frame that was logged last. It has no data, its time is the file's own, and its format may be nullptr.
    struct video_frame frame;
    char error_message[256]; // the first error, or ""
    // Parser state:
    double time_base_seconds;
    const char *vpx_decoder;
    bool is_past_input;
};

// `line` has no newline. Returns true if it completes `log->frame`.
bool rf_decoder_log_parse_line(struct decoder_log *log, const char *line);
void rf_decoder_log_finish(struct decoder_log *log);
