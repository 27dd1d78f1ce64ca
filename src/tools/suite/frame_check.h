// Checks one image or video against its golden. Call rf_frame_check_compare, then rf_frame_check_handle_failure if the
// entry fails and the case writes files, and always rf_frame_check_finish.
#pragma once

#include "suite/case_state.h"
#include "suite/object_map.h"

// The caller sets the fields up to video_path, and zeroes the others. Only `state` and the const strings are borrowed.
struct frame_check {
    struct case_state *state;
    const char *name;          // of the entry
    const char *file_name;     // of the shared golden, relative to the golden directory
    const char *image_name;    // which the patterns of the case's `rules` match
    const char *sequence_name; // may be nullptr
    struct image image;
    const char *video_path;           // instead of `image`; may be nullptr
    char *golden_name, *golden_path;  // of the platform's golden if it exists, and otherwise of the shared one
    struct rule_settings image_rules; // used only if `rules` points to it
    const struct rule_settings *rules;
    struct byte_buffer golden_file; // empty if the golden is missing
    struct comparison comparison;
    struct result_entry *entry;
    struct result_entry_list frame_entries; // of a video, which follow `entry`
    // Optional inputs of rf_frame_check_handle_failure:
    struct object_map object_map;
    const char *driver;
    const char *rejection_reason;    // why the image cannot become a golden
    struct golden_proposal proposal; // with only its inputs set
};

// Compares the image or video with the file at `path`, and sets `*entry` to the result, which the caller destroys.
[[nodiscard]] bool rf_frame_check_compare_file(const struct frame_check *check, const char *path,
                                               struct result_entry **entry, struct rf_error *error);
// Sets check->entry.
[[nodiscard]] bool rf_frame_check_compare(struct frame_check *check);
// With --update, writes the golden. Otherwise adds notes to the entry, and with --report stores its images.
[[nodiscard]] bool rf_frame_check_handle_failure(struct frame_check *check);
// Moves the entry, if there is one, to the case's outcome.
void rf_frame_check_finish(struct frame_check *check);
