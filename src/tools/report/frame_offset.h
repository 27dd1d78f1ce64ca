// Detects a time offset between two frame sequences, even if lossy encoding has added noise to them.
#pragma once

#include "compare/diagnosis.h"

// Has the arguments and the result of rf_diagnosis_detect_frame_offset, which it tries first.
int rf_frame_offset_detect(const struct fingerprint *fingerprints, size_t frame_count);
