// The results of one run of image-diff or render-test, from which every report format is made. The struct owns its
// entries and strings.
#pragma once

#include "report/result_entry.h"

// One input or filter of the run, which the HTML report lists.
struct checked_item {
    const char *label; // static
    char *value;
};

// Two or more consecutive entries with one sequence_name, which is also the name of the sequence.
struct result_sequence {
    size_t first_index, entry_count;
    // These fields are set only if an entry fails; otherwise `reason` is nullptr.
    char *reason;
    size_t first_failure_index;
    int frame_offset; // positive if the actual frames are ahead of the expected frames
};

// Failures with one probable cause.
struct result_group {
    char *name;
    double severity;            // of its most severe entry
    LIST(size_t) entry_indices; // most severe first
};

// Distinguishes a suite from other suites with the same file name.
struct suite_origin {
    char *directory;      // relative to the root of its Git checkout, or of the file system outside a checkout
    struct digest digest; // of the suite file
};

struct results {
    const char *program; // borrowed
    char *suite_name;    // nullptr unless a suite was run
    struct suite_origin origin;
    LIST(struct checked_item) checked_items;
    struct result_entry_list entries;
    LIST(struct result_sequence) sequences;
    LIST(struct result_group) groups; // empty until rf_results_find_groups
    size_t skip_count, flaky_pass_count;
    size_t failure_count;              // includes errors
    enum rf_error_code max_error_code; // a system error if any entry has one
    bool has_fatal_error;
};

void rf_results_init(struct results *results, const char *program);
void rf_results_finish(struct results *results);
void rf_results_add_checked_item(struct results *results, const char *label, const char *value);
// Takes ownership of `entry`.
void rf_results_add_entry(struct results *results, struct result_entry *entry);
// Adds each of `entries`, and leaves that list empty.
void rf_results_move_entries(struct results *results, struct result_entry_list *entries);
// Adds the entries of a worker's `message`, or, if `failure` is not nullptr, one error entry called `name`.
void rf_results_add_worker_output(struct results *results, const char *name, const struct byte_buffer *message,
                                  const struct rf_error *failure);
// Returns the reason of a sequence or video with failing frames, which the caller frees.
[[nodiscard]] char *rf_results_format_sequence_reason(struct frame_range frames, const char *first_failure_name);
// Fills results->sequences. Call it once, after the last entry is added.
void rf_results_find_sequences(struct results *results);
