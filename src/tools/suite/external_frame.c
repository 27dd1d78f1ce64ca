#include "suite/external_frame.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "image/image_file.h"
#include "options/glob.h"
#include "report/file_kind.h"
#include "suite/frame_check.h"
#include "suite/name_set.h"
#include "suite/video_frames.h"
#include "video/video_reader.h"

// For reading and comparing one image, even if the command's timeout is shorter.
static constexpr double MIN_CHECK_TIMEOUT_SECONDS = 60;

struct external_frame {
    struct case_state *state;
    const struct golden_frame *frame;
    const struct image_source *source;
    const struct source_output *first_run, *second_run; // `second_run` is nullptr until a check fails
    struct name_set second_run_goldens;                 // file names of the goldens that have an image in `second_run`
    bool has_reported_output;                           // an entry has the command's output
    struct name_set matched_goldens;                    // file names of the goldens that have an image
};

// Only the content of a TIFF file tells its sample type.
static bool is_float_tiff(const struct source_output *run, const char *image_name) {
    if (!rf_path_has_extension(image_name, "tif") && !rf_path_has_extension(image_name, "tiff"))
        return false;
    AUTO_STRING char *path = rf_path_join(run->directory, image_name);
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    return rf_image_file_read(path, &image, &(struct rf_error){}) && image.type == RF_SAMPLE_F32;
}

static bool has_golden(const struct golden_directory *goldens, const char *file_name) {
    AUTO_STRING char *resolved_name = rf_golden_directory_resolve_name(goldens, file_name);
    AUTO_STRING char *path = rf_path_join(goldens->path, resolved_name);
    return rf_path_exists(path);
}

// A golden keeps the image's name. If an image has another format, the golden's extension is appended.
static char *format_golden_name(const struct golden_frame *frame, const char *image_name, bool is_float) {
    if (!frame->is_directory)
        return rf_string_duplicate(is_float && frame->float_file_name ? frame->float_file_name : frame->file_name);
    const char *suffix = is_float ? ".exr" : ".png";
    AUTO_STRING char *stem = rf_path_join(frame->file_name, image_name);
    if (rf_video_has_extension(image_name))
        return rf_string_duplicate(stem);
    return rf_golden_format_file_name(stem, rf_path_has_extension(image_name, suffix + 1) ? "" : suffix);
}

// A float TIFF file that already has a golden named .png keeps it.
static char *select_golden_name(const struct external_frame *external, const struct source_output *run,
                                const char *image_name) {
    const struct golden_directory *goldens = &external->state->suite->goldens;
    bool is_float = rf_image_file_has_float_extension(image_name);
    AUTO_STRING char *name = format_golden_name(external->frame, image_name, is_float);
    if (!is_float && !has_golden(goldens, name))
        is_float = is_float_tiff(run, image_name);
    return format_golden_name(external->frame, image_name, is_float);
}

static bool rerun_command(struct external_frame *external) {
    struct case_state *state = external->state;
    if (external->second_run || !external->source->command.count || state->test_case->must_fail_reason ||
        !state->writes_files || state->suite->request->is_baseline)
        return true;
    external->second_run = rf_source_cache_get(&state->suite->library.sources, external->source, true, state->error);
    if (!external->second_run)
        return false;
    LIST_FOR_EACH (image_name, external->second_run->image_names) {
        AUTO_STRING char *file_name = select_golden_name(external, external->second_run, *image_name);
        rf_name_set_add(&external->second_run_goldens, file_name);
    }
    return true;
}

// Only the first failure of a run gets the output, which may be long.
static void attach_command_output(struct external_frame *external, struct result_entry *entry) {
    if (external->has_reported_output || !external->first_run->command_output)
        return;
    entry->command_output = rf_string_duplicate(external->first_run->command_output);
    external->has_reported_output = true;
}

static void record_flakiness(struct result_entry *entry, bool is_flaky, const char *summary, const char *detail) {
    entry->flakiness = is_flaky ? FLAKINESS_FLAKY : FLAKINESS_STABLE;
    rf_result_entry_add_note(entry, "%s: %s%s", is_flaky ? "flaky" : "not flaky", summary, detail);
}

// For a first run that failed or lacks an image. `second_run_has_output` is true if the second run supplied it.
static void record_missing_output(const struct external_frame *external, struct result_entry *entry,
                                  bool second_run_has_output) {
    const char *failure_reason = external->second_run->failure_reason;
    if (failure_reason && !external->first_run->failure_reason)
        record_flakiness(entry, true, "in a second run, ", failure_reason);
    else if (second_run_has_output)
        record_flakiness(entry, true, "a second run produced the output that the first did not", "");
    else
        record_flakiness(entry, false, "a second run failed too", "");
}

static bool compare_with_second_run(const struct external_frame *external, const struct frame_check *check,
                                    struct result_entry **entry, struct rf_error *error) {
    if (!rf_name_set_contains(&external->second_run_goldens, check->file_name))
        return FAIL(error, RF_ERROR_FILE_NOT_FOUND, "the image %s is missing", check->image_name);
    AUTO_STRING char *path = rf_path_join(external->second_run->directory, check->image_name);
    return rf_frame_check_compare_file(check, path, entry, error);
}

// An image that fails against the second run cannot become a golden. One with NaN fails against any image.
static void compare_runs(const struct external_frame *external, struct frame_check *check) {
    struct result_entry *result = nullptr;
    struct rf_error error;
    if (external->second_run->failure_reason)
        record_flakiness(check->entry, true, "in a second run, ", external->second_run->failure_reason);
    else if (!compare_with_second_run(external, check, &result, &error))
        record_flakiness(check->entry, true, "in a second run, ", error.message);
    else if (result->passed)
        record_flakiness(check->entry, false, "a second run is ", result->reason);
    else
        record_flakiness(check->entry, check->video_path || !rf_image_has_nan(&check->image), "against a second run, ",
                         result->reason);
    rf_result_entry_destroy(result);
    if (check->entry->flakiness == FLAKINESS_FLAKY)
        check->rejection_reason = "two runs of the command differ";
}

// Returns nullptr if the entry is not a frame of a sequence.
static char *format_sequence_name(const struct external_frame *external, const char *entry_name) {
    const struct test_case *test_case = external->state->test_case;
    if (rf_video_has_extension(entry_name))
        return nullptr;
    if (test_case->frames.count > 1 && external->first_run->image_names.count == 1)
        return rf_string_duplicate(test_case->name);
    return external->frame->is_directory ? rf_path_get_sequence_pattern(entry_name) : nullptr;
}

static char *format_entry_name(const struct golden_frame *frame, const char *image_name) {
    return frame->is_directory ? rf_string_format("%s/%s", frame->name, image_name) : rf_string_duplicate(frame->name);
}

static bool handle_image_failure(struct external_frame *external, struct frame_check *check) {
    attach_command_output(external, check->entry);
    if (external->first_run->failure_reason) {
        check->rejection_reason = external->source->command.count ? "its command failed" : "another image is missing";
        return rf_frame_check_handle_failure(check);
    }
    if (!rerun_command(external))
        return false;
    if (external->second_run)
        compare_runs(external, check);
    return rf_frame_check_handle_failure(check);
}

static bool record_unreadable_file(struct case_state *state, const char *entry_name, const struct rf_error *error) {
    state->has_missing_images = true;
    return rf_case_state_add_error(state, entry_name, error);
}

static bool check_image(struct external_frame *external, const char *image_name) {
    struct case_state *state = external->state;
    AUTO_STRING char *entry_name = format_entry_name(external->frame, image_name);
    AUTO_STRING char *file_name = select_golden_name(external, external->first_run, image_name);
    AUTO_STRING char *sequence_name = format_sequence_name(external, entry_name);
    if (!rf_name_set_add(&external->matched_goldens, file_name))
        return FAIL(state->error, RF_ERROR_DUPLICATE_NAME, "%s and another image would share the golden %s; rename one",
                    entry_name, file_name);
    const struct source_cache *sources = &state->suite->library.sources;
    AUTO_STRING char *path = rf_path_join(external->first_run->directory, image_name);
    bool is_video = rf_video_has_extension(image_name);
    rf_watchdog_arm(sources->watchdog,
                    MAX(sources->timeout_seconds, is_video ? VIDEO_TIMEOUT_SECONDS : MIN_CHECK_TIMEOUT_SECONDS),
                    RF_ERROR_FILE_CORRUPT, "checking %s", entry_name);
    [[gnu::cleanup(rf_frame_check_finish)]] struct frame_check check = {.state = state,
                                                                        .name = entry_name,
                                                                        .file_name = file_name,
                                                                        .image_name = image_name,
                                                                        .sequence_name = sequence_name,
                                                                        .video_path = is_video ? path : nullptr,
                                                                        .driver = external->first_run->driver};
    struct rf_error error;
    if (!is_video && !rf_image_file_read(path, &check.image, &error))
        return record_unreadable_file(state, entry_name, &error);
    if (!rf_frame_check_compare(&check))
        return is_video && !check.entry && record_unreadable_file(state, entry_name, state->error);
    if (check.entry->passed || !state->writes_files)
        return true;
    return handle_image_failure(external, &check);
}

static const char *get_missing_image_reason(const struct case_state *state, bool is_prunable) {
    if (state->suite->request->revision)
        return "the image is missing: the revision of --against has it";
    return is_prunable ? "the image is missing: if it was removed on purpose, run with --prune"
                       : "the image is missing: if it was removed on purpose, run with --prune and no --platform";
}

// A golden without an image fails until it is pruned. `name` is relative to the frame's directory of goldens. Under a
// platform, a shared golden is not pruned, because another platform may have its image.
static bool check_unmatched_golden(struct external_frame *external, const char *prefix, const char *name) {
    struct case_state *state = external->state;
    const struct golden_directory *goldens = &state->suite->goldens;
    AUTO_STRING char *shared_name = rf_path_join(external->frame->file_name, name);
    if (rf_name_set_contains(&external->matched_goldens, shared_name))
        return true;
    if (!rerun_command(external))
        return false;
    AUTO_STRING char *file_name = rf_string_format("%s%s", prefix, shared_name);
    AUTO_STRING char *entry_name = rf_string_format("%s%s/%s", prefix, external->frame->name, name);
    bool is_prunable = strcmp(prefix, goldens->platform_prefix) == 0;
    struct result_entry *entry =
        rf_result_entry_create(entry_name, false, get_missing_image_reason(state, is_prunable));
    if (external->second_run)
        record_missing_output(external, entry, rf_name_set_contains(&external->second_run_goldens, shared_name));
    if (!state->suite->request->prune || !is_prunable || !state->writes_files || !state->can_update_goldens ||
        entry->flakiness == FLAKINESS_FLAKY || rf_golden_directory_get_owner(goldens, file_name) != GOLDEN_OWNER_SELF) {
        attach_command_output(external, entry);
        rf_case_state_add_entry(state, entry);
        return true;
    }
    rf_result_entry_destroy(entry);
    entry = rf_result_entry_create(entry_name, true, "no image has this golden's name");
    rf_result_entry_add_note(entry, "deleted");
    rf_case_state_add_entry(state, entry);
    state->outcome->has_changed_goldens = true;
    return rf_golden_directory_remove_file(goldens, file_name, state->error);
}

// `prefix` is the platform's, or "" for the shared goldens.
static bool check_unmatched_goldens(struct external_frame *external, const char *prefix) {
    AUTO_STRING char *subdirectory = rf_string_format("%s%s", prefix, external->frame->file_name);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (!rf_golden_directory_list_files(&external->state->suite->goldens, subdirectory, &names, external->state->error))
        return false;
    LIST_FOR_EACH (name, names)
        if (!check_unmatched_golden(external, prefix, *name))
            return false;
    return true;
}

// Goldens and report images must not be read back as inputs.
static bool check_path_overlap(const struct case_state *state, const char *path) {
    const struct suite_file *suite = state->suite;
    if (rf_path_is_within(path, suite->goldens.path) || rf_path_is_within(suite->goldens.path, path) ||
        (suite->report_directory && rf_path_is_within(suite->report_directory, path)))
        return FAIL(state->error, RF_ERROR_WOULD_OVERWRITE,
                    "images: %s must not overlap the golden directory or contain the report directory", path);
    return true;
}

// A glob that spans directories is checked as the directory in which it starts.
static bool check_source_paths(const struct external_frame *external) {
    LIST_FOR_EACH (path, external->source->paths) {
        size_t length = rf_glob_get_directory_length(*path);
        AUTO_STRING char *root = length ? rf_string_format("%.*s", (int)length, *path) : rf_string_duplicate(".");
        if (!check_path_overlap(external->state, rf_glob_is_recursive(*path + length) ? root : *path))
            return false;
    }
    return true;
}

static void record_skipped_files(const struct external_frame *external) {
    LIST_FOR_EACH (name, external->first_run->skipped_names) {
        AUTO_STRING char *entry_name = rf_string_format("%s/%s", external->frame->name, *name);
        AUTO_STRING char *path = rf_path_join(external->first_run->directory, *name);
        const char *reason = rf_file_kind_find_skip_reason(path);
        rf_case_state_add_entry(
            external->state, rf_result_entry_create_skipped(entry_name, reason ? reason : "it changed during the run"));
    }
}

struct result_entry *rf_external_frame_create_failure_entry(const char *name, const struct source_output *output) {
    if (output->is_skipped)
        return rf_result_entry_create_skipped(name, output->failure_reason);
    struct result_entry *entry = rf_result_entry_create(name, false, output->failure_reason);
    entry->command_output = output->command_output ? rf_string_duplicate(output->command_output) : nullptr;
    return entry;
}

static bool record_source_failure(struct external_frame *external) {
    external->has_reported_output = external->state->has_missing_images = true;
    if (!external->first_run->is_skipped && !rerun_command(external))
        return false;
    struct result_entry *entry = rf_external_frame_create_failure_entry(external->frame->name, external->first_run);
    if (external->second_run)
        record_missing_output(external, entry, !external->second_run->failure_reason);
    rf_case_state_add_entry(external->state, entry);
    return true;
}

static void finish_frame(struct external_frame *external) {
    rf_name_set_finish(&external->matched_goldens);
    rf_name_set_finish(&external->second_run_goldens);
}

// The images of a command that failed are still compared, as a test program may fail after it has written them.
bool rf_external_frame_check(struct case_state *state, const struct golden_frame *frame) {
    [[gnu::cleanup(finish_frame)]] struct external_frame external = {
        .state = state, .frame = frame, .source = &state->setup.sources.items[frame->index]};
    if (!check_source_paths(&external))
        return false;
    external.first_run = rf_source_cache_get(&state->suite->library.sources, external.source, false, state->error);
    if (!external.first_run)
        return false;
    if (external.first_run->failure_reason && !record_source_failure(&external))
        return false;
    if (external.first_run->failure_reason && state->suite->request->is_baseline)
        return true;
    LIST_FOR_EACH (image_name, external.first_run->image_names)
        if (!check_image(&external, *image_name))
            return false;
    record_skipped_files(&external);
    if (external.first_run->failure_reason || !frame->is_directory)
        return true;
    const char *platform_prefix = state->suite->goldens.platform_prefix;
    if (*platform_prefix && !check_unmatched_goldens(&external, platform_prefix))
        return false;
    return check_unmatched_goldens(&external, "");
}
