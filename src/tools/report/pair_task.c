#include "report/pair_task.h"

#include <stdio.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/system.h"
#include "compare/png_comparison.h"
#include "compare/verdict_status.h"
#include "image/encoder.h"
#include "image/image_file.h"
#include "image/png_chunk.h"
#include "report/file_copy.h"
#include "report/image_comparison.h"
#include "report/images.h"
#include "report/pair_accept.h"
#include "report/video_pair.h"
#include "video/video_reader.h"

// Each decoder thread holds frames, and more threads only outrun the comparison.
static constexpr int MAX_DECODER_THREAD_COUNT = 4;

struct input_image {
    char *path;
    bool exists;
    uint64_t checksum;       // of a video, or of an actual image that fails
    struct byte_buffer file; // empty for a video
    struct image image;      // empty until it is decoded
    struct rf_error error;   // its code is RF_OK unless reading or decoding failed
};

struct image_pair {
    const struct pair_job *job;
    char id[24]; // of its report images
    const char *name;
    struct input_image expected, actual;
    bool has_equal_bytes; // then only `expected` is decoded
    struct comparison comparison;
};

// Reading a FIFO that is in a directory could block forever, whereas an operand may be one, as in <(command).
static bool find_input(const struct image_pair *pair, const char *root, struct input_image *input,
                       struct rf_error *error) {
    input->path = rf_pair_job_format_input_path(pair->job, root, pair->name);
    input->exists = rf_path_exists(input->path);
    if (pair->job->compares_directories && rf_path_is_special_file(input->path))
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", input->path);
    return true;
}

static void read_input(struct input_image *input) {
    struct rf_error error;
    if (input->exists && !rf_file_read(input->path, &input->file, &error))
        input->error = error;
}

static void finish_input(struct input_image *input) {
    rf_image_finish(&input->image);
    LIST_FREE(input->file);
    free(input->path);
}

static void finish_pair(struct image_pair *pair) {
    finish_input(&pair->expected);
    finish_input(&pair->actual);
    rf_comparison_finish(&pair->comparison);
}

static bool is_readable(const struct input_image *input) {
    return input->exists && input->error.code == RF_OK;
}

static void read_inputs(struct image_pair *pair) {
    const struct byte_buffer *expected = &pair->expected.file, *actual = &pair->actual.file;
    read_input(&pair->expected);
    read_input(&pair->actual);
    pair->has_equal_bytes = is_readable(&pair->expected) && is_readable(&pair->actual) &&
                            expected->count == actual->count &&
                            memcmp(rf_string_from_buffer(expected), rf_string_from_buffer(actual), actual->count) == 0;
}

static bool decode_file(void *context, struct rf_error *error) {
    struct input_image *input = context;
    return rf_image_file_decode(&input->file, input->path, &input->image, error);
}

// A thread function. The guard keeps a failed allocation from unwinding past pthread_join.
static void *decode_input(void *context) {
    struct input_image *input = context;
    struct rf_error error;
    if (is_readable(input) && !rf_memory_run_guarded(decode_file, input, &error))
        input->error = error;
    return nullptr;
}

static bool decode_inputs(struct image_pair *pair, struct rf_error *error) {
    pthread_t thread;
    bool has_thread = false;
    if (pair->job->cores_per_pair > 1 && !pair->has_equal_bytes)
        has_thread = rf_system_start_thread(&thread, decode_input, &pair->actual);
    decode_input(&pair->expected);
    if (has_thread)
        pthread_join(thread, nullptr);
    else if (!pair->has_equal_bytes)
        decode_input(&pair->actual);
    const struct rf_error *first = pair->expected.error.code != RF_OK ? &pair->expected.error : &pair->actual.error;
    if (first->code == RF_OK)
        return true;
    *error = *first;
    return false;
}

static const struct input_image *get_decoded_actual(const struct image_pair *pair) {
    return pair->has_equal_bytes ? &pair->expected : &pair->actual;
}

// Returns true if the streaming PNG path gave the final result. It keeps no pixels, so a pair that may need images
// takes the general path from the start, and is still decoded only once.
static bool compare_as_png(struct image_pair *pair, bool creates_images) {
    if (!is_readable(&pair->expected) || !is_readable(&pair->actual))
        return false;
    if (creates_images && !pair->has_equal_bytes)
        return false;
    return rf_comparison_init_from_png(&pair->comparison, &pair->expected.file, &get_decoded_actual(pair)->file,
                                       &pair->job->request->rules.options, pair->job->cores_per_pair > 1);
}

static void set_missing_verdict(struct image_pair *pair) {
    const struct pairs_request *request = pair->job->request;
    rf_verdict_set_status(&pair->comparison.verdict, RF_VERDICT_NOT_COMPARED, "missing from %s",
                          pair->expected.exists ? request->actual_path : request->expected_path);
}

static bool compare_inputs(struct image_pair *pair, struct rf_error *error) {
    const struct pairs_request *request = pair->job->request;
    bool creates_images = request->output_path || request->report_directory;
    bool is_supported = !rf_image_file_has_unsupported_extension(pair->expected.path);
    if (!is_supported && pair->has_equal_bytes && pair->expected.file.count) {
        rf_verdict_set_status(&pair->comparison.verdict, RF_VERDICT_IDENTICAL,
                              "the same bytes, in a format that is not decoded");
        return true;
    }
    if (is_supported && compare_as_png(pair, creates_images))
        return true;
    if (!decode_inputs(pair, error))
        return false;
    if (!pair->expected.exists || !pair->actual.exists) {
        set_missing_verdict(pair);
        return true;
    }
    return rf_image_comparison_init(&pair->comparison, &pair->expected.image, &get_decoded_actual(pair)->image,
                                    &request->rules, creates_images, error);
}

static char *format_reproduce_command(const struct image_pair *pair) {
    const struct pairs_request *request = pair->job->request;
    bool has_both_files = pair->expected.exists && pair->actual.exists;
    struct byte_buffer command = {};
    rf_string_append_format(&command, "image-diff");
    rf_rule_settings_format_flags(&request->rules, &command);
    rf_string_append_format(&command, " --");
    rf_string_append_shell_argument(&command, has_both_files ? pair->expected.path : request->expected_path);
    rf_string_append_shell_argument(&command, has_both_files ? pair->actual.path : request->actual_path);
    return (char *)command.items;
}

static void set_commands(const struct image_pair *pair, struct result_entry *entry) {
    entry->reproduce_command = format_reproduce_command(pair);
    if (rf_image_has_nan(&get_decoded_actual(pair)->image))
        rf_result_entry_add_note(entry, "%s contains NaN, so it cannot become the expected image", pair->actual.path);
    else if (rf_path_has_extension(pair->expected.path, rf_path_get_extension(pair->actual.path)))
        rf_pair_accept_set_command(entry, pair->job->request, pair->name,
                                   pair->actual.exists ? &pair->actual.checksum : nullptr);
}

static bool write_difference_image(const struct image_pair *pair, const struct image *image, struct rf_error *error) {
    if (!pair->job->request->output_path || !image->pixels)
        return true;
    AUTO_STRING char *path = rf_pair_job_format_difference_path(pair->job, pair->name);
    AUTO_BUFFER struct byte_buffer png = {};
    rf_png_encode(image, &png);
    rf_png_insert_software_tag(&png, 0, DIFFERENCE_SOFTWARE_TAG);
    return rf_file_write(path, png.items, png.count, error);
}

static bool record_failure(const struct image_pair *pair, struct result_entry *entry, struct rf_error *error) {
    const struct pairs_request *request = pair->job->request;
    const struct comparison *comparison = &pair->comparison;
    set_commands(pair, entry);
    if (request->update_expected)
        rf_result_entry_add_note(entry, "--update %s",
                                 pair->actual.exists ? "copies no image that contains NaN" : "deletes nothing");
    // With --flip, --out receives the heat map instead of the difference image.
    bool has_heatmap = comparison->heatmap.pixels;
    if (!write_difference_image(pair, has_heatmap ? &comparison->heatmap : &comparison->difference_image, error))
        return false;
    if (!request->report_directory)
        return true;
    const struct failure_images images = {.expected_path = pair->expected.path,
                                          .actual_path = pair->actual.path,
                                          .expected_file = &pair->expected.file,
                                          .actual_file = &pair->actual.file,
                                          .expected_image = &pair->expected.image,
                                          .actual_image = &get_decoded_actual(pair)->image,
                                          .comparison = comparison};
    return rf_report_add_failure_images(request->report_directory, entry, pair->id, &images, error);
}

static bool record_verdict(const struct image_pair *pair, struct result_entry_list *entries, struct rf_error *error) {
    struct result_entry *entry =
        rf_result_entry_create_from_comparison(pair->name, &pair->comparison, &pair->job->request->rules);
    LIST_PUSH(*entries, entry);
    if (pair->job->compares_directories && !rf_video_has_extension(pair->name))
        entry->sequence_name = rf_path_get_sequence_pattern(pair->name);
    return entry->passed || record_failure(pair, entry, error);
}

// Replaces `entries` by the one for the update.
static void record_update(const struct image_pair *pair, struct result_entry_list *entries) {
    struct result_entry *entry = rf_result_entry_create(pair->name, true, pair->expected.exists ? "updated" : "new");
    rf_result_entry_add_note(entry, "wrote %s", pair->expected.path);
    rf_result_entry_list_finish(entries);
    LIST_PUSH(*entries, entry);
}

static bool run_image_task(struct image_pair *pair, struct result_entry_list *entries, struct rf_error *error) {
    read_inputs(pair);
    if (!compare_inputs(pair, error))
        return false;
    if (pair->comparison.verdict.passed)
        return record_verdict(pair, entries, error);
    if (pair->job->request->update_expected && pair->actual.exists &&
        !rf_image_has_nan(&get_decoded_actual(pair)->image)) {
        record_update(pair, entries);
        return rf_file_write(pair->expected.path, pair->actual.file.items, pair->actual.file.count, error);
    }
    pair->actual.checksum = rf_buffer_compute_checksum(&pair->actual.file);
    return record_verdict(pair, entries, error);
}

static bool compute_video_checksum(struct input_image *input, struct rf_error *error) {
    if (!input->exists)
        return true;
    if (rf_path_is_special_file(input->path))
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", input->path);
    return rf_file_compute_checksum(input->path, &input->checksum, error);
}

// A video that has no counterpart is compared with itself, so that a damaged file is never offered for acceptance.
static bool compare_videos(struct image_pair *pair, struct result_entry_list *entries, struct rf_error *error) {
    const struct pairs_request *request = pair->job->request;
    bool has_two_videos = pair->expected.exists && pair->expected.checksum != pair->actual.checksum;
    bool writes_images = !request->update_expected;
    const struct video_pair_request video_request = {
        .name = pair->name,
        .expected_path = has_two_videos ? pair->expected.path : pair->actual.path,
        .actual_path = pair->actual.path,
        .rules = &request->rules,
        .report_directory = writes_images ? request->report_directory : nullptr,
        .id = pair->id,
        .thread_count = MIN(pair->job->cores_per_pair / 2, MAX_DECODER_THREAD_COUNT),
        .first_difference = writes_images && request->output_path ? &pair->comparison.difference_image : nullptr};
    return rf_video_pair_compare(&video_request, entries, error);
}

static bool run_video_task(struct image_pair *pair, struct result_entry_list *entries, struct rf_error *error) {
    if (!compute_video_checksum(&pair->expected, error) || !compute_video_checksum(&pair->actual, error))
        return false;
    if (pair->actual.exists && !compare_videos(pair, entries, error))
        return false;
    bool has_both_files = pair->expected.exists && pair->actual.exists;
    if (pair->job->request->update_expected && pair->actual.exists && !(has_both_files && entries->items[0]->passed)) {
        record_update(pair, entries);
        return rf_file_copy(pair->actual.path, pair->expected.path, &pair->actual.checksum, error);
    }
    if (!has_both_files) {
        rf_result_entry_list_finish(entries);
        set_missing_verdict(pair);
        return record_verdict(pair, entries, error);
    }
    LIST_FOR_EACH (entry, *entries)
        if (!(*entry)->passed)
            set_commands(pair, *entry);
    return write_difference_image(pair, &pair->comparison.difference_image, error);
}

bool rf_pair_job_run_task(const struct pair_job *job, size_t pair_index, struct result_entry_list *entries,
                          struct rf_error *error) {
    [[gnu::cleanup(finish_pair)]] struct image_pair pair = {.job = job, .name = job->names.items[pair_index]};
    snprintf(pair.id, sizeof pair.id, "%zu", pair_index);
    if (!find_input(&pair, job->request->expected_path, &pair.expected, error))
        return false;
    if (!find_input(&pair, job->request->actual_path, &pair.actual, error))
        return false;
    bool is_video = rf_video_has_extension(pair.expected.path);
    if (is_video != rf_video_has_extension(pair.actual.path))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "%s has a video extension and %s does not; give two videos or two images",
                    is_video ? pair.expected.path : pair.actual.path, is_video ? pair.actual.path : pair.expected.path);
    return is_video ? run_video_task(&pair, entries, error) : run_image_task(&pair, entries, error);
}
