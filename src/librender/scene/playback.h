// Animation clips, and sequences of them with cross-fades. Times are in seconds. Sampling is a pure function of time.
#pragma once

#include "scene/joint.h"
#include "scene/track.h"

struct animation_clip {
    const char *name;
    double duration;
    LIST(struct track) tracks;
    const char *error; // the reason why this clip cannot be played, or nullptr
};

// One entry of a sequence. It plays from `start_time` until the next entry has faded in.
struct playback {
    const struct animation_clip *clip; // nullptr for the rest pose
    double start_time;
    double fade_seconds; // its weight rises linearly from 0 to 1 over this time
    double speed;        // a negative speed plays backward from the clip's end
    bool is_looping;     // otherwise it holds its last pose
};

// Entries by increasing start_time. The rest pose precedes the first, unless that starts at time 0 without a fade.
struct playback_list {
    struct playback *items;
    size_t count, capacity;
};

// Returns the time that the entry takes to play its clip once.
double rf_playback_get_duration(const struct playback *playback);
// Returns the time at which the last entry has faded in and played once; 0 if the pose never changes.
double rf_playback_list_get_duration(const struct playback_list *list);
// Returns a time with the same pose as `time`. Repetitions of a single loop, and a final held pose, give equal results.
double rf_playback_list_reduce_time(const struct playback_list *list, double time);
// Writes each joint's matrix relative to its parent.
void rf_playback_list_sample_joints(const struct playback_list *list, double time, const struct joint *joints,
                                    size_t joint_count, mat4s *matrices);
// Writes the `count` morph target weights of a joint's mesh. `rest_weights` apply where a clip has no track for them.
void rf_playback_list_sample_weights(const struct playback_list *list, double time, int joint_index,
                                     const float *rest_weights, size_t count, float *weights);
