// The inputs of rf_camera_file_load. All pointers are borrowed for the duration of that call.
#pragma once

#include "scene/model.h"
#include "scene/scene.h"
#include "scene/up_axis.h"

struct camera_file_request {
    const char *path;                    // a file, or the directory of a COLMAP model
    const char *camera_name, *clip_name; // in a glTF file: a name or a 1-based index; nullptr for the default
    enum up_axis up_axis;                // UP_AUTO is the format's
    double view_rate;                    // per second, for a file of views; 0 for the file's
    const struct world *world;           // replaces the worlds that a trace names, or nullptr
    // The model whose coordinates the file uses, or nullptr; and the up axis that it was loaded with.
    const struct model_instance *model;
    enum up_axis model_up_axis;
};
