// Keyframe animation tracks, as in glTF. Times are in seconds. A track borrows its arrays.
#pragma once

#include <stddef.h>

enum track_kind : int { TRACK_POSITION, TRACK_ROTATION, TRACK_SCALE, TRACK_WEIGHTS };

enum interpolation : int { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC };

struct track {
    enum track_kind kind;
    enum interpolation interpolation;
    int joint_index;
    size_t keyframe_count;  // at least 1
    size_t component_count; // floats per value; a rotation is a quaternion with w last
    const float *times;     // non-decreasing
    // A cubic track has three elements per keyframe: in-tangent, value and out-tangent.
    const float *values;
};

// Writes component_count floats to `value`. `time` is clamped to the range of the keyframes. A rotation is not
// normalized.
void rf_track_sample(const struct track *track, float time, float *value);
