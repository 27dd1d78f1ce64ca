// The comparison rules of a case and of each of its images.
#pragma once

#include "suite/case_state.h"

// Fills `rules`, which holds the defaults, from --profile, the case's fields, and the items of its `rules` that match
// `image_name`, unless that is nullptr. `rules` borrows from the case's setup.
[[nodiscard]] bool rf_case_rules_resolve(struct case_state *state, const char *image_name, struct rule_settings *rules);
// Returns true if an item of the case's `rules` matches `image_name`.
bool rf_case_rules_match_image(const struct case_state *state, const char *image_name);
// Returns the pattern of an item of the case's `rules` that has matched no image, or nullptr.
const char *rf_case_rules_find_unused_pattern(const struct case_state *state);
