#include "suite/frame_check.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "compare/operand.h"
#include "compare/verdict_status.h"
#include "image/image_file.h"
#include "report/image_comparison.h"
#include "report/images.h"
#include "report/video_pair.h"
#include "suite/case_rules.h"
#include "suite/golden.h"
#include "suite/golden_name.h"
#include "suite/video_frames.h"

static constexpr char CORRUPT_GOLDEN_REASON[] = "the golden is corrupt";

static const char *get_missing_reason(const struct case_state *state) {
    return state->suite->request->revision ? "the revision of --against has no such image"
                                           : "there is no golden yet: inspect the image, then run with --update";
}

static bool check_golden_optional(const struct frame_check *check) {
    if (check->state->test_case->must_fail_reason)
        return FAIL(check->state->error, RF_ERROR_FILE_NOT_FOUND,
                    "a must_fail case needs a golden to fail against, but %s is missing; set 'golden' to the name "
                    "of a passing case",
                    check->golden_path);
    return true;
}

// Compares the image with itself, so that no golden is created under rules that are invalid for it.
static bool fail_without_golden(struct frame_check *check, const char *reason) {
    const struct case_state *state = check->state;
    struct comparison self_comparison;
    if (!rf_image_comparison_init(&self_comparison, &check->image, &check->image, check->rules, false, state->error))
        return false;
    rf_comparison_finish(&self_comparison);
    rf_verdict_set_status(&check->comparison.verdict, RF_VERDICT_GOLDEN_MISSING, "%s", reason);
    return true;
}

static bool compare_with_golden(struct frame_check *check) {
    const struct case_state *state = check->state;
    if (!rf_path_exists(check->golden_path)) {
        if (!check_golden_optional(check))
            return false;
        return fail_without_golden(check, get_missing_reason(state));
    }
    if (!rf_file_read(check->golden_path, &check->golden_file, state->error))
        return false;
    [[gnu::cleanup(rf_image_finish)]] struct image expected = {};
    if (rf_image_file_decode(&check->golden_file, check->golden_path, &expected, state->error))
        return rf_image_comparison_init(&check->comparison, &expected, &check->image, check->rules, state->writes_files,
                                        state->error);
    if (!state->suite->request->update || !state->can_update_goldens)
        return false;
    return fail_without_golden(check, CORRUPT_GOLDEN_REASON);
}

// Returns the video's entry, and appends those of its frames. Returns nullptr on error.
static struct result_entry *compare_video(const struct frame_check *check, const char *expected_path,
                                          const char *report_directory, struct result_entry_list *frame_entries,
                                          struct rf_error *error) {
    struct entry_id id = rf_case_state_get_next_entry_id(check->state);
    const struct video_pair_request request = {.name = check->name,
                                               .expected_path = expected_path,
                                               .actual_path = check->video_path,
                                               .rules = check->rules,
                                               .report_directory = report_directory,
                                               .id = id.text};
    if (!rf_video_pair_compare(&request, frame_entries, error))
        return nullptr;
    struct result_entry *entry = frame_entries->items[0];
    frame_entries->count--;
    rf_memory_move(frame_entries->items, frame_entries->items + 1, frame_entries->count * sizeof(void *));
    return entry;
}

bool rf_frame_check_compare_file(const struct frame_check *check, const char *path, struct result_entry **entry,
                                 struct rf_error *error) {
    if (check->video_path) {
        [[gnu::cleanup(rf_result_entry_list_finish)]] struct result_entry_list frame_entries = {};
        *entry = compare_video(check, path, nullptr, &frame_entries, error);
        return *entry != nullptr;
    }
    [[gnu::cleanup(rf_image_finish)]] struct image other = {};
    [[gnu::cleanup(rf_comparison_finish)]] struct comparison comparison = {};
    if (!rf_image_file_read(path, &other, error))
        return false;
    if (!rf_image_comparison_init(&comparison, &other, &check->image, check->rules, false, error))
        return false;
    *entry = rf_result_entry_create_from_comparison(check->name, &comparison, check->rules);
    return true;
}

// A video without a usable golden is compared with itself, so that a corrupt one cannot become a golden.
static bool compare_video_with_golden(struct frame_check *check) {
    const struct case_state *state = check->state;
    bool has_golden = rf_path_exists(check->golden_path);
    bool is_updating = state->suite->request->update && state->can_update_goldens;
    const char *report_directory =
        rf_case_state_is_reported(state) && !is_updating ? state->suite->report_directory : nullptr;
    if (has_golden)
        check->entry = compare_video(check, check->golden_path, report_directory, &check->frame_entries, state->error);
    if (check->entry && !check->entry->passed && report_directory) // a proposal needs the digest
        return rf_file_read(check->golden_path, &check->golden_file, state->error);
    if (check->entry || (has_golden && !is_updating))
        return check->entry != nullptr;
    if (!has_golden && !check_golden_optional(check))
        return false;
    struct result_entry *self_entry = nullptr;
    if (!rf_frame_check_compare_file(check, check->video_path, &self_entry, state->error))
        return false;
    rf_result_entry_destroy(self_entry);
    check->entry =
        rf_result_entry_create(check->name, false, has_golden ? CORRUPT_GOLDEN_REASON : get_missing_reason(state));
    return true;
}

static bool select_rules(struct frame_check *check) {
    struct case_state *state = check->state;
    check->rules = &state->rules;
    if (state->suite->request->is_baseline || !rf_case_rules_match_image(state, check->image_name))
        return true;
    check->image_rules = rf_rule_settings_get_defaults();
    check->rules = &check->image_rules;
    return rf_case_rules_resolve(state, check->image_name, &check->image_rules);
}

// Returns true if the revision of --against has no image at all for the frame, as for a case that was added since.
static bool is_absent_from_revision(const struct frame_check *check) {
    const struct suite_file *suite = check->state->suite;
    if (!suite->request->revision)
        return false;
    AUTO_STRING char *frame_path =
        rf_string_format("%s/%.*s", suite->goldens.path, (int)strcspn(check->file_name, "/"), check->file_name);
    return !rf_path_exists(frame_path);
}

bool rf_frame_check_compare(struct frame_check *check) {
    const struct golden_directory *goldens = &check->state->suite->goldens;
    check->golden_name = rf_golden_directory_resolve_name(goldens, check->file_name);
    check->golden_path = rf_path_join(goldens->path, check->golden_name);
    if (!select_rules(check))
        return false;
    if (is_absent_from_revision(check)) {
        check->state->has_missing_images = true;
        check->entry = rf_result_entry_create_skipped(check->name, "the revision of --against has no image for it");
        return true;
    }
    if (check->video_path)
        return compare_video_with_golden(check);
    if (!compare_with_golden(check))
        return false;
    check->entry = rf_result_entry_create_from_comparison(check->name, &check->comparison, check->rules);
    return true;
}

static void add_changed_objects_note(const struct frame_check *check) {
    if (!check->comparison.difference_map.pixels)
        return;
    [[gnu::cleanup(rf_object_map_finish)]] struct object_map expected_map = {};
    AUTO_BUFFER struct byte_buffer text = {};
    rf_golden_read_object_map(&check->golden_file, &expected_map);
    rf_object_map_describe_changes(&text, &expected_map, &check->object_map, &check->comparison.difference_map,
                                   &check->entry->changed_objects);
    if (text.count)
        rf_result_entry_add_note(check->entry, "objects that changed, with the percentage of their pixels: %s",
                                 rf_string_from_buffer(&text));
}

static void add_metadata_notes(const struct frame_check *check) {
    [[gnu::cleanup(rf_golden_metadata_finish)]] struct golden_metadata metadata = {};
    if (!rf_golden_read_metadata(&check->golden_file, &metadata))
        return;
    if (metadata.driver && check->driver && strcmp(metadata.driver, check->driver) != 0)
        rf_result_entry_add_note(check->entry, "the driver differs: the golden is from %s, and this is %s",
                                 metadata.driver, check->driver);
    const char *release = metadata.release ? metadata.release : "0.1.0";
    if (strcmp(release, VERSION) != 0)
        rf_result_entry_add_note(
            check->entry, "the release differs: the golden is from render-frames %s, and this is " VERSION, release);
}

static void encode_golden(const struct frame_check *check, struct byte_buffer *file) {
    rf_golden_encode(file, &check->image, &check->object_map, check->state->suite->goldens.relative_suite_path,
                     check->driver);
}

// Returns true if the image failed against its platform's golden, but passes against the shared one.
static bool matches_shared_golden(const struct frame_check *check, struct digest *shared_digest) {
    if (strcmp(check->golden_name, check->file_name) == 0)
        return false;
    AUTO_STRING char *path = rf_path_join(check->state->suite->goldens.path, check->file_name);
    AUTO_BUFFER struct byte_buffer file = {};
    struct result_entry *entry = nullptr;
    struct rf_error error;
    if (!rf_file_read(path, &file, &error) || !rf_frame_check_compare_file(check, path, &entry, &error))
        return false;
    *shared_digest = rf_hash_compute_digest(file.items, file.count);
    bool passed = entry->passed;
    rf_result_entry_destroy(entry);
    return passed;
}

// If the shared golden is one of the proposal's inputs, --accept deletes the platform's golden instead of replacing it.
static void propose_golden(struct frame_check *check) {
    struct golden_proposal *proposal = &check->entry->proposal;
    *proposal = check->proposal;
    check->proposal = (struct golden_proposal){};
    const struct golden_directory *goldens = &check->state->suite->goldens;
    AUTO_STRING char *file_name = rf_golden_directory_get_platform_name(goldens, check->file_name);
    proposal->file_name = rf_golden_name_encode(file_name);
    struct digest shared_digest;
    if (matches_shared_golden(check, &shared_digest)) {
        proposal->has_inputs = true;
        LIST_PUSH(proposal->inputs,
                  (struct input_digest){.path = rf_path_join(rf_path_get_basename(goldens->path), check->file_name),
                                        .digest = shared_digest});
    }
    if (check->golden_file.count && strcmp(check->golden_name, file_name) == 0)
        proposal->replaced_digest = rf_hash_compute_digest(check->golden_file.items, check->golden_file.count);
}

// The report's actual image is a complete golden file, so that --accept only needs to copy it.
static bool add_report_images(const struct frame_check *check) {
    const struct case_state *state = check->state;
    if (check->video_path)
        return rf_report_add_video(state->suite->report_directory, check->entry,
                                   rf_case_state_get_next_entry_id(state).text, check->video_path, state->error);
    AUTO_BUFFER struct byte_buffer actual_file = {};
    encode_golden(check, &actual_file);
    const struct failure_images images = {.expected_path = check->golden_path,
                                          .actual_path = check->golden_path,
                                          .expected_file = &check->golden_file,
                                          .actual_file = &actual_file,
                                          .actual_image = &check->image,
                                          .comparison = &check->comparison};
    return rf_report_add_failure_images(state->suite->report_directory, check->entry,
                                        rf_case_state_get_next_entry_id(state).text, &images, state->error);
}

static bool write_golden(const struct frame_check *check, const char *file_name) {
    AUTO_BUFFER struct byte_buffer file = {};
    if (!check->video_path)
        encode_golden(check, &file);
    else if (!rf_file_read(check->video_path, &file, check->state->error))
        return false;
    return rf_golden_directory_write_file(&check->state->suite->goldens, file_name, &file, check->state->error);
}

// A platform stores only the goldens that differ from the shared ones.
static bool update_golden(struct frame_check *check) {
    const struct case_state *state = check->state;
    const struct golden_directory *goldens = &state->suite->goldens;
    AUTO_STRING char *file_name = rf_golden_directory_get_platform_name(goldens, check->file_name);
    bool is_redundant = matches_shared_golden(check, &(struct digest){});
    const char *reason = rf_path_exists(check->golden_path) ? "updated" : "new";
    if (!(is_redundant ? rf_golden_directory_remove_file(goldens, file_name, state->error)
                       : write_golden(check, file_name))) {
        state->outcome->has_update_error = true;
        return false;
    }
    state->outcome->has_changed_goldens = true;
    rf_result_entry_list_finish(&check->frame_entries);
    rf_result_entry_destroy(check->entry);
    check->entry = rf_result_entry_create(check->name, true, is_redundant ? "matches the shared golden" : reason);
    memcpy(check->entry->fingerprints, check->comparison.fingerprints, sizeof check->entry->fingerprints);
    rf_result_entry_add_note(check->entry, "%s %s/%s", is_redundant ? "deleted" : "wrote",
                             rf_path_get_basename(goldens->path), file_name);
    return true;
}

static bool is_blank(const struct frame_check *check) {
    return check->video_path ? rf_video_frames_are_blank(check->video_path, &check->rules->options)
                             : rf_operand_is_blank(&check->image, &check->rules->options);
}

static const char *find_rejection_reason(const struct frame_check *check) {
    const struct case_state *state = check->state;
    if (!check->video_path && rf_image_has_nan(&check->image))
        return "it contains NaN";
    if (!state->test_case->allows_flat && is_blank(check))
        return "it is one flat color; if that is intended, add allow_flat = true";
    return state->can_update_goldens ? nullptr : "the case fails a property, or uses the goldens of another case";
}

bool rf_frame_check_handle_failure(struct frame_check *check) {
    const struct case_state *state = check->state;
    if (state->suite->request->is_baseline)
        return update_golden(check);
    if (!check->rejection_reason)
        check->rejection_reason = find_rejection_reason(check);
    if (state->suite->request->update && !check->rejection_reason)
        return update_golden(check);
    add_changed_objects_note(check);
    if (!check->video_path)
        add_metadata_notes(check);
    bool uses_stored_goldens = !state->suite->request->revision;
    if (check->rejection_reason && uses_stored_goldens)
        rf_result_entry_add_note(check->entry, "this image cannot become a golden: %s", check->rejection_reason);
    if (!rf_case_state_is_reported(state))
        return true;
    if (!check->rejection_reason && uses_stored_goldens)
        propose_golden(check);
    return add_report_images(check);
}

void rf_frame_check_finish(struct frame_check *check) {
    if (check->entry) {
        check->entry->sequence_name = check->sequence_name ? rf_string_duplicate(check->sequence_name) : nullptr;
        rf_case_state_add_entry(check->state, check->entry);
    }
    LIST_FOR_EACH (entry, check->frame_entries)
        LIST_PUSH(check->state->outcome->entries, *entry);
    LIST_FREE(check->frame_entries);
    rf_image_finish(&check->image);
    rf_comparison_finish(&check->comparison);
    rf_object_map_finish(&check->object_map);
    rf_golden_proposal_finish(&check->proposal);
    LIST_FREE(check->golden_file);
    rf_rule_settings_finish(&check->image_rules);
    free(check->golden_name);
    free(check->golden_path);
}
