// The cameras that a camera file holds: a list of poses, or a camera in an animated hierarchy. The scene owns a
// recording and all that it points to.
#pragma once

#include "scene/camera.h"
#include "scene/model.h"

struct recorded_camera {
    double time;          // in seconds, or the index of a view
    struct camera camera; // has a world only in a trace
};

// The offsets from a frame's time at which its shutter opens and closes, in seconds.
struct shutter_interval {
    double open, close;
};

// A frame of a trace.
struct recorded_frame {
    double time;            // in seconds
    double shutter_seconds; // as requested, before `shutter` was clamped to cuts
    struct shutter_interval shutter;
};

struct camera_recording {
    LIST(struct recorded_camera) cameras; // in order of time
    LIST(struct recorded_frame) frames;   // likewise; empty except in a trace
    bool has_view_indices;                // the times of `cameras` are 0, 1, 2...
    bool has_horizontal_fov;              // the file has no image size, and the fov of `cameras` is horizontal
    bool has_distortion;                  // in one of `cameras`
    int width, height;                    // of the file's first image, or 0
    double frames_per_second;             // or 0 if the file has no rate
    // Instead of `cameras`:
    const struct model *model;
    const struct model_camera *model_camera;
    LIST(struct track) tracks; // that move model_camera
    mat4s root_matrix;         // model to world
};

void rf_camera_recording_finish(struct camera_recording *recording);
// `time` and `tolerance` are in the unit of recorded_camera.time. A camera within `tolerance` of `time` is returned
// unchanged. If `is_looping`, the last view moves on to the first.
struct camera rf_camera_recording_evaluate(const struct camera_recording *recording, double time, double tolerance,
                                           bool is_looping);
// Returns the frame of a trace at `time`, or nullptr.
const struct recorded_frame *rf_camera_recording_find_frame(const struct camera_recording *recording, double time);
// Returns the camera of a joint whose global matrix is `joint_matrix`, without that matrix's scale or shear. The
// camera's lengths are multiplied by `scale`.
struct camera rf_model_camera_evaluate(const struct model_camera *camera, mat4s joint_matrix, float scale);
