// Compares two video files frame by frame, in constant memory.
#pragma once

#include "report/result_entry.h"

// Borrows all that it points to.
struct video_pair_request {
    const char *name;                        // of the video's entry; a frame's entry is called NAME#00012
    const char *expected_path, *actual_path; // if they name the same file, it is decoded once
    const struct rule_settings *rules;       // resolved
    const char *report_directory;            // or nullptr; receives the first 4 failing frames and the most severe one
    const char *id;                          // unique in the report
    int thread_count;                        // of each decoder; 0 for 1
    struct image *first_difference; // or nullptr; receives the first failing frame's difference image or FLIP heat map
};

// Appends the video's entry and then those of its frames, as report/frame_entries.h bounds them. The video's entry
// fails if a frame fails, or if the frame counts, rates, timestamps or pixel aspect ratios differ. On failure nothing
// is appended.
[[nodiscard]] bool rf_video_pair_compare(const struct video_pair_request *request, struct result_entry_list *entries,
                                         struct rf_error *error);
