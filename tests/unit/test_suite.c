// Running, updating, pruning, accepting and auditing suites. Every suite is s.lua unless a request names another.
#include "support.h"

#include <stdio.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "gpu/context.h"
#include "report/report.h"
#include "suite/accept.h"
#include "suite/audit.h"
#include "suite/suite.h"

#define DEFAULTS "defaults { size = '96x54' } "

// The outputs of the last call of run_suite, audit_suite or accept_report.
static struct results results;
static struct rf_error error;

static void ignore_progress(size_t, size_t) {}

static struct suite_request complete_request(struct suite_request request) {
    request.path = request.path ? request.path : "s.lua";
    request.device_index = DEVICE_SOFTWARE;
    request.report_progress = ignore_progress;
    rf_results_finish(&results);
    rf_results_init(&results, "render-test");
    return request;
}

static bool run_suite(struct suite_request request) {
    request = complete_request(request);
    if (!rf_suite_run(&request, &results, &error))
        return false;
    return !request.report_directory || rf_report_write_files(request.report_directory, &results, &error);
}

static bool audit_suite(void) {
    const struct suite_request request = complete_request((struct suite_request){});
    return rf_suite_run_audit(&request, &results, &error);
}

static bool accept_report(const char *suite_path, const char *report_directory) {
    const struct suite_request suite = complete_request((struct suite_request){.path = suite_path});
    struct accept_request request = {};
    AUTO_BUFFER struct byte_buffer log = {};
    rf_string_list_append(&request.report_directories, report_directory);
    bool is_accepted = rf_suite_accept_goldens(&suite, &request, &log, &error);
    rf_string_list_finish(&request.report_directories);
    return is_accepted;
}

// Runs a suite with the request fields that follow `expected_failure_count`.
#define expect_failures(expected_failure_count, ...)                                                                   \
    do {                                                                                                               \
        assert_success(run_suite((struct suite_request){__VA_ARGS__}), &error);                                        \
        assert_int_equal(results.failure_count, expected_failure_count);                                               \
    } while (false)

static const struct result_entry *get_entry(const char *name) {
    LIST_FOR_EACH (entry, results.entries)
        if (strcmp((*entry)->name, name) == 0)
            return *entry;
    fail_msg("there is no entry '%s'", name);
    abort();
}

static void assert_entry_mentions(const char *name, const char *text) {
    const struct result_entry *entry = get_entry(name);
    LIST_FOR_EACH (note, entry->notes)
        if (strstr(*note, text))
            return;
    if (!strstr(entry->reason, text))
        fail_msg("expected '%s' in the notes or in the reason '%s'", text, entry->reason);
}

TEST(update_writes_only_failing_goldens) {
    write_text("s.lua", DEFAULTS "case('a', {}) case('b', {})");
    expect_failures(0, .update = true);
    assert_int_equal(link("s-goldens/a.png", "a") | link("s-goldens/b.png", "b"), 0);
    write_text("s.lua", DEFAULTS "case('a', {}) case('b', { hide = 'tree-2' })");
    expect_failures(1);
    assert_entry_mentions("b", ": tree-2");
    expect_failures(0, .update = true);
    assert_true(rf_path_is_same_file("a", "s-goldens/a.png"));
    assert_false(rf_path_is_same_file("b", "s-goldens/b.png"));
}

TEST(update_replaces_corrupt_golden) {
    write_text("s.lua", DEFAULTS "case('a', {})");
    expect_failures(0, .update = true);
    for (off_t size = 400; size >= 0; size -= 400) {
        assert_int_equal(truncate("s-goldens/a.png", size), 0);
        expect_failures(1);
        assert_in_range(get_entry("a")->error_code, RF_ERROR_FILE_TRUNCATED, RF_ERROR_FILE_CORRUPT);
        assert_entry_mentions("a", "a.png");
        assert_false(results.has_fatal_error);
        expect_failures(0, .update = true);
        expect_failures(0);
    }
}

TEST(update_rejects_unsuitable_images) {
    copy_input("goldens/black.glsl", "black.glsl");
    copy_input("goldens/rejected-images.lua", "s.lua");
    expect_failures(5, .update = true, .report_directory = "report");
    assert_int_equal(get_entry("typo")->error_code, RF_ERROR_UNKNOWN_NAME);
    assert_entry_mentions("typo", "s.lua:6: unknown flag --swril");
    assert_int_equal(get_entry("wrong")->error_code, RF_ERROR_FILE_NOT_FOUND);
    expect_command(0, "= allowed.png =", "echo = $(ls s-goldens) =");
    assert_error_code(accept_report("s.lua", "report"), &error, RF_ERROR_EMPTY_INPUT);
}

TEST(must_fail_requires_expected_message) {
    copy_input("goldens/must-fail-cases.lua", "s.lua");
    expect_failures(3);
    assert_true(get_entry("right")->passed);
    assert_entry_mentions("other", "'pale'");
    assert_entry_mentions("other", "too dark");
    assert_entry_mentions("passes", "must fail: x");
    assert_int_equal(get_entry("error")->error_code, RF_ERROR_UNKNOWN_NAME);
    assert_entry_mentions("error", "s.lua:6: ");
    assert_entry_mentions("error", "'dor'");
}

TEST(case_has_own_limits_and_mask) {
    write_text("s.lua", DEFAULTS "case('a', { swirl = 0 })");
    expect_failures(0, .update = true);
    write_text("s.lua", DEFAULTS "case('a', { swirl = 2, ignore = { 25, 0, 46, 54 } })");
    expect_failures(0);
    write_text("s.lua", DEFAULTS
               "case('a', { swirl = 2, max_outlier_levels = 200, max_bias_levels = 9, max_window_levels = 200 })");
    expect_failures(0);
    expect_failures(1, .profile = "exact");
    assert_int_equal(get_entry("a")->error_code, RF_OK);
    write_image("mask.png", create_test_image(8, 8, 3));
    write_text("s.lua", DEFAULTS "case('a', { mask = 's-goldens/../mask.png' })");
    expect_failures(1);
    assert_int_equal(get_entry("a")->error_code, RF_ERROR_SIZE_MISMATCH);
    assert_entry_mentions("a", "s-goldens/../mask.png");
    assert_entry_mentions("a", "8x8");
}

TEST(small_depth_change_fails) {
    write_text("wall.lua", "world('w', {}):add(plane { size = 3, position = { 0, 1, param('z', { default = 0, min = 0, "
                           "max = 9 }) } }) path('p', {})");
    write_text("s.lua", "defaults { scene = 'wall.lua', size = '64x36', pass = 'depth' } case('a', {}) case('b', { z = "
                        "0.02, golden = 'a' })");
    expect_failures(1, .update = true);
    assert_false(get_entry("b")->passed);
    assert_entry_mentions("b", "outlier-levels");
}

TEST(portal_is_named_for_its_shader) {
    write_text("door.frag",
               "uniform float tint; vec4 shade(Surface s) { return vec4(tint * view_color(s.screen), 1.0); }");
    copy_input("sources/portal-with-shader.lua", "door.lua");
    write_text("s.lua",
               "defaults { scene = 'door.lua', size = '64x36' } case('a', {}) case('b', { tint = 0.5, golden = 'a' })");
    expect_failures(1, .update = true);
    assert_entry_mentions("b", ": door");
}

TEST(prune_deletes_nothing_after_error) {
    write_text("s.lua", DEFAULTS "case('a', { times = { 0 } })");
    expect_failures(0, .update = true);
    write_text("s.lua", DEFAULTS "case('a', { tims = { 0 } })");
    expect_failures(2, .prune = true);
    assert_entry_mentions("a_t=0.png", "kept");
    assert_true(rf_path_exists("s-goldens/a_t=0.png"));
    assert_error_code(run_suite((struct suite_request){.prune = true, .shard = {.index = 1, .count = 2}}), &error,
                      RF_ERROR_CONFLICTING_OPTIONS);
}

TEST(renamed_suite_prunes_its_orphans) {
    write_text("old.lua", DEFAULTS "case('a', {}) case('b', {})");
    expect_failures(0, .path = "old.lua", .update = true);
    assert_int_equal(remove("old.lua") | rename("old-goldens", "s-goldens"), 0);
    write_text("s.lua", DEFAULTS "case('a', {})");
    expect_failures(1);
    assert_false(get_entry("b.png")->passed);
    expect_failures(0, .prune = true);
    assert_true(rf_path_exists("s-goldens/a.png"));
    assert_false(rf_path_exists("s-goldens/b.png"));
}

TEST(suites_sharing_directory_keep_their_goldens) {
    write_text("a/s.lua", DEFAULTS "case('a', {})");
    write_text("b/s.lua", DEFAULTS "case('b', {})");
    run_command("mkdir shared && ln -s ../shared a/s-goldens && ln -s ../shared b/s-goldens");
    for (int i = 0; i < 3; i++)
        expect_failures(0, .path = i == 1 ? "b/s.lua" : "a/s.lua", .update = true, .prune = true);
    assert_true(rf_path_exists("shared/a.png") && rf_path_exists("shared/b.png"));
    write_text("b/s.lua", DEFAULTS "case('a', { start = 2 })");
    expect_failures(2, .path = "b/s.lua", .update = true);
    assert_int_equal(get_entry("a")->error_code, RF_ERROR_WOULD_OVERWRITE);
    assert_true(results.has_fatal_error);
}

TEST(accept_requires_identical_suite) {
    write_text("a/s.lua", DEFAULTS "case('a', {})");
    write_text("copy/s.lua", DEFAULTS "case('a', {})");
    write_text("other/s.lua", DEFAULTS "case('a', { start = 1 })");
    expect_failures(1, .path = "a/s.lua", .report_directory = "report");
    assert_error_code(accept_report("other/s.lua", "report"), &error, RF_ERROR_STALE_INPUT);
    assert_success(accept_report("copy/s.lua", "report"), &error);
    expect_failures(0, .path = "copy/s.lua", .profile = "exact");
}

TEST(audit_lists_undetected_mutations) {
    copy_input("goldens/audited-scene.lua", "scene.lua");
    copy_input("goldens/audited-suite.lua", "s.lua");
    expect_failures(0, .update = true);
    assert_success(audit_suite(), &error);
    assert_int_equal(results.entries.count, 5);
    assert_int_equal(results.failure_count, 2);
    assert_false(get_entry("scene.lua: nudge idle")->passed);
    assert_false(get_entry("scene.lua: hide unseen")->passed);
    assert_entry_mentions("scene.lua: slip time", "it is still");
    run_command("sed -i 's/slip time/slip tim/' s.lua");
    assert_error_code(audit_suite(), &error, RF_ERROR_SCRIPT);
    assert_error_mentions(&error, "s.lua:2: ");
    assert_error_mentions(&error, "'scene.lua: slip tim'");
    run_command("sed -i 's/scene =/audit = false, &/; s/survivor.*//' s.lua");
    assert_error_code(audit_suite(), &error, RF_ERROR_EMPTY_INPUT);
}

static void check_invalid_suite(const char *input, const char *message) {
    copy_input(input, "s.lua");
    expect_failures(1, .update = true);
    assert_entry_mentions("a", message);
    assert_false(rf_path_exists("s-goldens"));
}

TEST(invalid_case_fails_without_golden) {
    assert_int_equal(for_each_input("goldens/invalid-suites", check_invalid_suite), 6);
}

TEST(invalid_declarations_have_code_and_location) {
    static const struct {
        const char *source;
        enum rf_error_code code;
        const char *expected_text;
    } cases[] = {
        {"case('a', {}, not_blank())", RF_ERROR_SCRIPT, "s.lua:1: a case takes"},
        {"case('é', {}) case('É', {})", RF_ERROR_SCRIPT, "É.png"},
        {"case('c', { images = 'a.png', swirl = 2 })", RF_ERROR_SCRIPT, "s.lua:1: 'swirl'"},
        {"case('c', { command = { 'true', '{out}' } })", RF_ERROR_NOT_PERMITTED, "--allow-commands"},
        {"local unused", RF_ERROR_EMPTY_INPUT, "s.lua"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_text("s.lua", "%s", cases[i].source);
        assert_error_code(run_suite((struct suite_request){}), &error, cases[i].code);
        assert_error_mentions(&error, cases[i].expected_text);
    }
}

TEST(failed_simulation_restarts) {
    copy_input("goldens/failing-simulation-scene.lua", "scene.lua");
    copy_input("goldens/failing-simulation-suite.lua", "s.lua");
    expect_failures(1);
    assert_entry_mentions("a", "scene.lua:2: half");
}

TEST(image_and_region_methods_give_computed_values) {
    write_image("a.png", create_test_image(8, 8, 3));
    static const char pfm[] = "Pf\n3 1\n-1\n\0\0\x80\x7F\0\0\xC0\x7F\0\0\0\x3F";
    assert_success(rf_file_write("b.pfm", pfm, sizeof pfm - 1, &error), &error);
    copy_input("sources/image-methods.lua", "s.lua");
    expect_failures(3);
    assert_string_equal(get_entry("non-finite")->reason, "holds");
    assert_string_equal(get_entry("values")->reason, "holds");
    assert_int_equal(get_entry("outside")->error_code, RF_ERROR_OUT_OF_RANGE);
    assert_int_equal(get_entry("empty")->error_code, RF_ERROR_EMPTY_INPUT);
    assert_int_equal(get_entry("unknown")->error_code, RF_ERROR_UNKNOWN_NAME);
}

TEST(second_run_detects_flakiness) {
    write_image("a.png", create_test_image(64, 40, 3));
    run_command("ffmpeg -v error -i a.png -vf vflip b.png");
    write_text("s.lua", "case('c', { command = { 'sh', 'draw', '{out}' } })");
    write_text("draw", "cp a.png \"$1/x.png\"");
    expect_failures(0, .allows_commands = true, .update = true);
    write_text("draw", "cp b.png \"$1/x.png\"");
    expect_failures(1, .allows_commands = true);
    assert_int_equal(get_entry("c/x.png")->flakiness, FLAKINESS_STABLE);
    assert_entry_mentions("c/x.png", "identical");
    write_text("draw", "rm toggle && cp a.png \"$1/x.png\" || { touch toggle; cp b.png \"$1/x.png\"; }");
    expect_failures(1, .allows_commands = true, .update = true);
    assert_int_equal(get_entry("c/x.png")->flakiness, FLAKINESS_FLAKY);
    assert_entry_mentions("c/x.png", "second run, flipped upside down");
    run_command("image-diff a.png s-goldens/c/x.png");
}

TEST_MAIN(TEST_ENTRY(update_writes_only_failing_goldens), TEST_ENTRY(update_replaces_corrupt_golden),
          TEST_ENTRY(update_rejects_unsuitable_images), TEST_ENTRY(must_fail_requires_expected_message),
          TEST_ENTRY(case_has_own_limits_and_mask), TEST_ENTRY(small_depth_change_fails),
          TEST_ENTRY(portal_is_named_for_its_shader), TEST_ENTRY(prune_deletes_nothing_after_error),
          TEST_ENTRY(renamed_suite_prunes_its_orphans), TEST_ENTRY(suites_sharing_directory_keep_their_goldens),
          TEST_ENTRY(accept_requires_identical_suite), TEST_ENTRY(audit_lists_undetected_mutations),
          TEST_ENTRY(invalid_case_fails_without_golden), TEST_ENTRY(invalid_declarations_have_code_and_location),
          TEST_ENTRY(failed_simulation_restarts), TEST_ENTRY(image_and_region_methods_give_computed_values),
          TEST_ENTRY(second_run_detects_flakiness))
