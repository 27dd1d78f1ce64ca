// --encode: encodes a complete directory of PNG frames as a video.
#pragma once

#include "sequence/job.h"

// Uses the output path, quality and progress callback of `options`. A `frame_rate` of 0 selects the manifest's.
[[nodiscard]] bool rf_transcoder_encode_directory(const char *directory, const struct job_options *options,
                                                  struct frame_rate frame_rate, struct rf_error *error);
