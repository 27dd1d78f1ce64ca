// The state of a running case, and its outcome.
#pragma once

#include "report/results.h"
#include "suite/suite_file.h"

struct case_outcome {
    struct result_entry_list entries;
    bool has_changed_goldens;
    bool has_update_error; // --update could not write a golden, which is fatal for the whole run
};

struct case_state {
    struct suite_file *suite;
    const struct test_case *test_case;
    size_t case_index;
    bool writes_files;       // goldens and report images; false during the audit, and before the last attempt
    bool can_update_goldens; // false if the case must fail, shares goldens or has a failing property
    struct case_setup setup;
    struct rule_settings rules;
    bool has_missing_images;   // a source failed or was skipped
    double last_entry_seconds; // on the monotonic clock: when the last entry was added, or else the case began
    struct case_outcome *outcome;
    struct rf_error *error;
};

struct entry_id {
    char text[48];
};

// Leaves the outcome without entries.
void rf_case_outcome_finish(struct case_outcome *outcome);
// Takes ownership of `entry`, and sets its duration to the time since the previous entry.
void rf_case_state_add_entry(struct case_state *state, struct result_entry *entry);
// Adds an entry for an error in one image, so that the others are still checked. In a must_fail case, where an error
// must not count as a failure, copies it to state->error and returns false instead.
[[nodiscard]] bool rf_case_state_add_error(struct case_state *state, const char *name, const struct rf_error *error);
// Returns the id for the report images of the entry that is added next.
struct entry_id rf_case_state_get_next_entry_id(const struct case_state *state);
// Returns true if the images of the case's failures go into a report.
bool rf_case_state_is_reported(const struct case_state *state);
