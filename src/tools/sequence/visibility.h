// The object list of --describe: each object's world-space bounds in meters at the shot's first frame, the number of
// pixels that it covers, and the reason if it covers none.
#pragma once

#include "shot/shot.h"

// Creates a GL context and leaves it current, so the process must not have one yet.
[[nodiscard]] bool rf_visibility_describe_objects(struct shot *shot, int device_index, struct watchdog *watchdog,
                                                  struct byte_buffer *text, struct rf_error *error);
