// Suites of files and commands: run options, globs, rules, parameters and platforms. Every suite is s.lua.
#include "support.h"

#include <string.h>

#include "base/cleanup.h"
#include "gpu/context.h"
#include "image/metadata.h"
#include "options/glob.h"
#include "report/report.h"
#include "suite/accept.h"
#include "suite/golden.h"
#include "suite/suite.h"

#define SHELL_COMMAND(script) "command = { 'sh', '-c', [[" script "]], '{out}' }"
#define STRING_LIST(text) {.items = (char *[]){(char[]){text}}, .count = 1}

// The outputs of the last call of run_suite or accept_report.
static struct results results;
static struct rf_error error;

static void ignore_progress(size_t, size_t) {}

// A zeroed device_index selects the software device.
static bool run_suite(struct suite_request request) {
    request.path = "s.lua";
    request.allows_commands = true;
    request.device_index = request.device_index ? request.device_index : DEVICE_SOFTWARE;
    request.report_progress = ignore_progress;
    rf_results_finish(&results);
    rf_results_init(&results, "render-test");
    if (!rf_suite_run(&request, &results, &error))
        return false;
    return !request.report_directory || rf_report_write_files(request.report_directory, &results, &error);
}

static bool accept_report(const char *platform) {
    AUTO_BUFFER struct byte_buffer log = {};
    return rf_suite_accept_goldens(&(struct suite_request){.path = "s.lua", .platform = platform},
                                   &(struct accept_request){.report_directories = STRING_LIST("report")}, &log, &error);
}

// Runs the suite with the request fields that follow `expected_failure_count`.
#define expect_failures(expected_failure_count, ...)                                                                   \
    do {                                                                                                               \
        assert_success(run_suite((struct suite_request){__VA_ARGS__}), &error);                                        \
        assert_int_equal(results.failure_count, expected_failure_count);                                               \
    } while (false)
#define assert_contains(text, part) assert_non_null(strstr(text, part))

static const struct result_entry *get_entry(const char *name) {
    LIST_FOR_EACH (entry, results.entries)
        if (strcmp((*entry)->name, name) == 0)
            return *entry;
    fail_msg("there is no entry '%s'", name);
    abort();
}

// Writes a 2x1 image that is black and `level`.
static void write_gray(const char *path, int level) {
    write_text(path, "P2 2 1 255 0 %d\n", level);
}

TEST(globs_match_within_components) {
    assert_true(rf_glob_match_path("*.png", "a.png"));
    assert_false(rf_glob_match_path("*.png", "d/a.png"));
    assert_true(rf_glob_match_path("**/*.png", "a.png"));
    assert_true(rf_glob_match_path("d/**/[ab]?.png", "d/e/f/b1.png"));
    assert_false(rf_glob_match_path("d/*", "d"));
    assert_true(rf_glob_match_path("a[1].png", "a[1].png"));
}

TEST(images_take_globs_and_lists) {
    write_gray("out/a.pgm", 200);
    write_gray("out/deep/b.pgm", 200);
    write_gray("other/c.pgm", 200);
    write_text("s.lua", "case('flat', { images = 'out/*.pgm' }) case('deep', { images = 'out/**/*.pgm' }) "
                        "case('list', { images = { 'out/a.pgm', 'other', 'out/a*' } }) "
                        "case('none', { images = 'out/*.exr' })");
    expect_failures(1, .update = true);
    assert_int_equal(results.entries.count, 6);
    assert_contains(get_entry("none")->reason, "matches no image");
    run_command("cd s-goldens && ls flat/a.pgm.png deep/deep/b.pgm.png list/out/a.pgm.png list/other/c.pgm.png");
}

TEST(rules_apply_to_single_images) {
    write_gray("out/a.pgm", 200);
    write_gray("out/b.pgm", 200);
    write_text("s.lua", "case('c', { images = 'out', rules = { ['a.pgm'] = { profile = 'exact' }, "
                        "['*.pgm'] = { profile = 'default' } } })");
    expect_failures(0, .update = true);
    write_gray("out/a.pgm", 201);
    write_gray("out/b.pgm", 201);
    expect_failures(1);
    assert_false(get_entry("c/a.pgm")->passed);
    write_text("s.lua", "case('c', { images = 'out', rules = { ['x.pgm'] = { profile = 'exact' } } })");
    expect_failures(1);
    assert_int_equal(get_entry("c (rules)")->error_code, RF_ERROR_UNKNOWN_NAME);
    write_text("s.lua", "case('c', { images = 'out', rules = { ['a.pgm'] = { size = '1x1' } } })");
    assert_error_code(run_suite((struct suite_request){}), &error, RF_ERROR_SCRIPT);
}

TEST(every_file_is_compared_or_listed) {
    write_gray("out/a.pgm", 200);
    run_command("printf '\\0\\5\\26\\7' > out/._a.pgm && echo text > out/log.txt && echo text > out/0-corrupt.png");
    write_text("s.lua", "case('c', { images = 'out' })");
    expect_failures(1, .update = true);
    assert_int_not_equal(get_entry("c/0-corrupt.png")->error_code, RF_OK);
    assert_true(get_entry("c/._a.pgm")->is_skipped && get_entry("c/log.txt")->is_skipped);
    run_command("rm out/0-corrupt.png && cp out/._a.pgm s-goldens/c/._a.pgm.png");
    expect_failures(0);
}

TEST(latin1_name_is_accepted) {
    write_gray("out/caf\351 100%.pgm", 200);
    write_text("s.lua", "case('c\351', { images = 'out' })");
    expect_failures(0, .update = true);
    write_gray("out/caf\351 100%.pgm", 100);
    expect_failures(1, .report_directory = "report");
    run_command("%s", results.entries.items[0]->accept_command);
    expect_failures(0);
}

TEST(blankness_follows_the_rules) {
    struct image image = create_test_image(8, 8, 4);
    for (size_t i = 0; i < rf_image_get_pixel_count(&image); i++) {
        memset(image.pixels + 4 * i, 7, 3);
        image.pixels[4 * i + 3] = (uint8_t)(4 * i);
    }
    write_image("alpha.png", image);
    write_text("s.lua", "defaults { images = 'alpha.png' } case('golden', {}) property('property', {}, not_blank()) "
                        "case('ignored golden', { ignore_alpha = true }) "
                        "property('ignored property', { ignore_alpha = true }, not_blank())");
    expect_failures(2, .update = true);
    assert_true(get_entry("golden")->passed && get_entry("property")->passed);
}

TEST(commands_get_their_environment_and_timeout) {
    write_gray("a.pgm", 200);
    write_text("s.lua",
               "defaults { env = { A = 1 } } "
               "case('env', { command = { 'sh', '-c', 'test $A$B$SOURCE = 1x && cp a.pgm \"$TO\"' }, "
               "env = { B = '{letter}', SOURCE = false, TO = '{out}' }, letter = 'x' }) "
               "case('slow', { timeout = 0.05, " SHELL_COMMAND(
                   "sleep 600") " }) "
                                "case('placeholder', { timeout = 'a.pgm', command = { 'cp', '{timeout}', '{out}' } })");
    expect_failures(1, .update = true);
    assert_contains(get_entry("slow")->reason, "timed out after 0.05 s");
    assert_true(get_entry("slow")->duration_seconds > 0);
}

TEST(gpu_device_does_not_force_the_software_driver) {
    write_text("s.lua", "case('c', { " SHELL_COMMAND("echo software=$LIBGL_ALWAYS_SOFTWARE.; exit 1") " })");
    unsetenv("LIBGL_ALWAYS_SOFTWARE");
    expect_failures(1, .device_index = DEVICE_GPU);
    assert_string_equal(get_entry("c")->command_output, "software=.");
    expect_failures(1);
    assert_string_equal(get_entry("c")->command_output, "software=1.");
}

TEST(failed_command_keeps_its_images_and_gets_a_display_hint) {
    write_gray("a.pgm", 200);
    write_text("s.lua", "case('c', { " SHELL_COMMAND("cp a.pgm $0; test ! -e crash || kill -SEGV $$") " })");
    expect_failures(0, .update = true);
    write_gray("a.pgm", 100);
    run_command("touch crash");
    expect_failures(2, .update = true, .report_directory = "report");
    assert_contains(get_entry("c")->reason, "display = true");
    assert_non_null(get_entry("c/a.pgm")->image_names[IMAGE_ROLE_ACTUAL]);
    assert_error_code(accept_report(nullptr), &error, RF_ERROR_EMPTY_INPUT);
}

TEST(skipped_cases_keep_their_goldens) {
    write_gray("a.pgm", 200);
    write_text("s.lua", "case('a', { images = 'a.pgm' }) case('b', { " SHELL_COMMAND("cp a.pgm $0") " })");
    expect_failures(0, .update = true);
    write_text("s.lua", "case('a', { images = 'missing.pgm', skip = 'broken' }) "
                        "case('b', { properties = { not_blank() }, " SHELL_COMMAND("echo no GPU; exit 77") " })");
    expect_failures(0, .prune = true);
    LIST_FOR_EACH (entry, results.entries)
        assert_true((*entry)->is_skipped);
    assert_string_equal(get_entry("a")->reason, "broken");
    assert_contains(get_entry("b")->reason, "no GPU");
    run_command("ls s-goldens/a.png s-goldens/b/a.pgm.png");
}

TEST(retries_report_a_flaky_pass) {
    write_gray("a.pgm", 200);
    write_text("s.lua", "case('c', { retries = 2, " SHELL_COMMAND(
                            "echo >> runs; test $(wc -l < runs) -gt 2 && cp a.pgm $0") " })");
    expect_failures(0, .update = true);
    run_command("rm runs");
    expect_failures(0);
    assert_int_equal(get_entry("c/a.pgm")->flakiness, FLAKINESS_FLAKY);
    assert_int_equal(get_entry("c/a.pgm")->attempt_count, 3);
    expect_failures(0);
    assert_int_equal(get_entry("c/a.pgm")->flakiness, FLAKINESS_UNTESTED);
    write_gray("a.pgm", 100);
    expect_failures(1);
}

TEST(tags_and_parameters_select_cases) {
    write_text("s.lua", "for i = 1, param('count', { default = 2, min = 1, integer = true }) do "
                        "case('c' .. i, { images = 'x.pgm', tags = { i %% 2 == 0 and 'even' or 'odd' } }) end");
    expect_failures(2);
    expect_failures(3, .tags = STRING_LIST("odd"), .settings = STRING_LIST("count=5"));
    assert_contains(get_entry("c5")->reproduce_command, "--set count=5");
    assert_error_code(run_suite((struct suite_request){.tags = STRING_LIST("slow")}), &error, RF_ERROR_UNKNOWN_NAME);
    assert_error_code(run_suite((struct suite_request){.tags = STRING_LIST("odd"), .filters = STRING_LIST("2")}),
                      &error, RF_ERROR_EMPTY_INPUT);
    assert_error_code(run_suite((struct suite_request){.settings = STRING_LIST("cuont=1")}), &error,
                      RF_ERROR_UNKNOWN_NAME);
    assert_error_code(run_suite((struct suite_request){.settings = STRING_LIST("count=1.5")}), &error, RF_ERROR_SCRIPT);
}

static void create_platform_suite(void) {
    write_gray("out/a.pgm", 200);
    write_gray("out/b.pgm", 200);
    write_text("s.lua", "case('c', { images = 'out' })");
    expect_failures(0, .update = true);
    write_gray("out/a.pgm", 100);
}

TEST(platform_stores_only_what_differs) {
    create_platform_suite();
    expect_failures(0, .update = true, .platform = "mac");
    expect_failures(0, .update = true, .platform = "arm");
    expect_command(0, "a.pgm.png\nend", "ls s-goldens/@mac/c; echo end");
    expect_failures(1);
    write_gray("out/a.pgm", 200);
    expect_failures(0, .prune = true);
    expect_failures(1, .platform = "mac");
    expect_failures(0, .update = true, .platform = "mac");
    assert_false(rf_path_exists("s-goldens/@mac/c/a.pgm.png"));
    run_command("rm out/a.pgm");
    expect_failures(1, .prune = true, .platform = "mac");
    run_command("ls s-goldens/@arm/c/a.pgm.png s-goldens/c/a.pgm.png");
    write_text("s.lua", "case('renamed', { images = 'out' })");
    expect_failures(0, .update = true, .prune = true, .platform = "arm");
    assert_false(rf_path_exists("s-goldens/@arm/c/a.pgm.png"));
}

TEST(platform_accepts_only_what_differs) {
    create_platform_suite();
    expect_failures(1, .platform = "mac", .report_directory = "report");
    assert_error_code(accept_report(nullptr), &error, RF_ERROR_CONFLICTING_OPTIONS);
    assert_success(accept_report("mac"), &error);
    expect_failures(0, .platform = "mac");
    expect_failures(1, .report_directory = "report");
    assert_success(accept_report("arm"), &error);
    expect_failures(0, .platform = "arm");
    write_gray("out/a.pgm", 201);
    expect_failures(1, .platform = "mac", .report_directory = "report");
    assert_success(accept_report("mac"), &error);
    assert_false(rf_path_exists("s-goldens/@mac/c/a.pgm.png"));
    assert_success(accept_report("mac"), &error);
}

TEST(property_images_are_labeled_with_their_fields) {
    write_gray("a.pgm", 200);
    write_gray("b.pgm", 100);
    write_text("s.lua", "property('p', { images = '{file}.pgm', file = 'a' }, function(shot) "
                        "return shot:render():matches(shot:with { file = 'b' }:render()) end)");
    expect_failures(1, .report_directory = "report");
    assert_string_equal(get_entry("p")->image_labels[IMAGE_ROLE_ACTUAL], "a.pgm at 0 s");
    assert_string_equal(get_entry("p")->image_labels[IMAGE_ROLE_EXPECTED], "b.pgm at 0 s, with { file = b }");
}

TEST(repeatable_finds_one_image_among_many) {
    write_text("s.lua",
               "property('p', { " SHELL_COMMAND(
                   "for i in $(seq 1500); do echo P2 2 1 255 0 9 > $0/$i.pgm; done; "
                   "test -e ran && echo P2 2 1 255 0 8 > $0/1500.pgm; touch ran") ", fps = 1 }, repeatable())");
    expect_failures(1);
    assert_contains(get_entry("p")->reason, "the frame at 1499 s is not repeatable");
}

#define ENCODE_VIDEO "ffmpeg -v error -y -f lavfi -i "

// Writes a TIFF file with one float sample.
static void write_float_tiff(const char *path, float value) {
    // Width, height, bits per sample, photometric interpretation, strip offset, strip size and sample format.
    static constexpr uint16_t TAGS[][2] = {{256, 1}, {257, 1}, {258, 32}, {262, 1}, {273, 8}, {279, 4}, {339, 3}};
    AUTO_BUFFER struct byte_buffer file = {};
    rf_byte_buffer_append(&file, "II*\0\14\0\0\0", 8);
    rf_byte_buffer_append(&file, &value, sizeof value);
    rf_byte_buffer_append(&file, &(uint16_t){ARRAY_SIZE(TAGS)}, sizeof(uint16_t));
    for (size_t i = 0; i < ARRAY_SIZE(TAGS); i++)
        rf_byte_buffer_append(&file, (uint16_t[]){TAGS[i][0], 3, 1, 0, TAGS[i][1], 0}, 12);
    rf_byte_buffer_append(&file, &(uint32_t){}, sizeof(uint32_t));
    assert_success(rf_file_write(path, file.items, file.count, &error), &error);
}

TEST(float_tiff_has_an_exr_golden) {
    write_float_tiff("out/a.tif", 2);
    write_text("s.lua", "defaults { allow_flat = true }\n"
                        "case('one', { images = 'out/a.tif' }) case('all', { images = 'out' })");
    expect_failures(2, .report_directory = "report");
    assert_success(accept_report(nullptr), &error);
    expect_failures(0);
    // The names that these goldens had before still work.
    run_command("cd s-goldens && mv one.exr one.png && mv all/a.tif.exr all/a.tif.png");
    expect_failures(0);
    write_float_tiff("out/a.tif", 3);
    expect_failures(2);
}

TEST(matches_compares_layer_names) {
    for (int i = 0; i < 2; i++) {
        AUTO_BUFFER struct byte_buffer file = {};
        struct image image = create_test_image(4, 4, 3);
        rf_image_add_layer(&image, "color", false);
        rf_image_add_layer(&image, i ? "specular" : "diffuse", false);
        rf_golden_encode(&file, &image, &(struct object_map){}, "other.lua", nullptr); // which stores the layers
        assert_success(rf_file_write(i ? "out/b.png" : "out/a.png", file.items, file.count, &error), &error);
        rf_image_finish(&image);
    }
    write_text("s.lua", "property('p', { images = 'out' }, function(shot)\n"
                        "  return shot:render(0):matches(shot:render(1 / shot.fps), 'exact')\n"
                        "end)");
    expect_failures(1);
    assert_contains(results.entries.items[0]->reason, "specular");
}

TEST(video_is_its_own_golden) {
    run_command(ENCODE_VIDEO "testsrc=64x48:10 -frames 6 -c:v ffv1 a.mkv && " ENCODE_VIDEO
                             "color=red:64x48 -frames 2 -c:v ffv1 flat.mkv");
    write_text("s.lua", "case('c', { images = 'a.mkv', properties = { not_blank(), "
                        "function(shot) return shot.frames == 6 end } }) case('flat', { images = 'flat.mkv' })");
    expect_failures(1, .update = true);
    assert_false(get_entry("flat/flat.mkv")->passed);
    run_command("cmp a.mkv s-goldens/c/a.mkv && " ENCODE_VIDEO
                "testsrc=64x48:10 -vf \"vflip=enable='eq(n,4)'\" -frames 6 -c:v ffv1 a.mkv");
    write_text("s.lua", "case('c', { images = 'a.mkv' })");
    expect_failures(2, .report_directory = "report");
    assert_false(get_entry("c/a.mkv#00004")->passed);
    assert_success(accept_report(nullptr), &error);
    run_command("cmp a.mkv s-goldens/c/a.mkv");
    write_text("s.lua", "case('other', { images = 'a.mkv', skip = 'renamed' })");
    expect_failures(1);
    expect_failures(0, .prune = true);
    run_command("rmdir s-goldens/c");
}

TEST(display_is_given_to_a_command) {
    write_gray("a.pgm", 200);
    write_text("s.lua", "case('c', { display = true, " SHELL_COMMAND("test -n \"$DISPLAY\" && cp a.pgm $0") " })");
    expect_failures(0, .update = true);
}

static void write_capture_suite(const char *fields) {
    write_text("s.lua", "case('c', { command = { '%s/tests/capture_program', 'glx' }, capture = { %s } })",
               getenv("BUILD"), fields);
}

TEST(captured_frames_get_goldens_with_their_driver) {
    write_capture_suite("frames = { 6, 1 }");
    expect_failures(0, .update = true);
    AUTO_BUFFER struct byte_buffer file = {};
    [[gnu::cleanup(rf_golden_metadata_finish)]] struct golden_metadata metadata = {};
    assert_success(rf_file_read("s-goldens/c/00006.png", &file, &error), &error);
    assert_true(rf_golden_read_metadata(&file, &metadata));
    assert_non_null(metadata.driver);
    write_capture_suite("frames = { 6, 1 }, input = { { frame = 3, key_down = 'Left' } }");
    expect_failures(1, .profile = "exact");
    assert_false(get_entry("c/00006.png")->passed);
    write_capture_suite("frames = { -1 }");
    assert_error_code(run_suite((struct suite_request){}), &error, RF_ERROR_SCRIPT);
}

TEST_MAIN(TEST_ENTRY(globs_match_within_components), TEST_ENTRY(images_take_globs_and_lists),
          TEST_ENTRY(rules_apply_to_single_images), TEST_ENTRY(every_file_is_compared_or_listed),
          TEST_ENTRY(latin1_name_is_accepted), TEST_ENTRY(blankness_follows_the_rules),
          TEST_ENTRY(commands_get_their_environment_and_timeout),
          TEST_ENTRY(gpu_device_does_not_force_the_software_driver),
          TEST_ENTRY(failed_command_keeps_its_images_and_gets_a_display_hint),
          TEST_ENTRY(skipped_cases_keep_their_goldens), TEST_ENTRY(retries_report_a_flaky_pass),
          TEST_ENTRY(tags_and_parameters_select_cases), TEST_ENTRY(platform_stores_only_what_differs),
          TEST_ENTRY(platform_accepts_only_what_differs), TEST_ENTRY(property_images_are_labeled_with_their_fields),
          TEST_ENTRY(repeatable_finds_one_image_among_many), TEST_ENTRY(float_tiff_has_an_exr_golden),
          TEST_ENTRY(matches_compares_layer_names), TEST_ENTRY(video_is_its_own_golden),
          TEST_ENTRY(display_is_given_to_a_command), TEST_ENTRY(captured_frames_get_goldens_with_their_driver))
