#include "scene/playback.h"

double rf_playback_get_duration(const struct playback *playback) {
    return playback->clip && playback->speed != 0 ? playback->clip->duration / fabs(playback->speed) : 0;
}

static bool has_no_beginning(const struct playback_list *list) {
    return list->count && list->items->start_time == 0 && list->items->fade_seconds == 0;
}

double rf_playback_list_get_duration(const struct playback_list *list) {
    double duration = 0;
    LIST_FOR_EACH (playback, *list) {
        bool is_last = playback == list->items + list->count - 1;
        duration = fmax(duration, playback->start_time +
                                      fmax(playback->fade_seconds, is_last ? rf_playback_get_duration(playback) : 0));
    }
    return duration;
}

static double wrap_time(double time, double period) {
    return period > 0 ? time - period * floor(time / period) : 0;
}

double rf_playback_list_reduce_time(const struct playback_list *list, double time) {
    if (!list->count)
        return 0;
    const struct playback *last = &list->items[list->count - 1];
    double duration = rf_playback_list_get_duration(list);
    if (list->count == 1 && has_no_beginning(list) && (last->is_looping || duration == 0))
        return wrap_time(time, duration);
    return last->is_looping && rf_playback_get_duration(last) > 0 ? time : fmin(time, duration);
}

static float get_clip_time(const struct playback *playback, double time) {
    double duration = playback->clip->duration;
    double elapsed = (time - playback->start_time) * fabs(playback->speed);
    elapsed = playback->is_looping ? wrap_time(elapsed, duration) : CLAMP(elapsed, 0, duration);
    return (float)(playback->speed < 0 ? duration - elapsed : elapsed);
}

// Returns the weight of an entry over the blend of all earlier ones.
static float get_weight(const struct playback_list *list, size_t index, double time) {
    const struct playback *playback = &list->items[index];
    if ((index == 0 && has_no_beginning(list)) || time >= playback->start_time + playback->fade_seconds)
        return 1;
    return time > playback->start_time ? (float)((time - playback->start_time) / playback->fade_seconds) : 0;
}

// Returns the index of the last entry that has faded in completely, or 0. Earlier entries have no effect.
static size_t find_first_active_index(const struct playback_list *list, double time) {
    for (size_t index = list->count; index-- > 1;)
        if (get_weight(list, index, time) == 1)
            return index;
    return 0;
}

struct joint_pose {
    struct transform transform;
    bool is_animated;
};

static void sample_clip(const struct playback *playback, double time, const struct joint *joints, size_t joint_count,
                        struct joint_pose *poses) {
    for (size_t i = 0; i < joint_count; i++)
        poses[i] = (struct joint_pose){.transform = joints[i].rest_transform};
    if (!playback->clip)
        return;
    float clip_time = get_clip_time(playback, time);
    LIST_FOR_EACH (track, playback->clip->tracks) {
        struct joint_pose *pose = &poses[track->joint_index];
        float *const values[] = {[TRACK_POSITION] = pose->transform.position.raw,
                                 [TRACK_ROTATION] = pose->transform.rotation.raw,
                                 [TRACK_SCALE] = pose->transform.scale.raw};
        if (track->kind == TRACK_WEIGHTS)
            continue;
        pose->is_animated = true;
        rf_track_sample(track, clip_time, values[track->kind]);
    }
}

static vec4s interpolate_rotations(vec4s from, vec4s to, float fraction) {
    const vec4s keyframes[] = {glms_vec4_normalize(from), glms_vec4_normalize(to)};
    const struct track track = {.kind = TRACK_ROTATION,
                                .keyframe_count = 2,
                                .component_count = 4,
                                .times = (const float[]){0, 1},
                                .values = (const float *)keyframes};
    vec4s rotation;
    rf_track_sample(&track, fraction, rotation.raw);
    return rotation;
}

static void blend_poses(struct joint_pose *poses, const struct joint_pose *targets, size_t count, float weight) {
    for (size_t i = 0; i < count; i++) {
        if (!poses[i].is_animated && !targets[i].is_animated)
            continue;
        struct transform *from = &poses[i].transform, to = targets[i].transform;
        poses[i].is_animated = true;
        *from = (struct transform){.position = glms_vec3_lerp(from->position, to.position, weight),
                                   .rotation = interpolate_rotations(from->rotation, to.rotation, weight),
                                   .scale = glms_vec3_lerp(from->scale, to.scale, weight)};
    }
}

void rf_playback_list_sample_joints(const struct playback_list *list, double time, const struct joint *joints,
                                    size_t joint_count, mat4s *matrices) {
    struct joint_pose *poses = rf_memory_realloc(nullptr, joint_count, 2 * sizeof *poses);
    struct joint_pose *targets = poses + joint_count;
    sample_clip(&(struct playback){}, time, joints, joint_count, poses);
    for (size_t index = find_first_active_index(list, time); index < list->count; index++) {
        float weight = get_weight(list, index, time);
        if (weight > 0)
            sample_clip(&list->items[index], time, joints, joint_count, weight == 1 ? poses : targets);
        if (weight > 0 && weight < 1)
            blend_poses(poses, targets, joint_count, weight);
    }
    for (size_t i = 0; i < joint_count; i++)
        matrices[i] = poses[i].is_animated ? rf_transform_to_matrix(poses[i].transform) : joints[i].rest_matrix;
    free(poses);
}

// Returns the clip's last track for the joint's morph target weights, or nullptr.
static const struct track *find_weight_track(const struct animation_clip *clip, int joint_index) {
    for (size_t i = clip ? clip->tracks.count : 0; i-- > 0;)
        if (clip->tracks.items[i].kind == TRACK_WEIGHTS && clip->tracks.items[i].joint_index == joint_index)
            return &clip->tracks.items[i];
    return nullptr;
}

void rf_playback_list_sample_weights(const struct playback_list *list, double time, int joint_index,
                                     const float *rest_weights, size_t count, float *weights) {
    rf_memory_move(weights, rest_weights, count * sizeof *weights);
    for (size_t index = find_first_active_index(list, time); index < list->count; index++) {
        const struct playback *playback = &list->items[index];
        float fraction = get_weight(list, index, time);
        if (fraction == 0)
            continue;
        const struct track *track = find_weight_track(playback->clip, joint_index);
        float *targets = rf_memory_alloc_zeroed(MAX(count, track ? track->component_count : 0), sizeof *targets);
        rf_memory_move(targets, rest_weights, count * sizeof *targets);
        if (track)
            rf_track_sample(track, get_clip_time(playback, time), targets);
        for (size_t i = 0; i < count; i++)
            weights[i] = fraction == 1 ? targets[i] : glm_lerp(weights[i], targets[i], fraction);
        free(targets);
    }
}
