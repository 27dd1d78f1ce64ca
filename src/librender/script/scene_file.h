// Loading of Lua scene files, camera path files and built-in scenes.
#pragma once

#include "scene/scene.h"
#include "script/request.h"

// Returns a scene for rf_scene_destroy, or nullptr on error. The caller must reject settings that name no parameter.
[[nodiscard]] struct scene *rf_scene_file_load(const struct scene_request *request, struct rf_error *error);
// Appends the names of the built-in scenes.
void rf_scene_file_list_builtins(struct string_list *names);
// Returns the static source of a built-in scene, which starts with a summary comment, or nullptr for an unknown name.
const char *rf_scene_file_get_builtin_source(const char *name);
