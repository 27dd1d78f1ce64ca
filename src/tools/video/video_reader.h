// Reads the first video stream of a file frame by frame, in constant memory, through video/libav_decoder.h or else from
// an ffmpeg child process. No frame is dropped, repeated or scaled. ffmpeg receives a file descriptor and never the
// path, and may open no other file.
#pragma once

#include "base/string_utils.h"
#include "video/video_frame.h"

bool rf_video_has_extension(const char *path);

// Starts decoding with `thread_count` threads, without waiting for a frame. Returns nullptr on failure.
[[nodiscard]] struct video_reader *rf_video_reader_create(const char *path, int thread_count, struct rf_error *error);
// Sets `frame` to the next frame, which is valid until the next call, or to nullptr after the last one. Fails with
// RF_ERROR_FILE_CORRUPT if ffmpeg reports any error or there is no frame, with RF_ERROR_UNSUPPORTED_FEATURE if the
// frame size or pixel format changes, and with RF_ERROR_SUBPROCESS if ffmpeg is missing or is killed.
[[nodiscard]] bool rf_video_reader_read_frame(struct video_reader *reader, const struct video_frame **frame,
                                              struct rf_error *error);
// The getters need a frame to have been read. The rate is in frames per second, or 0 if the file states none.
double rf_video_reader_get_frame_rate(const struct video_reader *reader);
// Returns the type of each of the file's streams: "Video", "Audio", "Subtitle", "Data" or "Attachment".
const struct string_list *rf_video_reader_get_streams(const struct video_reader *reader);
// Kills ffmpeg if it is still running. `reader` may be nullptr.
void rf_video_reader_destroy(struct video_reader *reader);
