// The settings that the tool passes in CAPTURE_VARIABLE.
#pragma once

#include <stdint.h>

struct capture_settings {
    int64_t seed, frame_nanoseconds;
    char socket_name[64];
};

// May be called before the library's constructors have run.
const struct capture_settings *rf_capture_get_settings(void);
