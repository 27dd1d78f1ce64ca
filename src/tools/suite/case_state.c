#include "suite/case_state.h"

#include <stdio.h>

#include "base/system.h"

void rf_case_outcome_finish(struct case_outcome *outcome) {
    rf_result_entry_list_finish(&outcome->entries);
}

void rf_case_state_add_entry(struct case_state *state, struct result_entry *entry) {
    double now = rf_system_get_monotonic_seconds();
    entry->duration_seconds = now - state->last_entry_seconds;
    state->last_entry_seconds = now;
    LIST_PUSH(state->outcome->entries, entry);
}

bool rf_case_state_add_error(struct case_state *state, const char *name, const struct rf_error *error) {
    if (state->test_case->must_fail_reason) {
        *state->error = *error;
        return false;
    }
    rf_case_state_add_entry(state, rf_result_entry_create_from_error(name, error));
    return true;
}

struct entry_id rf_case_state_get_next_entry_id(const struct case_state *state) {
    struct entry_id id;
    snprintf(id.text, sizeof id.text, "%zu-%zu", state->case_index, state->outcome->entries.count);
    return id;
}

bool rf_case_state_is_reported(const struct case_state *state) {
    return state->writes_files && state->suite->report_directory && !state->test_case->must_fail_reason;
}
