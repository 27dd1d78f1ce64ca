// Resolves and reads the input files of a scene, from disk or from the embedded files.
#pragma once

#include "scene/scene.h"

// The path prefix of embedded files.
#define BUILT_IN_PREFIX "built-in:"

bool rf_input_is_built_in(const char *path);
// Resolves `name` relative to the file `referrer_path`, and falls back to a built-in file if none exists there. The
// caller frees the result.
[[nodiscard]] char *rf_input_resolve_path(const char *referrer_path, const char *name);
// Replaces `content` with the file at `path`, and records the file in scene->inputs.
[[nodiscard]] bool rf_input_read_file(struct scene *scene, const char *path, struct byte_buffer *content,
                                      struct rf_error *error);
// Makes --watch react when `path` is created or changed. rf_input_read_file does so itself.
void rf_input_watch_path(const struct scene *scene, const char *path);
