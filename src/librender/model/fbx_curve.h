// FBX animation curves: one scalar over time, with constant, linear and cubic Bézier segments.
#pragma once

#include "model/fbx_document.h"

constexpr double FBX_TICKS_PER_SECOND = 46'186'158'000.0;

struct fbx_keyframe {
    double time_seconds;
    float value;
    uint32_t flags;
    vec2s slopes, weights; // tangents at the start (x) and end (y) of the segment to the next keyframe
};

struct fbx_curve {
    struct fbx_keyframe *items;
    size_t count, capacity;
};

// Returns the keyframes in a list that the caller frees. The list is empty if the object's arrays are invalid.
[[nodiscard]] struct fbx_curve rf_fbx_curve_parse(const struct fbx_object *object);
// `curve` must have at least one keyframe. `time_seconds` is clamped to the curve's range.
float rf_fbx_curve_evaluate(const struct fbx_curve *curve, double time_seconds);
