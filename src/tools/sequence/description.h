// Describes a shot: as text for --describe, and as the JSON of traces and manifests. The caller owns returned JSON.
#pragma once

#include "base/json.h"
#include "options/shot_arguments.h"

// Appends the scene's parameters, camera paths, worlds and named objects, and the contents of its models.
void rf_shot_describe_scene(const struct shot *shot, const struct shot_arguments *arguments, struct byte_buffer *text);
// Returns the camera, and the positions of the named objects in meters, after the last rf_shot_evaluate_pose.
[[nodiscard]] json_t *rf_shot_serialize_pose(const struct shot *shot, size_t frame_index);
// Evaluates a frame, and appends its line of a trace: its pose, and with motion blur its subframes.
[[nodiscard]] bool rf_shot_append_trace_line(struct shot *shot, size_t frame_index, struct watchdog *watchdog,
                                             struct byte_buffer *text, struct rf_error *error);
// Returns the flags that affect the pixels of the current pass, the scene's parameters and the hash of each input file.
// --resume and
// --shard compare the result with a stored manifest, so its format must not change.
[[nodiscard]] json_t *rf_shot_serialize_job(const struct shot *shot, const struct shot_arguments *arguments);
