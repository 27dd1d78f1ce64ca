#include "report/video_pair.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "compare/options.h"
#include "compare/row_comparison.h"
#include "compare/verdict_status.h"
#include "report/frame_entries.h"
#include "report/frame_offset.h"
#include "report/image_comparison.h"
#include "report/images.h"
#include "report/results.h"
#include "video/lag_detector.h"
#include "video/video_reader.h"

// The number of leading failures that have images in a report.
static constexpr size_t ILLUSTRATED_FAILURE_COUNT = 4;
// A time offset is searched for in this many frames, from the first failure.
static constexpr size_t OFFSET_WINDOW_FRAME_COUNT = 300;
// Matroska rounds timestamps to milliseconds.
static constexpr double TIME_TOLERANCE_SECONDS = 0.00101;
// For frame rates and aspect ratios. It separates 30 from 30000/1001.
static constexpr double RELATIVE_TOLERANCE = 5e-4;
// Lossy encodings may have marginal defects in this many of any 8 consecutive frames, and in this fraction of all.
static constexpr int MAX_RECENT_MARGINAL_COUNT = 4;
static constexpr double MAX_MARGINAL_FRACTION = 1.0 / 3;
// Lossy encodings may drift in this fraction of all frames.
static constexpr double MAX_DRIFT_FRACTION = 0.5;

enum side : int { SIDE_EXPECTED, SIDE_ACTUAL, SIDE_COUNT };

struct video_input {
    struct video_reader *reader;     // nullptr for the actual side if both sides are the same file
    const struct video_frame *frame; // the current frame, or nullptr after the last one
    size_t frame_count;
    struct image image;
    struct video_frame worst_frame; // a copy, for `worst_entry`
};

struct video_pair {
    const struct video_pair_request *request;
    struct video_input inputs[SIDE_COUNT];
    struct frame_entries frame_entries;
    struct frame_range totals;     // of the compared frames
    struct result_entry *entry;    // of the video; its reason is set last
    struct string_list mismatches; // of the properties other than the frames' pixels
    bool has_time_mismatch;
    struct comparison equal_comparison;    // the result for two equal frames, once there has been such a pair
    LIST(struct fingerprint) fingerprints; // an expected and an actual one for each frame from the first failure
    struct lag_detector lag_detector;      // used under the lossy profile, and after the first failure
    uint8_t recent_defects;                // one bit for each of the last 8 frames, the newest in bit 0
    size_t tolerated_frame_count;          // with a marginal defect
    size_t drift_frame_count;
    const struct result_entry *first_failure;
    struct result_entry *worst_entry;
};

static void finish_pair(struct video_pair *pair) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        rf_video_reader_destroy(pair->inputs[side].reader);
        rf_image_finish(&pair->inputs[side].image);
        rf_video_frame_finish(&pair->inputs[side].worst_frame);
    }
    rf_result_entry_list_finish(&pair->frame_entries.entries);
    rf_result_entry_destroy(pair->entry);
    rf_string_list_finish(&pair->mismatches);
    rf_comparison_finish(&pair->equal_comparison);
    LIST_FREE(pair->fingerprints);
    rf_lag_detector_finish(&pair->lag_detector);
}

static bool open_inputs(struct video_pair *pair, struct rf_error *error) {
    const char *paths[] = {pair->request->expected_path, pair->request->actual_path};
    enum side side_count = rf_path_is_same_file(paths[0], paths[1]) ? 1 : SIDE_COUNT;
    for (enum side side = 0; side < side_count; side++) {
        pair->inputs[side].reader = rf_video_reader_create(paths[side], MAX(pair->request->thread_count, 1), error);
        if (!pair->inputs[side].reader)
            return false;
    }
    return true;
}

static bool read_frames(struct video_pair *pair, struct rf_error *error) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct video_input *input = &pair->inputs[side];
        if (!input->reader)
            input->frame = pair->inputs[SIDE_EXPECTED].frame;
        else if (!rf_video_reader_read_frame(input->reader, &input->frame, error))
            return false;
        input->frame_count += input->frame != nullptr;
    }
    return true;
}

static void compare_ratios(struct video_pair *pair, const char *name, double expected, double actual) {
    if (!(fabs(expected - actual) <= RELATIVE_TOLERANCE * expected))
        LIST_PUSH(pair->mismatches, rf_string_format("the %s differ: expected %g, actual %g", name, expected, actual));
}

// Returns the types of the streams other than the compared one, such as "Audio, Data", or "". The caller frees it.
static char *format_other_streams(const struct video_reader *reader) {
    AUTO_BUFFER struct byte_buffer text = {};
    bool has_video = false;
    LIST_FOR_EACH (type, *rf_video_reader_get_streams(reader))
        if (!has_video && strcmp(*type, "Video") == 0)
            has_video = true;
        else
            rf_string_append_format(&text, "%s%s", text.count ? ", " : "", *type);
    return rf_string_duplicate(rf_string_from_buffer(&text));
}

static void compare_other_streams(struct video_pair *pair) {
    AUTO_STRING char *expected = format_other_streams(pair->inputs[SIDE_EXPECTED].reader);
    AUTO_STRING char *actual = format_other_streams(pair->inputs[SIDE_ACTUAL].reader);
    if (!*expected && !*actual)
        return;
    rf_result_entry_add_note(pair->entry,
                             "only the first video stream was compared; other streams: expected %s; actual %s",
                             *expected ? expected : "none", *actual ? actual : "none");
    if (strcmp(expected, actual) != 0 && rf_compare_options_are_exact(&pair->request->rules->options))
        rf_string_list_append(&pair->mismatches, "the files have different streams");
}

static void compare_color_tag(struct video_pair *pair, const char *name, const char *expected, const char *actual) {
    if (strcmp(expected, actual) != 0)
        rf_result_entry_add_note(pair->entry, "the %s tags differ: expected %s, actual %s", name, expected, actual);
}

// Needs the first frame of both inputs.
static void compare_properties(struct video_pair *pair) {
    const struct video_input *expected = &pair->inputs[SIDE_EXPECTED], *actual = &pair->inputs[SIDE_ACTUAL];
    if (!actual->reader)
        return;
    compare_ratios(pair, "frame rates", rf_video_reader_get_frame_rate(expected->reader),
                   rf_video_reader_get_frame_rate(actual->reader));
    pair->has_time_mismatch = pair->mismatches.count > 0;
    compare_ratios(pair, "pixel aspect ratios", expected->frame->pixel_aspect_ratio, actual->frame->pixel_aspect_ratio);
    compare_other_streams(pair);
    compare_color_tag(pair, "color matrix", expected->frame->tags.matrix, actual->frame->tags.matrix);
    compare_color_tag(pair, "color primaries", expected->frame->tags.primaries, actual->frame->tags.primaries);
    compare_color_tag(pair, "transfer function", expected->frame->tags.transfer, actual->frame->tags.transfer);
}

static void compare_timestamps(struct video_pair *pair) {
    double expected = pair->inputs[SIDE_EXPECTED].frame->time_seconds;
    double actual = pair->inputs[SIDE_ACTUAL].frame->time_seconds;
    if (pair->has_time_mismatch || fabs(expected - actual) <= TIME_TOLERANCE_SECONDS)
        return;
    pair->has_time_mismatch = true;
    LIST_PUSH(pair->mismatches, rf_string_format("the timestamps differ from frame %zu: expected %.3f s, actual %.3f s",
                                                 pair->totals.count, expected, actual));
}

// Leaves the frames' RGB pixels in the inputs' images.
static bool compare_pixels(struct video_pair *pair, const struct video_frame *expected,
                           const struct video_frame *actual, bool create_images, struct comparison *comparison,
                           struct rf_error *error) {
    rf_video_frame_convert(expected, &pair->inputs[SIDE_EXPECTED].image);
    rf_video_frame_convert(actual, &pair->inputs[SIDE_ACTUAL].image);
    return rf_image_comparison_init(comparison, &pair->inputs[SIDE_EXPECTED].image, &pair->inputs[SIDE_ACTUAL].image,
                                    pair->request->rules, create_images, error);
}

static bool read_frame_rows(void *frame, const struct row_buffer *rows, int first_row, int row_count) {
    rf_video_frame_convert_rows(frame, rf_row_buffer_get_row(rows, first_row), first_row, row_count);
    return true;
}

static struct row_source get_row_source(const struct video_frame *frame) {
    return (struct row_source){.width = frame->width,
                               .height = frame->height,
                               .channel_count = 3,
                               .read_rows = read_frame_rows,
                               .context = (void *)frame,
                               .is_decoded = true};
}

// Returns false if the frames need compare_pixels. Creates no images.
static bool compare_rows(const struct video_frame *expected, const struct video_frame *actual,
                         const struct rf_compare_options *options, struct comparison *comparison) {
    const struct row_source sources[] = {get_row_source(expected), get_row_source(actual)};
    if (!rf_video_frame_is_yuv420(expected) || !rf_video_frame_is_yuv420(actual) ||
        !rf_row_sources_are_comparable(sources, options))
        return false;
    struct row_comparison *rows = rf_row_comparison_create(sources, options);
    bool has_result = rf_row_comparison_measure(rows) && rf_row_comparison_get_result(rows, comparison);
    rf_row_comparison_destroy(rows);
    return has_result;
}

// `suffix` makes the names of the image files unique within the video.
static bool add_report_images(const struct video_pair *pair, struct result_entry *entry, size_t suffix,
                              const struct comparison *comparison, struct rf_error *error) {
    AUTO_STRING char *id = rf_string_format("%s-%zu", pair->request->id, suffix);
    const struct failure_images images = {.expected_image = &pair->inputs[SIDE_EXPECTED].image,
                                          .actual_image = &pair->inputs[SIDE_ACTUAL].image,
                                          .comparison = comparison};
    return rf_report_add_failure_images(pair->request->report_directory, entry, id, &images, error);
}

static void track_worst_frame(struct video_pair *pair, struct result_entry *entry) {
    if (pair->worst_entry &&
        rf_result_entry_compute_severity(entry) <= rf_result_entry_compute_severity(pair->worst_entry))
        return;
    pair->worst_entry = entry;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        rf_video_frame_copy(&pair->inputs[side].worst_frame, pair->inputs[side].frame);
}

static bool record_failure(struct video_pair *pair, struct result_entry *entry, const struct comparison *comparison,
                           struct rf_error *error) {
    const struct video_pair_request *request = pair->request;
    const struct image *difference = comparison->heatmap.pixels ? &comparison->heatmap : &comparison->difference_image;
    size_t failure_index = pair->totals.failure_count++;
    if (!pair->first_failure && request->first_difference && difference->pixels)
        rf_image_copy(request->first_difference, difference);
    if (!pair->first_failure)
        pair->first_failure = entry;
    if (request->report_directory)
        track_worst_frame(pair, entry);
    if (failure_index >= ILLUSTRATED_FAILURE_COUNT)
        return true;
    pair->frame_entries.pinned_count = pair->totals.count + 1;
    return !request->report_directory || add_report_images(pair, entry, failure_index, comparison, error);
}

static bool needs_fingerprints(const struct video_pair *pair) {
    return pair->first_failure && pair->fingerprints.count < SIDE_COUNT * OFFSET_WINDOW_FRAME_COUNT;
}

static bool record_frame(struct video_pair *pair, const struct comparison *comparison, struct rf_error *error) {
    AUTO_STRING char *name = rf_string_format("%s#%05zu", pair->request->name, pair->totals.count);
    struct result_entry *entry = rf_result_entry_create_from_comparison(name, comparison, pair->request->rules);
    entry->sequence_name = rf_string_duplicate(pair->request->name);
    entry->frames =
        (struct frame_range){.first_index = pair->totals.count, .count = 1, .failure_count = !entry->passed};
    // A note, such as one on alpha, would be repeated for every frame.
    LIST_FOR_EACH (note, entry->notes)
        if (!rf_string_list_contains(&pair->entry->notes, *note))
            rf_string_list_append(&pair->entry->notes, *note);
    rf_string_list_finish(&entry->notes);
    bool ok = entry->passed || record_failure(pair, entry, comparison, error);
    for (enum side side = 0; side < SIDE_COUNT && needs_fingerprints(pair); side++)
        LIST_PUSH(pair->fingerprints, comparison->fingerprints[side]);
    rf_frame_entries_add(&pair->frame_entries, entry);
    pair->totals.count++;
    return ok;
}

static void tolerate_drift(struct video_pair *pair, struct comparison *comparison) {
    struct rf_verdict *verdict = &comparison->verdict;
    if (verdict->status != RF_VERDICT_DEFECT || !comparison->allowance.may_be_drift ||
        !rf_lag_detector_has_slow_motion(&pair->lag_detector))
        return;
    rf_verdict_set_status(verdict, RF_VERDICT_WITHIN_LIMITS, "within the limits for a codec's drift");
    verdict->diagnosis = RF_DIAGNOSIS_NONE;
    pair->drift_frame_count++;
}

// A codec's largest errors last for a few frames, whereas a defect persists. A frame that is closer to the previous
// expected frame than to its own is late.
static void tolerate_transient_defect(struct video_pair *pair, struct comparison *comparison) {
    struct rf_verdict *verdict = &comparison->verdict;
    if (verdict->status != RF_VERDICT_DEFECT || !comparison->allowance.is_marginal ||
        pair->lag_detector.behind.run_length || __builtin_popcount(pair->recent_defects) >= MAX_RECENT_MARGINAL_COUNT)
        return;
    rf_verdict_set_status(verdict, RF_VERDICT_WITHIN_LIMITS, "within the limits for a transient artifact");
    verdict->diagnosis = RF_DIAGNOSIS_NONE;
    pair->recent_defects |= 1;
    pair->tolerated_frame_count++;
}

static bool compare_current_frames(struct video_pair *pair, struct rf_error *error) {
    const struct video_pair_request *request = pair->request;
    const struct video_frame *expected = pair->inputs[SIDE_EXPECTED].frame, *actual = pair->inputs[SIDE_ACTUAL].frame;
    compare_timestamps(pair);
    pair->recent_defects = (uint8_t)(pair->recent_defects << 1);
    const struct rf_compare_options *options = &request->rules->options;
    if ((options->profile == RF_PROFILE_LOSSY || pair->first_failure) && !rf_compare_options_exclude_pixels(options))
        rf_lag_detector_add_frames(&pair->lag_detector, expected, actual);
    // Equal frames always have the same verdict, so they are converted and measured only once.
    if (!needs_fingerprints(pair) && rf_video_frames_are_equal(expected, actual)) {
        if (!pair->equal_comparison.verdict.passed &&
            !compare_pixels(pair, expected, actual, false, &pair->equal_comparison, error))
            return false;
        return record_frame(pair, &pair->equal_comparison, error);
    }
    bool create_images = (request->report_directory && pair->totals.failure_count < ILLUSTRATED_FAILURE_COUNT) ||
                         (request->first_difference && !pair->first_failure);
    [[gnu::cleanup(rf_comparison_finish)]] struct comparison comparison = {};
    bool is_complete =
        compare_rows(expected, actual, options, &comparison) && (comparison.verdict.passed || !create_images);
    if (!is_complete && !compare_pixels(pair, expected, actual, create_images, &comparison, error))
        return false;
    tolerate_drift(pair, &comparison);
    tolerate_transient_defect(pair, &comparison);
    pair->recent_defects |= !comparison.verdict.passed;
    return record_frame(pair, &comparison, error);
}

// Reads the longer video to its end, to count its frames and to detect damage.
static bool compare_all_frames(struct video_pair *pair, struct rf_error *error) {
    const struct video_input *expected = &pair->inputs[SIDE_EXPECTED], *actual = &pair->inputs[SIDE_ACTUAL];
    if (!read_frames(pair, error))
        return false;
    compare_properties(pair);
    while (expected->frame || actual->frame) {
        if (expected->frame && actual->frame && !compare_current_frames(pair, error))
            return false;
        if (!read_frames(pair, error))
            return false;
    }
    if (expected->frame_count != actual->frame_count)
        LIST_PUSH(pair->mismatches, rf_string_format("the frame counts differ: expected %zu, actual %zu",
                                                     expected->frame_count, actual->frame_count));
    return true;
}

static bool add_worst_frame_images(struct video_pair *pair, struct rf_error *error) {
    if (!pair->worst_entry || pair->worst_entry->image_names[IMAGE_ROLE_ACTUAL])
        return true;
    [[gnu::cleanup(rf_comparison_finish)]] struct comparison comparison = {};
    if (!compare_pixels(pair, &pair->inputs[SIDE_EXPECTED].worst_frame, &pair->inputs[SIDE_ACTUAL].worst_frame, true,
                        &comparison, error))
        return false;
    return add_report_images(pair, pair->worst_entry, ILLUSTRATED_FAILURE_COUNT, &comparison, error);
}

static void report_tolerated_frames(struct video_pair *pair) {
    size_t count = pair->tolerated_frame_count;
    if (!pair->first_failure && (double)count > MAX_MARGINAL_FRACTION * (double)pair->totals.count)
        LIST_PUSH(pair->mismatches,
                  rf_string_format("%zu of %zu frames marginally exceed the limits, and only a third may", count,
                                   pair->totals.count));
    else if (count)
        rf_result_entry_add_note(pair->entry, "frames with a marginal, transient difference that passed: %zu", count);
}

static void report_drift(struct video_pair *pair) {
    size_t count = pair->drift_frame_count;
    if (!pair->first_failure && (double)count > MAX_DRIFT_FRACTION * (double)pair->totals.count)
        LIST_PUSH(pair->mismatches,
                  rf_string_format(
                      "edges have moved by under half a pixel in %zu of %zu frames, and only half of them may drift",
                      count, pair->totals.count));
    else if (count)
        rf_result_entry_add_note(pair->entry,
                                 "frames in slow motion that drifted by under half a pixel and passed: %zu", count);
}

static void complete_video_entry(struct video_pair *pair) {
    struct byte_buffer reason = {};
    rf_lag_detector_check_totals(&pair->lag_detector);
    if (pair->first_failure) {
        pair->totals.frame_offset =
            rf_frame_offset_detect(pair->fingerprints.items, pair->fingerprints.count / SIDE_COUNT);
        if (!pair->totals.frame_offset)
            pair->totals.frame_offset = pair->lag_detector.frame_offset;
        LIST_PUSH(pair->mismatches, rf_results_format_sequence_reason(pair->totals, pair->first_failure->name));
    }
    report_tolerated_frames(pair);
    report_drift(pair);
    const struct lag_detector *lag = &pair->lag_detector;
    if (lag->frame_offset && !pair->first_failure)
        LIST_PUSH(pair->mismatches,
                  rf_string_format("the actual frames run 1 frame %s, from frame %zu",
                                   lag->frame_offset > 0 ? "ahead" : "behind", lag->first_frame_index));
    LIST_FOR_EACH (mismatch, pair->mismatches)
        rf_string_append_format(&reason, "%s%s", reason.count ? "; " : "", *mismatch);
    if (!pair->mismatches.count)
        rf_string_append_format(&reason, "all %zu frames pass", pair->totals.count);
    free(pair->entry->reason);
    pair->entry->reason = (char *)reason.items;
    pair->entry->passed = !pair->mismatches.count;
    pair->entry->is_video = true;
    pair->entry->frames = pair->totals;
}

bool rf_video_pair_compare(const struct video_pair_request *request, struct result_entry_list *entries,
                           struct rf_error *error) {
    [[gnu::cleanup(finish_pair)]] struct video_pair pair = {.request = request,
                                                            .entry = rf_result_entry_create(request->name, false, "")};
    if (!open_inputs(&pair, error))
        return false;
    if (!compare_all_frames(&pair, error))
        return false;
    if (!add_worst_frame_images(&pair, error))
        return false;
    complete_video_entry(&pair);
    LIST_PUSH(*entries, pair.entry);
    pair.entry = nullptr;
    LIST_FOR_EACH (entry, pair.frame_entries.entries) {
        (*entry)->frames.frame_offset = pair.totals.frame_offset;
        LIST_PUSH(*entries, *entry);
    }
    LIST_FREE(pair.frame_entries.entries);
    return true;
}
