// Result entries, their output formats, report directories and image-diff's job.
#include "support.h"

#include "base/cleanup.h"
#include "report/console.h"
#include "report/file_copy.h"
#include "report/formatters.h"
#include "report/groups.h"
#include "report/images.h"
#include "report/page.h"
#include "report/pairs.h"
#include "report/report.h"

#define AUTO_RESULTS [[gnu::cleanup(rf_results_finish)]]

static void assert_contains(const struct byte_buffer *text, const char *expected) {
    if (!strstr(rf_string_from_buffer(text), expected))
        fail_msg("expected '%s' in:\n%s", expected, rf_string_from_buffer(text));
}

static struct result_entry *create_failing_entry(void) {
    struct result_entry *entry = rf_result_entry_create("a<b", false, "x & y");
    entry->flakiness = FLAKINESS_FLAKY;
    entry->diagnosis = RF_DIAGNOSIS_BLANK;
    entry->metrics = (struct entry_metrics){.is_measured = true,
                                            .values = {[RF_METRIC_MEAN] = 0.5, [RF_METRIC_CHANGED_PIXELS] = 7},
                                            .bounds = {.x = 1, .y = 2, .width = 3, .height = 4}};
    entry->reproduce_command = rf_string_duplicate("render-test s.lua");
    entry->image_names[IMAGE_ROLE_ACTUAL] = rf_string_duplicate("images/0-actual.png");
    entry->proposal.file_name = rf_string_duplicate("a.png");
    entry->proposal.replaced_digest = rf_hash_compute_digest("old", 3);
    entry->proposal.has_inputs = true;
    LIST_PUSH(entry->proposal.inputs,
              (struct input_digest){.path = rf_string_duplicate("scene.lua"), .digest = rf_hash_compute_digest("", 0)});
    rf_string_list_append(&entry->changed_objects, "crystal");
    rf_result_entry_add_note(entry, "note %d", 1);
    rf_result_entry_add_note(entry, "note %d", 2);
    return entry;
}

static void init_sample_results(struct results *results) {
    rf_results_init(results, "render-test");
    rf_results_add_entry(results, create_failing_entry());
    rf_results_add_entry(results, rf_result_entry_create("quiet", true, "identical"));
    rf_results_add_worker_output(results, "crashed", nullptr,
                                 &(struct rf_error){.code = RF_ERROR_SUBPROCESS, .message = "killed"});
}

TEST(entry_round_trips_through_worker_message) {
    AUTO_RESULTS struct results sent = {.program = "render-test"}, received = sent;
    AUTO_BUFFER struct byte_buffer message = {}, expected = {}, actual = {};
    rf_results_add_entry(&sent, create_failing_entry());
    rf_results_add_entry(&sent, rf_result_entry_create_from_error("b", &(struct rf_error){.code = RF_ERROR_SYNTAX}));
    sent.entries.items[1]->is_fatal = true;
    LIST_FOR_EACH (entry, sent.entries)
        rf_result_entry_serialize(*entry, &message);
    rf_results_add_worker_output(&received, "unused", &message, nullptr);
    rf_results_format_json(&expected, &sent, true);
    rf_results_format_json(&actual, &received, true);
    assert_string_equal(rf_string_from_buffer(&actual), rf_string_from_buffer(&expected));
    assert_int_equal(received.max_error_code, RF_ERROR_SYNTAX);
    assert_true(received.has_fatal_error);
}

TEST(json_has_documented_keys_and_parses_back) {
    AUTO_RESULTS struct results results;
    AUTO_BUFFER struct byte_buffer text = {};
    init_sample_results(&results);
    rf_results_format_json(&text, &results, true);
    assert_contains(&text, "{\"program\":\"render-test\",\"format\":1,\"pass\":false,\"checked\":[],\"pairs\":[");
    assert_contains(&text, "\"mean_levels\":0.5,\"pixel_levels\":0,\"changed_pixels\":7,\"bounds\":{\"x\":1,\"y\":2,");
    assert_contains(&text, "\"diagnosis\":\"blank\",\"flaky\":true,\"notes\":[\"note 1\",\"note 2\"]");
    assert_contains(&text, "{\"name\":\"quiet\",\"pass\":true,\"reason\":\"identical\"}");
    assert_contains(&text, "{\"name\":\"crashed\",\"pass\":false,\"reason\":\"killed\",\"error\":true}");

    struct stored_results stored;
    assert_true(rf_stored_results_parse(&stored, &text));
    assert_int_equal(stored.entries.count, 3);
    const struct golden_proposal *proposal = &stored.entries.items[0].proposal;
    assert_string_equal(stored.entries.items[0].image_names[IMAGE_ROLE_ACTUAL], "images/0-actual.png");
    assert_string_equal(proposal->file_name, "a.png");
    assert_string_equal(proposal->replaced_digest.hex, rf_hash_compute_digest("old", 3).hex);
    assert_string_equal(proposal->inputs.items[0].path, "scene.lua");
    assert_null(stored.entries.items[1].proposal.file_name);
    rf_stored_results_finish(&stored);
}

TEST(formatters_escape_text_and_count_errors) {
    AUTO_RESULTS struct results results;
    AUTO_BUFFER struct byte_buffer junit = {}, markdown = {}, text = {}, html = {};
    init_sample_results(&results);
    rf_report_format_junit(&junit, &results);
    assert_contains(&junit, "tests=\"3\" failures=\"1\" errors=\"1\"");
    assert_contains(&junit, ">x &#38; y\nnote 1\nnote 2\nrender-test s.lua</failure>");
    rf_report_format_markdown(&markdown, &results);
    assert_contains(&markdown, "| a&#60;b | x &#38; y |\n");
    rf_report_format_text(&text, &results);
    assert_string_equal(rf_string_from_buffer(&text),
                        "FAIL a<b: x & y\n     note 1\n     note 2\nFAIL crashed: killed\n1 passed, 2 failed\n");
    rf_report_format_html(&html, ".", &results);
    assert_contains(&html, "a\\u003cb");
}

TEST(skips_durations_retries_and_output_reach_every_format) {
    AUTO_RESULTS struct results results = {.program = "render-test"};
    AUTO_BUFFER struct byte_buffer junit = {}, json = {}, text = {};
    struct result_entry *flaky = rf_result_entry_create("retried", true, "identical");
    flaky->flakiness = FLAKINESS_FLAKY;
    flaky->attempt_count = 2;
    flaky->duration_seconds = 1.5;
    struct result_entry *failed = rf_result_entry_create("broken", false, "exited with status 1");
    failed->command_output = rf_string_duplicate("a < b\nc\n");
    rf_results_add_entry(&results, flaky);
    rf_results_add_entry(&results, failed);
    rf_results_add_entry(&results, rf_result_entry_create_skipped("vulkan", "no driver"));
    rf_report_format_junit(&junit, &results);
    assert_contains(&junit, "failures=\"1\" errors=\"0\" skipped=\"1\" time=\"1.500\">");
    assert_contains(&junit, "name=\"retried\" time=\"1.500\">\n      <flakyFailure ");
    assert_contains(&junit, "</failure>\n      <system-out>a &#60; b&#10;c&#10;</system-out>");
    assert_contains(&junit, "<skipped message=\"no driver\">");
    rf_results_format_json(&json, &results, true);
    assert_contains(&json, "\"duration_seconds\":1.5,\"attempts\":2,\"flaky\":true}");
    assert_contains(&json, "\"output\":\"a < b\\nc\\n\"}");
    assert_contains(&json, "\"reason\":\"no driver\",\"skipped\":true}");
    rf_report_format_text(&text, &results);
    assert_string_equal(rf_string_from_buffer(&text),
                        "skip vulkan: no driver\nFLAKY retried: identical\nFAIL broken: exited with status 1\n"
                        "     | a < b\n     | c\n1 passed (1 flaky), 1 failed, 1 skipped\n");
}

static struct result_entry *add_measured_failure(struct results *results, const char *object_name, double levels) {
    AUTO_STRING char *name = rf_string_format("case-%zu", results->entries.count);
    struct result_entry *entry = rf_result_entry_create(name, false, "differs");
    entry->metrics = (struct entry_metrics){.is_measured = true, .values = {[RF_METRIC_WINDOW] = levels}};
    rf_string_list_append(&entry->changed_objects, object_name);
    rf_results_add_entry(results, entry);
    return entry;
}

TEST(one_change_is_one_group_and_hides_no_other_failure) {
    AUTO_RESULTS struct results results = {.program = "render-test"};
    AUTO_BUFFER struct byte_buffer text = {}, markdown = {};
    for (int i = 0; i < 600; i++)
        rf_string_list_append(&add_measured_failure(&results, i % 2 ? "floor" : "wall", i / 10.0)->changed_objects,
                              "crystal");
    add_measured_failure(&results, "moon", 100);
    add_measured_failure(&results, "crystal", 1)->diagnosis = RF_DIAGNOSIS_FLIPPED_Y;
    rf_results_find_groups(&results);
    assert_int_equal(results.groups.count, 3);
    assert_string_equal(results.groups.items[0].name, "pixels differ: moon");
    assert_int_equal(results.groups.items[1].entry_indices.count, 600);
    rf_report_format_text(&text, &results);
    assert_string_equal(
        rf_string_from_buffer(&text),
        "FAIL case-600: differs\nFAIL case-601: differs\nGROUP of 600 failures: pixels differ: crystal\n"
        "FAIL case-599: differs\nFAIL case-598: differs\nFAIL case-597: differs\n"
        "     and 597 more in this group; --report, --junit and --json list them\n"
        "0 passed, 602 failed\n");
    rf_report_format_markdown(&markdown, &results);
    assert_contains(&markdown, "| --- |\n| case-599 and 599 more | pixels differ&#58; crystal |\n| case-600 |");
}

enum change_kind : int { CHANGE_TINT, CHANGE_SHIFT, CHANGE_MISSING_OBJECT, CHANGE_LOCAL_COLOR, CHANGE_KIND_COUNT };

// Each case has another scene, and one in ten has another diagnosis, as a simple image may.
static void add_changed_case(struct results *results, enum change_kind kind, int index) {
    static const enum rf_diagnosis diagnoses[CHANGE_KIND_COUNT][3] = {
        [CHANGE_TINT] = {RF_DIAGNOSIS_NONE, RF_DIAGNOSIS_SRGB_ENCODED_TWICE, RF_DIAGNOSIS_AREA_TINTED},
        [CHANGE_SHIFT] = {RF_DIAGNOSIS_SHIFTED_UP_LEFT, RF_DIAGNOSIS_SHIFTED_LEFT, RF_DIAGNOSIS_NONE},
        [CHANGE_MISSING_OBJECT] = {RF_DIAGNOSIS_NONE, RF_DIAGNOSIS_BLANK, RF_DIAGNOSIS_REGION_DIFFERS}};
    AUTO_STRING char *object_name = rf_string_format("model-%d", index % 30);
    struct result_entry *entry = add_measured_failure(results, object_name, 10);
    entry->diagnosis = diagnoses[kind][index % 20 < 18 ? 0 : index % 20 - 17];
    if (kind == CHANGE_MISSING_OBJECT)
        rf_string_list_append(&entry->changed_objects, "crystal");
    if (kind == CHANGE_TINT)
        memset(entry->fingerprints[1].samples, 9, sizeof entry->fingerprints[1].samples);
}

TEST(one_change_is_one_group_across_scenes_and_diagnoses) {
    static const char *const expected_names[] = {"pixels differ", "shifted a pixel up and left",
                                                 "pixels differ: crystal", "pixels differ"};
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        AUTO_RESULTS struct results results = {.program = "render-test"};
        for (int i = 0; i < 600; i++)
            add_changed_case(&results, kind, i);
        add_measured_failure(&results, "model-0", 1)->diagnosis = RF_DIAGNOSIS_FLIPPED_Y;
        rf_results_find_groups(&results);
        assert_int_equal(results.groups.count, 2);
        assert_int_equal(results.groups.items[0].entry_indices.count, 600);
        assert_string_equal(results.groups.items[0].name, expected_names[kind]);
    }
}

TEST(invalid_utf8_is_replaced) {
    AUTO_RESULTS struct results results = {};
    rf_results_add_entry(&results, rf_result_entry_create("caf\xE9", true, "café"));
    assert_string_equal(results.entries.items[0]->name, "caf?");
    assert_string_equal(results.entries.items[0]->reason, "café");
}

TEST(sequence_records_first_failure) {
    AUTO_RESULTS struct results results = {};
    for (int i = 0; i < 5; i++) {
        struct result_entry *entry = rf_result_entry_create("frame", i < 2, "");
        entry->sequence_name = rf_string_duplicate(i == 0 ? "single" : "walk");
        rf_results_add_entry(&results, entry);
    }
    rf_results_find_sequences(&results);
    assert_int_equal(results.sequences.count, 1);
    assert_int_equal(results.sequences.items[0].first_index, 1);
    assert_int_equal(results.sequences.items[0].entry_count, 4);
    assert_int_equal(results.sequences.items[0].first_failure_index, 2);
}

TEST(image_names_cannot_leave_image_directory) {
    assert_owned_string(rf_report_get_image_path("r", "images/a.png"), "r/images/a.png");
    const char *names[] = {nullptr, "a.png", "/images/a.png", "images/../a.png"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        AUTO_STRING char *path = rf_report_get_image_path("r", names[i]);
        assert_null(path);
    }
}

TEST(report_replaces_only_earlier_report) {
    struct rf_error error;
    struct stored_results stored;
    AUTO_RESULTS struct results results;
    init_sample_results(&results);
    write_text("report/images/0-actual.png", "listed");
    write_text("report/images/other.png", "not listed");
    assert_success(rf_report_write_files("report", &results, &error), &error);
    assert_true(rf_report_can_overwrite_junit("report/junit.xml"));
    assert_false(rf_report_can_overwrite_junit("report/summary.md"));
    assert_success(rf_report_prepare_directory("report", &error), &error);
    assert_false(rf_path_exists("report/images/0-actual.png"));
    assert_true(rf_path_exists("report/images/other.png"));
    assert_error_code(rf_report_read_results("report", &stored, &error), &error, RF_ERROR_FILE_NOT_FOUND);
    write_text("report/results.json", "{\"format\": 2, \"pairs\": []}");
    assert_error_code(rf_report_read_results("report", &stored, &error), &error, RF_ERROR_UNSUPPORTED_FORMAT);
    write_text("site/index.html", "unrelated");
    assert_error_code(rf_report_prepare_directory("site", &error), &error, RF_ERROR_WOULD_OVERWRITE);
}

static void ignore_progress(size_t, size_t) {}

static bool compare_pairs(struct pairs_request request, struct results *results, struct rf_error *error) {
    request.rules = rf_rule_settings_get_defaults();
    request.on_progress = ignore_progress;
    return rf_pairs_compare_images(&request, results, error);
}

TEST(directories_give_one_entry_per_name) {
    struct rf_error error;
    AUTO_RESULTS struct results results = {};
    write_image("a/1.png", create_test_image(8, 8, 3));
    write_image("b/1.png", create_test_image(8, 8, 3));
    write_image("b/2.png", create_test_image(8, 8, 3));
    write_text("a/3.png", "not an image");
    const struct pairs_request request = {.expected_path = "a", .actual_path = "b", .report_directory = "report"};
    assert_success(compare_pairs(request, &results, &error), &error);
    assert_int_equal(results.entries.count, 3);
    assert_true(results.entries.items[0]->passed);
    assert_string_equal(results.entries.items[1]->accept_prefix, "image-diff a b");
    assert_true(rf_path_exists("report/images/1-actual.png"));
    assert_int_equal(results.entries.items[2]->error_code, RF_ERROR_FILE_CORRUPT);
}

TEST(other_files_are_listed_as_skipped) {
    struct rf_error error;
    AUTO_RESULTS struct results results = {};
    write_image("a/1.png", create_test_image(8, 8, 3));
    write_image("a/._image.png", create_test_image(8, 8, 3));
    run_command("cp -r a b && printf '\\0\\5\\26\\7' > b/._1.png && touch a/notes.txt && mkfifo b/pipe b/pipe.png");
    assert_success(compare_pairs((struct pairs_request){.expected_path = "a", .actual_path = "b"}, &results, &error),
                   &error);
    const char *skipped_names[] = {"._1.png", "notes.txt", "pipe"};
    assert_int_equal(results.entries.count, 6);
    assert_int_equal(results.skip_count, ARRAY_SIZE(skipped_names));
    assert_int_equal(results.entries.items[2]->error_code, RF_ERROR_FILE_READ);
    for (size_t i = 0; i < ARRAY_SIZE(skipped_names); i++)
        assert_string_equal(results.entries.items[3 + i]->name, skipped_names[i]);
}

TEST(report_removes_interrupted_images_and_keeps_foreign_ones) {
    struct rf_error error;
    AUTO_RESULTS struct results results = {};
    write_image("a/1.png", create_test_image(8, 8, 3));
    write_image("b/1.png", create_test_image(8, 9, 3));
    // As in an interrupted run, the images are written and results.json is not.
    const struct pairs_request request = {.expected_path = "a", .actual_path = "b", .report_directory = "report"};
    assert_success(compare_pairs(request, &results, &error), &error);
    assert_success(rf_report_add_video("report", results.entries.items[0], "0", "a/1.png", &error), &error);
    assert_success(rf_report_prepare_directory("report", &error), &error);
    run_command("rmdir report/images");
    write_text("report/images/0-expected.png", "foreign");
    assert_error_code(compare_pairs(request, &results, &error), &error, RF_ERROR_WOULD_OVERWRITE);
    run_command("grep -q foreign report/images/0-expected.png");
}

static bool accept_value(const char *value, struct rf_error *error) {
    AUTO_RESULTS struct results results = {};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list values = {};
    rf_string_list_append(&values, value);
    return compare_pairs((struct pairs_request){.expected_path = "a", .actual_path = "b", .accepted_files = values},
                         &results, error);
}

TEST(accept_installs_only_the_compared_file) {
    struct rf_error error;
    AUTO_RESULTS struct results results = {};
    write_image("a/gone.png", create_test_image(8, 8, 3));
    write_image("a/it's.png", create_test_image(8, 8, 3));
    write_image("b/it's.png", create_test_image(8, 9, 3));
    run_command("printf 'Pf\\n1 1\\n-1\\n\\0\\0\\300\\177' > b/nan.pfm");
    assert_success(compare_pairs((struct pairs_request){.expected_path = "a", .actual_path = "b"}, &results, &error),
                   &error);
    const struct result_entry *removed = results.entries.items[0], *changed = results.entries.items[1];
    assert_null(results.entries.items[2]->accept_command);

    uint64_t checksum = 0;
    assert_success(rf_file_compute_checksum("b/nan.pfm", &checksum, &error), &error);
    AUTO_STRING char *nan_value = rf_string_format("%016llx:nan.pfm", (unsigned long long)checksum);
    assert_error_code(accept_value(nan_value, &error), &error, RF_ERROR_NOT_PERMITTED);
    assert_error_code(accept_value("missing:it's.png", &error), &error, RF_ERROR_STALE_INPUT);
    assert_error_code(accept_value("missing:../b/nan.pfm", &error), &error, RF_ERROR_UNKNOWN_NAME);
    assert_error_code(accept_value("gone.png", &error), &error, RF_ERROR_INVALID_ARGUMENT);

    write_image("b/it's.png", create_test_image(8, 10, 3));
    expect_command(2, "has changed since", "%s %s", removed->accept_command, changed->accept_argument);
    assert_true(rf_path_exists("a/gone.png"));
    write_image("b/it's.png", create_test_image(8, 9, 3));
    run_command("%s %s && cmp a/it* b/it* && test ! -e a/gone.png", removed->accept_command, changed->accept_argument);
}

TEST(damaged_file_hides_no_other_failure) {
    write_image("a/1.png", create_test_image(8, 8, 3));
    write_image("b/1.png", create_test_image(8, 9, 3));
    write_text("b/2.png", "damaged");
    expect_command(2, "FAIL 1.png", "image-diff a b");
}

TEST(invalid_paths_have_specific_codes) {
    static const struct {
        struct pairs_request request;
        enum rf_error_code code;
    } cases[] = {
        {{.expected_path = "missing", .actual_path = "a"}, RF_ERROR_FILE_NOT_FOUND},
        {{.expected_path = "a", .actual_path = "a/1.png"}, RF_ERROR_INVALID_ARGUMENT},
        {{.expected_path = "empty", .actual_path = "empty"}, RF_ERROR_EMPTY_INPUT},
        {{.expected_path = "a/new", .actual_path = "a", .update_expected = true}, RF_ERROR_CONFLICTING_OPTIONS},
        {{.expected_path = "a", .actual_path = "a", .output_path = "a/out"}, RF_ERROR_WOULD_OVERWRITE},
    };
    write_image("a/1.png", create_test_image(8, 8, 3));
    write_text("empty/notes.txt", "text");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rf_error error;
        AUTO_RESULTS struct results results = {};
        assert_error_code(compare_pairs(cases[i].request, &results, &error), &error, cases[i].code);
    }
}

TEST_MAIN(TEST_ENTRY(entry_round_trips_through_worker_message), TEST_ENTRY(json_has_documented_keys_and_parses_back),
          TEST_ENTRY(formatters_escape_text_and_count_errors),
          TEST_ENTRY(skips_durations_retries_and_output_reach_every_format),
          TEST_ENTRY(one_change_is_one_group_and_hides_no_other_failure),
          TEST_ENTRY(one_change_is_one_group_across_scenes_and_diagnoses), TEST_ENTRY(invalid_utf8_is_replaced),
          TEST_ENTRY(sequence_records_first_failure), TEST_ENTRY(image_names_cannot_leave_image_directory),
          TEST_ENTRY(report_replaces_only_earlier_report), TEST_ENTRY(directories_give_one_entry_per_name),
          TEST_ENTRY(other_files_are_listed_as_skipped),
          TEST_ENTRY(report_removes_interrupted_images_and_keeps_foreign_ones),
          TEST_ENTRY(accept_installs_only_the_compared_file), TEST_ENTRY(damaged_file_hides_no_other_failure),
          TEST_ENTRY(invalid_paths_have_specific_codes))
