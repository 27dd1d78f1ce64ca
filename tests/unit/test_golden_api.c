// rf_golden_check: failure images, and updates under RENDER_FRAMES_UPDATE.
#include "image/image_view.h"
#include "support.h"

static const uint8_t top_down_pixels[] = {0, 0, 255, 255};

static struct rf_image_view get_frame(void) {
    return rf_image_view_create(top_down_pixels, 2, 2, 1, RF_SAMPLE_U8);
}

// `update_value` is nullptr for an unset variable.
static struct rf_golden_result check_golden(const char *path, struct rf_image_view view, const char *output_directory,
                                            const char *update_value) {
    struct rf_golden_result result;
    if (update_value)
        setenv("RENDER_FRAMES_UPDATE", update_value, true);
    else
        unsetenv("RENDER_FRAMES_UPDATE");
    bool passed = rf_golden_check(path, &view, nullptr, output_directory, &result);
    assert_int_equal(passed, result.verdict.passed);
    return result;
}

static void expect_status(struct rf_golden_result result, enum rf_verdict_status status) {
    assert_success(result.error.code == RF_OK, &result.error);
    assert_int_equal(result.verdict.status, status);
}

static void expect_error(struct rf_golden_result result, enum rf_error_code code) {
    assert_error_code(result.verdict.passed, &result.error, code);
    assert_non_null(strstr(result.message, result.error.message));
}

TEST(a_missing_golden_fails_until_an_update) {
    expect_status(check_golden("g/a.png", get_frame(), nullptr, nullptr), RF_VERDICT_GOLDEN_MISSING);
    expect_status(check_golden("g/a.png", get_frame(), nullptr, "0"), RF_VERDICT_GOLDEN_MISSING);
    assert_true(rf_path_exists("g/a.actual.png") && !rf_path_exists("g/a.diff.png") && !rf_path_exists("g/a.png"));
    expect_status(check_golden("g/a.png", get_frame(), nullptr, "1"), RF_VERDICT_GOLDEN_UPDATED);
    assert_false(rf_path_exists("g/a.actual.png"));
    expect_status(check_golden("g/a.png", get_frame(), nullptr, nullptr), RF_VERDICT_IDENTICAL);
    expect_status(check_golden("g/a.png", get_frame(), nullptr, "1"), RF_VERDICT_IDENTICAL);
}

TEST(a_failure_writes_images_that_the_next_pass_removes) {
    struct rf_image_view flipped = rf_image_view_flip_rows(get_frame());
    expect_status(check_golden("g/a.png", get_frame(), "out", "1"), RF_VERDICT_GOLDEN_UPDATED);
    struct rf_golden_result result = check_golden("g/a.png", flipped, "out", nullptr);
    expect_status(result, RF_VERDICT_LIMIT_EXCEEDED);
    assert_true(strstr(result.message, "out/a.actual.png") && strstr(result.message, "out/a.diff.png"));
    expect_color("g/a.png", 0, 0, 0x000000, 0);
    expect_color("out/a.actual.png", 0, 0, 0xffffff, 0);
    expect_color("out/a.diff.png", 0, 0, 0xff0000, 0);
    write_text("out/a.diff.png", "written by another program");
    expect_status(check_golden("g/a.png", flipped, "out", "1"), RF_VERDICT_GOLDEN_UPDATED);
    expect_color("g/a.png", 0, 0, 0xffffff, 0);
    assert_true(!rf_path_exists("out/a.actual.png") && rf_path_exists("out/a.diff.png"));
}

TEST(nan_never_becomes_a_golden) {
    struct rf_image_view finite = rf_image_view_create((float[]){0.1F, 70000}, 2, 1, 1, RF_SAMPLE_F32);
    struct rf_image_view with_nan = rf_image_view_create((float[]){0.1F, NAN}, 2, 1, 1, RF_SAMPLE_F32);
    expect_status(check_golden("a.exr", with_nan, nullptr, "1"), RF_VERDICT_GOLDEN_MISSING);
    assert_false(rf_path_exists("a.exr"));
    expect_status(check_golden("a.exr", finite, nullptr, "1"), RF_VERDICT_GOLDEN_UPDATED);
    expect_status(check_golden("a.exr", with_nan, nullptr, "1"), RF_VERDICT_NONFINITE);
    assert_true(rf_path_exists("a.actual.exr") && rf_path_exists("a.exr.diff.png"));
    expect_status(check_golden("a.exr", finite, nullptr, nullptr), RF_VERDICT_IDENTICAL);
    assert_true(!rf_path_exists("a.actual.exr") && !rf_path_exists("a.exr.diff.png"));
}

TEST(an_update_replaces_a_corrupt_golden_but_not_an_lfs_pointer) {
    write_text("a.png", "this is not a PNG file");
    expect_error(check_golden("a.png", get_frame(), nullptr, nullptr), RF_ERROR_FILE_CORRUPT);
    expect_status(check_golden("a.png", get_frame(), nullptr, "1"), RF_VERDICT_GOLDEN_UPDATED);
    write_text("a.png", "version https://git-lfs.github.com/spec/v1\n");
    expect_error(check_golden("a.png", get_frame(), nullptr, "1"), RF_ERROR_UNSUPPORTED_FORMAT);
}

TEST(errors_fail_the_check) {
    write_text("file", "not a directory");
    expect_error(check_golden(nullptr, get_frame(), nullptr, "1"), RF_ERROR_MISSING_VALUE);
    expect_error(check_golden("a.png", get_frame(), "", "1"), RF_ERROR_MISSING_VALUE);
    expect_error(check_golden("a.png", (struct rf_image_view){}, nullptr, "1"), RF_ERROR_MISSING_VALUE);
    expect_error(check_golden("a.exr", get_frame(), nullptr, "1"), RF_ERROR_UNSUPPORTED_FORMAT);
    expect_error(check_golden("file/a.png", get_frame(), nullptr, "1"), RF_ERROR_WOULD_OVERWRITE);
    expect_error(check_golden("a.png", get_frame(), "file", nullptr), RF_ERROR_WOULD_OVERWRITE);
}

TEST_MAIN(TEST_ENTRY(a_missing_golden_fails_until_an_update),
          TEST_ENTRY(a_failure_writes_images_that_the_next_pass_removes), TEST_ENTRY(nan_never_becomes_a_golden),
          TEST_ENTRY(an_update_replaces_a_corrupt_golden_but_not_an_lfs_pointer), TEST_ENTRY(errors_fail_the_check))
