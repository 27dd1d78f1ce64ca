// Detects that one lossy video runs a frame ahead of or behind another, where the motion is too slow for any single
// pair of frames to fail: each actual frame is then consistently closer to a neighbor of its expected frame.
#pragma once

#include "video/video_frame.h"

// Compares each actual frame with its expected frame, and with either the previous or the next one.
struct lag_evidence {
    size_t run_length;   // of the latest frames that are clearly closer to that neighbor
    size_t closer_count; // of all frames that are closer to it
    double own_distance_sum, neighbor_distance_sum;
};

// Starts zeroed.
struct lag_detector {
    int frame_offset;         // 1 if the actual frames are ahead, -1 if they are behind; 0 until either is detected
    size_t first_frame_index; // of the frames that have that offset
    struct lag_evidence behind, ahead;
    // State:
    size_t frame_count;
    float *current[2], *previous[2]; // the mean luma of sampled cells, for the expected and the actual video
    double previous_distance;        // of the latest pair
    double step_distances[2];        // between the two latest frames of each video
};

// Adds the next pair of frames. Ignores videos that are RGB or differ in size.
void rf_lag_detector_add_frames(struct lag_detector *detector, const struct video_frame *expected,
                                const struct video_frame *actual);
// Returns true if both videos changed in the latest frame by about as much as they differ. A codec then skips blocks
// and rounds motion vectors, so that its image drifts. A repeated frame changes in only one video.
bool rf_lag_detector_has_slow_motion(const struct lag_detector *detector);
// After the last frame, detects a weaker lag that lasts for the whole video.
void rf_lag_detector_check_totals(struct lag_detector *detector);
void rf_lag_detector_finish(struct lag_detector *detector);
