#include "suite/case_runner.h"

#include "base/cleanup.h"
#include "base/system.h"
#include "report/images.h"
#include "suite/case_rules.h"
#include "suite/external_frame.h"
#include "suite/image_binding.h"
#include "suite/rendered_frame.h"

// The report shows the last images of a failing property, each labeled with its fields.
static bool add_property_images(const struct case_state *state, struct result_entry *entry, struct entry_id id) {
    static constexpr enum image_role ROLES[] = {IMAGE_ROLE_ACTUAL, IMAGE_ROLE_EXPECTED};
    for (size_t i = 0; i < ARRAY_SIZE(ROLES); i++) {
        struct property_image item = rf_shot_library_get_property_image(&state->suite->library, (int)i);
        if (!item.image)
            break;
        entry->image_labels[ROLES[i]] = rf_string_duplicate(item.label);
        if (!rf_report_add_decoded_image(state->suite->report_directory, entry, id.text, ROLES[i], item.image,
                                         state->error))
            return false;
    }
    return true;
}

static bool check_properties(struct case_state *state) {
    struct shot_library *library = &state->suite->library;
    AUTO_STRING char *failure_reason = nullptr;
    rf_image_binding_set_rules(library->script.lua, &state->rules.options);
    bool is_checked = rf_suite_script_check_properties(library, state->case_index, &failure_reason, state->error);
    rf_image_binding_set_rules(library->script.lua, nullptr);
    if (!is_checked)
        return false;
    AUTO_STRING char *name =
        rf_string_format("%s%s", state->test_case->name, state->test_case->frames.count ? " (properties)" : "");
    struct entry_id id = rf_case_state_get_next_entry_id(state);
    const struct source_output *failed_source =
        failure_reason ? rf_source_cache_find_failure(&library->sources, failure_reason) : nullptr;
    struct result_entry *entry =
        failed_source ? rf_external_frame_create_failure_entry(name, failed_source)
                      : rf_result_entry_create(name, !failure_reason, failure_reason ? failure_reason : "holds");
    rf_case_state_add_entry(state, entry);
    if (!failure_reason)
        return true;
    state->can_update_goldens = false;
    if (entry->is_skipped || !rf_case_state_is_reported(state))
        return true;
    return add_property_images(state, entry, id);
}

static const struct result_entry *find_failure(const struct case_outcome *outcome) {
    LIST_FOR_EACH (entry, outcome->entries)
        if (!(*entry)->passed)
            return *entry;
    return nullptr;
}

// Replaces the entries of a must_fail case by one, which passes if some entry failed with the expected message.
static void apply_expected_failure(struct case_state *state, double start_seconds) {
    const struct test_case *test_case = state->test_case;
    if (!find_failure(state->outcome) && state->outcome->entries.count &&
        state->outcome->entries.items[0]->is_skipped && (state->has_missing_images || !test_case->frames.count))
        return;
    const char *reason = nullptr;
    bool is_expected = false;
    LIST_FOR_EACH (entry, state->outcome->entries)
        if (!(*entry)->passed && !is_expected) {
            reason = (*entry)->reason;
            is_expected = !test_case->expected_message || strstr(reason, test_case->expected_message);
        }
    AUTO_STRING char *text = nullptr;
    if (!reason)
        text = rf_string_format("the case passed, but must fail: %s", test_case->must_fail_reason);
    else if (is_expected)
        text = rf_string_format("fails as expected (%s): %s", test_case->must_fail_reason, reason);
    else
        text =
            rf_string_format("the case must fail with '%s', but failed with: %s", test_case->expected_message, reason);
    rf_case_outcome_finish(state->outcome);
    state->last_entry_seconds = start_seconds;
    rf_case_state_add_entry(state, rf_result_entry_create(test_case->name, is_expected, text));
}

static void append_flag(struct byte_buffer *command, const char *flag, const char *value) {
    if (!value)
        return;
    rf_string_append_shell_argument(command, flag);
    rf_string_append_shell_argument(command, value);
}

static void append_suite_command(const struct suite_request *request, struct byte_buffer *command) {
    append_flag(command, "render-test", request->path);
    LIST_FOR_EACH (setting, request->settings)
        append_flag(command, "--set", *setting);
    append_flag(command, "--platform", request->platform);
}

// The accept commands of a run differ only in --golden, so that a report can combine them.
static void set_entry_commands(const struct case_state *state, struct result_entry *entry) {
    const struct suite_request *request = state->suite->request;
    struct byte_buffer reproduce = {};
    append_suite_command(request, &reproduce);
    append_flag(&reproduce, "--case", state->test_case->name);
    append_flag(&reproduce, "--profile", request->profile);
    append_flag(&reproduce, "--against", request->revision);
    if (state->test_case->producer == PRODUCER_COMMAND || state->test_case->build_command.count)
        rf_string_append_format(&reproduce, " --allow-commands");
    entry->reproduce_command = (char *)reproduce.items;
    if (!entry->proposal.file_name)
        return;
    AUTO_BUFFER struct byte_buffer prefix = {}, argument = {};
    append_suite_command(request, &prefix);
    append_flag(&prefix, "--accept", request->report_directory);
    append_flag(&argument, "--golden", entry->proposal.file_name);
    rf_result_entry_set_accept_command(entry, rf_string_from_buffer(&prefix), rf_string_from_buffer(&argument));
}

static bool check_frames(struct case_state *state) {
    const struct test_case *test_case = state->test_case;
    LIST_FOR_EACH (frame, test_case->frames)
        if (!(test_case->producer == PRODUCER_RENDERER ? rf_rendered_frame_check : rf_external_frame_check)(state,
                                                                                                            frame))
            return false;
    const char *pattern = rf_case_rules_find_unused_pattern(state);
    if (!pattern || state->has_missing_images || !test_case->frames.count || state->suite->request->is_baseline)
        return true;
    AUTO_STRING char *name = rf_string_format("%s (rules)", test_case->name);
    struct rf_error error;
    rf_error_set(&error, RF_ERROR_UNKNOWN_NAME, "rules['%s'] matches no image of the case; correct or remove it",
                 pattern);
    return rf_case_state_add_error(state, name, &error);
}

static void finish_state(struct case_state *state) {
    rf_source_cache_clear(&state->suite->library.sources);
    rf_case_setup_finish(&state->setup);
    rf_rule_settings_finish(&state->rules);
}

static bool run_attempt(struct suite_file *suite, size_t case_index, bool writes_files, struct case_outcome *outcome,
                        struct rf_error *error) {
    const struct test_case *test_case = &suite->cases.items[case_index];
    double start_seconds = rf_system_get_monotonic_seconds();
    [[gnu::cleanup(finish_state)]] struct case_state state = {.suite = suite,
                                                              .test_case = test_case,
                                                              .case_index = case_index,
                                                              .writes_files = writes_files,
                                                              .can_update_goldens = !test_case->must_fail_reason &&
                                                                                    !test_case->uses_other_goldens,
                                                              .rules = rf_rule_settings_get_defaults(),
                                                              .last_entry_seconds = start_seconds,
                                                              .outcome = outcome,
                                                              .error = error};
    bool is_judged = !suite->request->is_baseline;
    rf_shot_library_set_case_timeout(&suite->library, test_case->timeout_seconds);
    if (!rf_suite_script_get_setup(&suite->library, case_index, &state.setup, error))
        return false;
    if (is_judged && !rf_case_rules_resolve(&state, nullptr, &state.rules))
        return false;
    if (is_judged && test_case->has_properties && !check_properties(&state))
        return false;
    if (!check_frames(&state))
        return false;
    if (test_case->must_fail_reason)
        apply_expected_failure(&state, start_seconds);
    LIST_FOR_EACH (entry, outcome->entries)
        if (!(*entry)->passed)
            set_entry_commands(&state, *entry);
    return true;
}

// The first failure of each failed attempt.
struct attempt_log {
    struct string_list entry_names, reasons;
    double duration_seconds;
};

static void finish_attempt_log(struct attempt_log *log) {
    rf_string_list_finish(&log->entry_names);
    rf_string_list_finish(&log->reasons);
}

// Marks the entry that failed first, or the case's first entry if there is no longer one of that name.
static void record_retries(const struct attempt_log *log, const struct case_outcome *outcome) {
    if (!log->reasons.count || !outcome->entries.count || outcome->has_changed_goldens)
        return;
    struct result_entry *retried = outcome->entries.items[0];
    LIST_FOR_EACH (entry, outcome->entries)
        if (strcmp((*entry)->name, log->entry_names.items[0]) == 0)
            retried = *entry;
    retried->attempt_count = (int)log->reasons.count + 1;
    retried->duration_seconds += log->duration_seconds;
    if (find_failure(outcome))
        return;
    retried->flakiness = FLAKINESS_FLAKY;
    for (size_t i = 0; i < log->reasons.count; i++)
        rf_result_entry_add_note(retried, "flaky: attempt %zu failed: %s: %s", i + 1, log->entry_names.items[i],
                                 log->reasons.items[i]);
}

bool rf_case_run(struct suite_file *suite, size_t case_index, bool writes_files, struct case_outcome *outcome,
                 struct rf_error *error) {
    const struct test_case *test_case = &suite->cases.items[case_index];
    if (test_case->skip_reason) {
        LIST_PUSH(outcome->entries, rf_result_entry_create_skipped(test_case->name, test_case->skip_reason));
        return true;
    }
    [[gnu::cleanup(finish_attempt_log)]] struct attempt_log log = {};
    double start_seconds = rf_system_get_monotonic_seconds();
    for (int retries_left = test_case->retry_count;; retries_left--) {
        bool may_write = !retries_left || suite->request->is_baseline;
        if (!run_attempt(suite, case_index, writes_files && may_write, outcome, error))
            return false;
        const struct result_entry *failure = find_failure(outcome);
        if (!failure || !retries_left)
            break;
        rf_string_list_append(&log.entry_names, failure->name);
        rf_string_list_append(&log.reasons, failure->reason);
        log.duration_seconds = rf_system_get_monotonic_seconds() - start_seconds;
        rf_case_outcome_finish(outcome);
        rf_shot_library_begin_case(&suite->library, suite->library.cache.watchdog);
    }
    record_retries(&log, outcome);
    return true;
}
