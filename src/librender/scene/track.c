#include "scene/track.h"

#include <string.h>

#include "scene/camera.h"

static const float *get_keyframe_value(const struct track *track, size_t keyframe_index) {
    return track->values + track->component_count *
                               (track->interpolation == INTERPOLATION_CUBIC ? 3 * keyframe_index + 1 : keyframe_index);
}

// Returns the weights of shortest-path slerp between two quaternions, up to a common factor.
static vec2s compute_slerp_weights(const float *from, const float *to, float fraction) {
    constexpr float min_angle = 1e-3F;
    float cosine = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
    float angle = glm_max(acosf(glm_min(fabsf(cosine), 1)), min_angle);
    return VEC2(sinf((1 - fraction) * angle) / angle, copysignf(sinf(fraction * angle) / angle, cosine));
}

void rf_track_sample(const struct track *track, float time, float *value) {
    size_t low = 0, high = track->keyframe_count, component_count = track->component_count;
    // A step that lies on a frame must not move to the next frame by rounding.
    float search_time = track->interpolation == INTERPOLATION_STEP ? (float)(time + FRAME_TIME_TOLERANCE) : time;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (track->times[middle] <= search_time)
            low = middle;
        else
            high = middle;
    }
    const float *from = get_keyframe_value(track, low);
    if (high == track->keyframe_count || time <= track->times[low] || track->interpolation == INTERPOLATION_STEP) {
        memcpy(value, from, component_count * sizeof *value);
        return;
    }
    const float *to = get_keyframe_value(track, high), *out_tangent = from + component_count,
                *in_tangent = to - component_count;
    float span = track->times[high] - track->times[low], x = (time - track->times[low]) / span;
    vec2s weights = track->kind == TRACK_ROTATION ? compute_slerp_weights(from, to, x) : VEC2(1 - x, x);
    for (size_t i = 0; i < component_count; i++)
        value[i] = track->interpolation == INTERPOLATION_CUBIC
                       ? glm_lerp(from[i], to[i], glm_smooth(x)) +
                             span * x * (1 - x) * ((1 - x) * out_tangent[i] - x * in_tangent[i])
                       : from[i] * weights.x + to[i] * weights.y;
}
