// Fast path: decodes an MP4, QuickTime, Matroska or WebM file in this process, with ffmpeg's libraries. Copying each
// frame out of an ffmpeg process costs 40% as much as decoding it. The libraries are loaded on first use, and are
// optional: whatever this module declines, including every damaged file, is left to that process.
#pragma once

#include "base/string_utils.h"
#include "video/video_frame.h"

enum libav_status : int { LIBAV_FRAME, LIBAV_END, LIBAV_DECLINED };

// Borrows the descriptor of a regular file, and appends the type of each of its streams to `stream_types`. Returns
// nullptr to decline: the libraries' major version is not the one of the build, or the video needs rotation, cropping
// or another decoder.
[[nodiscard]] struct libav_decoder *rf_libav_decoder_create(int file_fd, int thread_count,
                                                            struct string_list *stream_types);
// Fills `frame`, whose planes are borrowed until the next call, and whose time is the file's own.
[[nodiscard]] enum libav_status rf_libav_decoder_read_frame(struct libav_decoder *decoder, struct video_frame *frame);
// In frames per second; 0 if the file states none.
double rf_libav_decoder_get_frame_rate(const struct libav_decoder *decoder);
// Accepts nullptr.
void rf_libav_decoder_destroy(struct libav_decoder *decoder);
