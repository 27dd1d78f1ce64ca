// The inputs of rf_scene_file_load. All pointers are borrowed for the duration of that call, except host.context, which
// must outlive the scene.
#pragma once

#include "base/settings.h"
#include "base/watchdog.h"
#include "script/host.h"

struct scene_request {
    const char *scene;     // the name of a built-in scene, or the path of a Lua file
    const char *path_file; // a Lua file whose first camera path becomes the default, or nullptr
    const struct settings *settings;
    uint64_t seed;
    double timeout_seconds;                      // CPU time for one call of a script; 0 selects the default
    struct watchdog *watchdog;                   // or nullptr
    bool allows_missing_textures;                // in models
    bool defers_model_fit;                       // the caller calls rf_model_instance_fit_bounds for each model
    int input_log_fd;                            // as in struct scene
    struct environment_cache *environment_cache; // or nullptr; must outlive the scene
    struct script_host host;
};
