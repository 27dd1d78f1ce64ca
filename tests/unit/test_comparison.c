// rf_compare_buffers: verdicts, diagnoses, buffer layouts, masks and argument validation.
#include "compare/operand.h"
#include "image/image_view.h"
#include "support.h"

#define AUTO_IMAGE [[gnu::cleanup(rf_image_finish)]] struct image

static constexpr int WIDTH = 64;
static constexpr int HEIGHT = 40;
static const struct rf_image_rect whole_image = {.width = WIDTH, .height = HEIGHT};
static const struct rf_image_rect patch = {.x = 10, .y = 10, .width = 6, .height = 4};

// From strictest to most tolerant.
static const enum rf_profile profiles[] = {RF_PROFILE_EXACT, RF_PROFILE_DEFAULT, RF_PROFILE_CROSS_DRIVER};

static struct image create_base_image(void) {
    return create_test_image(WIDTH, HEIGHT, 4);
}

static struct image create_offset_image(struct rf_image_rect rect, int channel, int levels) {
    struct image image = create_base_image();
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            rf_image_get_pixel(&image, x, y)[channel] = (uint8_t)(rf_image_get_pixel(&image, x, y)[channel] + levels);
    return image;
}

// Returns samples from 0 to 50, multiplied by `factor` within `rect`.
static struct image create_hdr_image(struct rf_image_rect rect, float factor) {
    struct image image = create_test_image(WIDTH, HEIGHT, 3);
    rf_image_convert_sample_type(&image, RF_SAMPLE_F32);
    for (size_t i = 0; i < rf_image_get_sample_count(&image); i++)
        image.pixels_f32[i] = 50 * powf(image.pixels_f32[i], 4);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int i = 0; i < 3 * rect.width; i++)
            ((float *)rf_image_get_pixel(&image, rect.x, y))[i] *= factor;
    return image;
}

static struct rf_verdict compare_views(struct rf_image_view expected, struct rf_image_view actual,
                                       const struct rf_compare_options *options) {
    struct rf_verdict verdict;
    struct rf_error error;
    assert_success(rf_compare_buffers(&expected, &actual, options, &verdict, nullptr, &error), &error);
    return verdict;
}

// Also checks that the comparison leaves both inputs unchanged.
static struct rf_verdict compare_images(const struct image *expected, const struct image *actual,
                                        const struct rf_compare_options *options) {
    const struct image *inputs[] = {expected, actual};
    struct image copies[2];
    for (int i = 0; i < 2; i++)
        rf_image_copy(&copies[i], inputs[i]);
    struct rf_verdict verdict = compare_views(rf_image_get_view(expected), rf_image_get_view(actual), options);
    for (int i = 0; i < 2; i++) {
        assert_memory_equal(copies[i].pixels, inputs[i]->pixels,
                            rf_image_get_sample_count(inputs[i]) << copies[i].type);
        rf_image_finish(&copies[i]);
    }
    return verdict;
}

// Compares `actual` with the base image and finishes it. Exactly the first `failure_count` profiles must fail, each
// with `reason_text` in its reason. Returns the verdict of the default profile.
static struct rf_verdict expect_failing_profiles(size_t failure_count, struct image actual, const char *reason_text) {
    AUTO_IMAGE expected = create_base_image();
    struct rf_compare_options options = rf_compare_get_default_options();
    for (size_t i = 0; i < ARRAY_SIZE(profiles); i++) {
        options.profile = profiles[i];
        struct rf_verdict verdict = compare_images(&expected, &actual, &options);
        if (verdict.passed != (i >= failure_count) || (!verdict.passed && !strstr(verdict.reason, reason_text)))
            fail_msg("unexpected verdict under profile %d: %s", profiles[i], verdict.reason);
    }
    struct rf_verdict verdict = compare_images(&expected, &actual, nullptr);
    rf_image_finish(&actual);
    return verdict;
}

static void expect_rect(struct rf_image_rect actual, struct rf_image_rect expected) {
    assert_memory_equal(&actual, &expected, sizeof expected);
}

static void expect_error(struct rf_image_view actual, const struct rf_compare_options *options, enum rf_error_code code,
                         const char *text) {
    AUTO_IMAGE image = create_base_image();
    struct rf_image_view expected = rf_image_get_view(&image);
    struct rf_verdict verdict;
    struct rf_image difference;
    struct rf_error error;
    assert_error_code(rf_compare_buffers(&expected, &actual, options, &verdict, &difference, &error), &error, code);
    assert_error_mentions(&error, text);
    assert_true(verdict.status == RF_VERDICT_NOT_COMPARED && !verdict.passed && !difference.pixels);
}

TEST(sizes_must_be_equal) {
    expect_failing_profiles(3, create_test_image(63, 40, 4), "63x40");
    expect_failing_profiles(3, create_test_image(64, 41, 4), "64x41");
    struct rf_verdict verdict = expect_failing_profiles(3, create_test_image(40, 64, 4), "40x64");
    assert_int_equal(verdict.status, RF_VERDICT_SIZE_MISMATCH);
    assert_false(verdict.has_metrics);
}

TEST(alpha_counts_but_transparent_color_counts_only_when_exact) {
    struct rf_verdict verdict = expect_failing_profiles(3, create_offset_image(whole_image, 3, -40), "2560 pixels");
    assert_float_equal(verdict.metrics.values[RF_METRIC_CHANGED_PIXELS], 2560, 0);
    assert_int_equal(expect_failing_profiles(0, create_test_image(64, 40, 3), "").status, RF_VERDICT_IDENTICAL);
    struct rf_image_view white =
        rf_image_view_create((uint8_t[]){255, 255, 255, 255, 1, 2, 3, 4}, 2, 1, 4, RF_SAMPLE_U8);
    struct rf_image_view clear_white =
        rf_image_view_create((uint8_t[]){255, 255, 255, 0, 1, 2, 3, 4}, 2, 1, 4, RF_SAMPLE_U8);
    struct rf_image_view clear_gray = rf_image_view_create((uint8_t[]){9, 9, 9, 0, 1, 2, 3, 4}, 2, 1, 4, RF_SAMPLE_U8);
    verdict = compare_views(white, clear_white, nullptr);
    assert_true(!verdict.passed && verdict.metrics.values[RF_METRIC_MAX_DIFFERENCE] == 255);
    assert_true(compare_views(clear_white, clear_gray, nullptr).passed);
    verdict = compare_views(clear_white, clear_gray, &(struct rf_compare_options){});
    assert_true(!verdict.passed && verdict.metrics.values[RF_METRIC_MAX_DIFFERENCE] == 246);
}

TEST(colors_count_if_alpha_is_zero_everywhere_or_ignored) {
    struct rf_image_view white = rf_image_view_create((uint8_t[]){255, 255, 255, 255}, 1, 1, 4, RF_SAMPLE_U8);
    struct rf_image_view clear_white = rf_image_view_create((uint8_t[]){255, 255, 255, 0}, 1, 1, 4, RF_SAMPLE_U8);
    struct rf_image_view clear_gray = rf_image_view_create((uint8_t[]){9, 9, 9, 0}, 1, 1, 4, RF_SAMPLE_U8);
    struct rf_verdict verdict = compare_views(clear_white, clear_gray, nullptr);
    assert_true(!verdict.passed && strstr(verdict.reason, "alpha is 0"));
    assert_true(compare_views(clear_white, clear_white, nullptr).passed);
    assert_false(compare_views(white, clear_white, nullptr).passed);
    struct rf_compare_options options = rf_compare_get_default_options();
    options.ignore_alpha = true;
    assert_int_equal(compare_views(white, clear_white, &options).status, RF_VERDICT_IDENTICAL);
    assert_false(compare_views(white, clear_gray, &options).passed);
}

TEST(only_compared_samples_make_an_image_nonblank) {
    struct rf_compare_options options = rf_compare_get_default_options();
    struct image image = {.width = 2, .height = 1, .channel_count = 4, .pixels = (uint8_t[]){10, 0, 0, 0, 20, 0, 0, 0}};
    assert_false(rf_operand_is_blank(&image, &options));
    image.pixels[3] = image.pixels[7] = 1; // both colors round to black when premultiplied
    assert_true(rf_operand_is_blank(&image, &options));
    image.pixels = (uint8_t[]){10, 0, 0, 100, 10, 0, 0, 200};
    assert_false(rf_operand_is_blank(&image, &options));
    options.ignore_alpha = true;
    assert_true(rf_operand_is_blank(&image, &options));
    image.pixels[0] = 90;
    assert_false(rf_operand_is_blank(&image, &options));
    options.ignored_rects = &(struct rf_image_rect){.width = 1, .height = 1};
    options.ignored_rect_count = 1;
    assert_true(rf_operand_is_blank(&image, &options));
}

TEST(small_and_faint_defects_fail_but_one_level_passes) {
    struct rf_verdict verdict = expect_failing_profiles(3, create_offset_image(whole_image, 2, 4), "4 levels");
    assert_int_equal(verdict.status, RF_VERDICT_LIMIT_EXCEEDED);
    const struct rf_image_rect spot = {.x = 55, .y = 5, .width = 2, .height = 2};
    verdict = expect_failing_profiles(3, create_offset_image(spot, 2, -140), "2x2 at (55, 5)");
    assert_int_equal(verdict.exceeded_metric, RF_METRIC_OUTLIER);
    expect_rect(verdict.metrics.bounds, spot);
    verdict = expect_failing_profiles(1, create_offset_image(whole_image, 2, 1), "1 level");
    assert_int_equal(verdict.status, RF_VERDICT_WITHIN_LIMITS);
    assert_int_equal(verdict.exceeded_metric, RF_METRIC_COUNT);
}

TEST(explicit_limits_replace_the_profile_and_zero_is_exact) {
    static const struct {
        enum rf_metric metric;
        double limit;
        enum rf_metric exceeded_metric;
    } cases[] = {{RF_METRIC_WINDOW, 0, RF_METRIC_CHANGED_PIXELS},
                 {RF_METRIC_MEAN, 0.2, RF_METRIC_MEAN},
                 {RF_METRIC_CHANGED_PIXELS, 9, RF_METRIC_CHANGED_PIXELS}};
    AUTO_IMAGE expected = create_base_image();
    AUTO_IMAGE actual = create_offset_image(whole_image, 2, 1);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rf_compare_options options = rf_compare_get_default_options();
        options.limits[cases[i].metric] = cases[i].limit;
        assert_true(compare_images(&expected, &expected, &options).passed);
        struct rf_verdict verdict = compare_images(&expected, &actual, &options);
        assert_int_equal(verdict.status, RF_VERDICT_LIMIT_EXCEEDED);
        assert_int_equal(verdict.exceeded_metric, cases[i].exceeded_metric);
    }
}

TEST(common_errors_are_diagnosed) {
    static const struct {
        enum rf_diagnosis diagnosis;
        const char *description;
    } cases[] = {{RF_DIAGNOSIS_SHIFTED_RIGHT, "shifted a pixel right"},
                 {RF_DIAGNOSIS_FLIPPED_Y, "flipped upside down"},
                 {RF_DIAGNOSIS_RED_BLUE_SWAPPED, "red and blue swapped"},
                 {RF_DIAGNOSIS_SRGB_ENCODED_TWICE, "sRGB applied twice"},
                 {RF_DIAGNOSIS_SRGB_NOT_ENCODED, "sRGB not applied"},
                 {RF_DIAGNOSIS_BLANK, "blank"}};
    AUTO_IMAGE base = create_base_image();
    for (size_t k = 0; k < ARRAY_SIZE(cases); k++) {
        struct image actual = create_base_image();
        for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
            int x = i / 3 % WIDTH, y = i / 3 / WIDTH, c = i % 3;
            float value = (float)rf_image_get_pixel(&base, x, y)[c] / 255;
            const long levels[] = {
                rf_image_get_pixel(&base, MAX(x - 1, 0), y)[c], rf_image_get_pixel(&base, x, HEIGHT - 1 - y)[c],
                rf_image_get_pixel(&base, x, y)[2 - c],         lroundf(255 * rf_srgb_from_linear(value)),
                lroundf(255 * rf_srgb_to_linear(value)),        0};
            rf_image_get_pixel(&actual, x, y)[c] = (uint8_t)levels[k];
        }
        assert_int_equal(expect_failing_profiles(3, actual, cases[k].description).diagnosis, cases[k].diagnosis);
    }
}

TEST(a_shift_fails_even_without_limits) {
    AUTO_IMAGE image = create_base_image();
    struct rf_image_view expected = rf_image_get_view(&image);
    expected.height--;
    struct rf_image_view actual = expected;
    actual.pixels = rf_image_get_pixel(&image, 0, 1);
    struct rf_compare_options options = {.limits = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}};
    struct rf_verdict verdict = compare_views(expected, actual, &options);
    assert_int_equal(verdict.status, RF_VERDICT_DEFECT);
    assert_int_equal(verdict.diagnosis, RF_DIAGNOSIS_SHIFTED_UP);
}

TEST(one_level_on_a_ramp_is_not_a_shift) {
    uint8_t ramps[2][40][200];
    for (size_t i = 0; i < sizeof ramps; i++)
        ((uint8_t *)ramps)[i] = (uint8_t)(i % 200 + i / sizeof ramps[0]);
    struct rf_verdict verdict = compare_views(rf_image_view_create(ramps[0], 200, 40, 1, RF_SAMPLE_U8),
                                              rf_image_view_create(ramps[1], 200, 40, 1, RF_SAMPLE_U8), nullptr);
    assert_int_equal(verdict.status, RF_VERDICT_WITHIN_LIMITS);
}

TEST(sixteen_bits_equal_eight_until_one_step_changes) {
    struct image wide = create_base_image(), copy;
    rf_image_convert_sample_type(&wide, RF_SAMPLE_U16);
    rf_image_copy(&copy, &wide);
    expect_failing_profiles(0, copy, "");
    wide.pixels_u16[0]++;
    expect_failing_profiles(1, wide, "8 bits");
}

TEST(floats_are_compared_by_relative_error) {
    const struct rf_image_rect corner = {.x = 62, .y = 38, .width = 1, .height = 1};
    const struct {
        struct rf_image_rect rect;
        float factor;
        enum rf_verdict_status status;
        const char *reason_text;
    } cases[] = {{whole_image, 1.0004F, RF_VERDICT_WITHIN_LIMITS, ""},
                 {whole_image, 1.005F, RF_VERDICT_LIMIT_EXCEEDED, "8 bits"},
                 {corner, 2, RF_VERDICT_LIMIT_EXCEEDED, "1x1 at (62, 38)"},
                 {corner, INFINITY, RF_VERDICT_NONFINITE, "3 samples, first at (62, 38)"},
                 {corner, NAN, RF_VERDICT_NONFINITE, "3 samples"}};
    AUTO_IMAGE expected = create_hdr_image(whole_image, 1);
    struct rf_compare_options ignoring = rf_compare_get_default_options();
    ignoring.ignored_rects = &corner;
    ignoring.ignored_rect_count = 1;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_IMAGE actual = create_hdr_image(cases[i].rect, cases[i].factor);
        struct rf_verdict verdict = compare_images(&expected, &actual, nullptr);
        assert_int_equal(verdict.status, cases[i].status);
        assert_non_null(strstr(verdict.reason, cases[i].reason_text));
        assert_int_equal(compare_images(&actual, &actual, nullptr).passed, !isnan(cases[i].factor));
        if (cases[i].rect.width == 1)
            assert_int_equal(compare_images(&expected, &actual, &ignoring).status, RF_VERDICT_IDENTICAL);
    }
}

// The expected mean is from NVIDIA's reference tool.
TEST(floats_use_hdr_flip) {
    AUTO_IMAGE expected = create_hdr_image(whole_image, 1);
    AUTO_IMAGE actual = create_hdr_image((struct rf_image_rect){.x = 10, .y = 5, .width = 40, .height = 30}, 1.5F);
    struct rf_compare_options options = rf_compare_get_default_options();
    options.compute_flip = true;
    struct rf_verdict verdict = compare_images(&expected, &actual, &options);
    assert_false(verdict.passed);
    assert_float_equal(verdict.flip.mean, 0.2145, 0.0005);
}

TEST(padded_bottom_up_rows_equal_packed_rows) {
    for (enum rf_sample_type type = RF_SAMPLE_U8; type <= RF_SAMPLE_F32; type++) {
        AUTO_IMAGE image = create_test_image(61, HEIGHT, 3);
        rf_image_convert_sample_type(&image, type);
        struct rf_image_view packed = rf_image_get_view(&image), padded = packed;
        padded.row_stride += 12;
        uint8_t *rows = rf_memory_alloc_zeroed(HEIGHT, (size_t)padded.row_stride);
        for (int y = 0; y < HEIGHT; y++)
            memcpy(rows + y * padded.row_stride, rf_image_get_pixel(&image, 0, HEIGHT - 1 - y),
                   (size_t)packed.row_stride);
        padded.pixels = rows;
        assert_int_equal(compare_views(packed, padded, nullptr).diagnosis, RF_DIAGNOSIS_FLIPPED_Y);
        assert_int_equal(compare_views(packed, rf_image_view_flip_rows(padded), nullptr).status, RF_VERDICT_IDENTICAL);
        free(rows);
    }
}

TEST(gray_equals_rgb_with_equal_channels) {
    struct rf_image_view gray = rf_image_view_create((uint16_t[]){257, 514}, 2, 1, 1, RF_SAMPLE_U16);
    struct rf_image_view rgb = rf_image_view_create((uint8_t[]){1, 1, 1, 2, 2, 2}, 2, 1, 3, RF_SAMPLE_U8);
    assert_int_equal(compare_views(gray, rgb, nullptr).status, RF_VERDICT_IDENTICAL);
}

TEST(masks_and_rectangles_exclude_only_their_pixels) {
    AUTO_IMAGE expected = create_base_image();
    AUTO_IMAGE actual = create_offset_image(patch, 0, 90);
    uint8_t mask[HEIGHT][WIDTH] = {};
    memset(mask, 1, 13 * sizeof mask[0]);
    struct rf_compare_options options = rf_compare_get_default_options();
    options.mask = rf_image_view_create(mask, WIDTH, HEIGHT, 1, RF_SAMPLE_U8);
    struct rf_verdict verdict = compare_images(&expected, &actual, &options);
    expect_rect(verdict.metrics.bounds, (struct rf_image_rect){.x = 10, .y = 13, .width = 6, .height = 1});
    assert_float_equal(verdict.ignored_fraction, 13.0 / HEIGHT, 1e-6);
    options.ignored_rects = &(struct rf_image_rect){.x = 10, .y = 13, .width = INT32_MAX, .height = INT32_MAX};
    options.ignored_rect_count = 1;
    assert_int_equal(compare_images(&expected, &actual, &options).status, RF_VERDICT_IDENTICAL);
    options.mask.height--;
    expect_error(rf_image_get_view(&actual), &options, RF_ERROR_SIZE_MISMATCH, "64x39");
    options.mask = rf_image_get_view(&expected);
    expect_error(rf_image_get_view(&actual), &options, RF_ERROR_EMPTY_INPUT, "64x40");
}

TEST(only_a_failure_has_a_difference_image) {
    AUTO_IMAGE base = create_base_image();
    AUTO_IMAGE changed = create_offset_image(patch, 0, 90);
    struct rf_image_view expected = rf_image_get_view(&base), actual = rf_image_get_view(&changed);
    struct rf_verdict verdict;
    struct rf_image difference;
    struct rf_error error;
    assert_success(rf_compare_buffers(&expected, &expected, nullptr, &verdict, &difference, &error), &error);
    assert_null(difference.pixels);
    assert_success(rf_compare_buffers(&expected, &actual, nullptr, &verdict, &difference, &error), &error);
    struct image row = rf_image_view_get_row(&difference.view, patch.y);
    assert_int_equal(rf_image_get_packed_rgb(&row, 10), 0xff0000);
    assert_int_equal(rf_image_get_packed_rgb(&row, 9) % 0x010101, 0);
    rf_image_release(&difference);
}

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): the invalid enumerators are the test input
TEST(invalid_views_are_rejected) {
    static const float pixels[16];
    static const struct {
        struct rf_image_view view;
        enum rf_error_code code;
        const char *text;
    } cases[] = {
        {{nullptr, 1, 1, 3, RF_SAMPLE_U8, 3}, RF_ERROR_MISSING_VALUE, "actual"},
        {{pixels, 0, 1, 3, RF_SAMPLE_U8, 3}, RF_ERROR_OUT_OF_RANGE, "0x1"},
        {{pixels, 1, 1000001, 3, RF_SAMPLE_U8, 3}, RF_ERROR_LIMIT_EXCEEDED, "1x1000001"},
        {{pixels, 1, 1, 2, RF_SAMPLE_U8, 3}, RF_ERROR_OUT_OF_RANGE, "channel_count is 2"},
        {{pixels, 1, 1, 3, RF_SAMPLE_F32 + 1, 3}, RF_ERROR_OUT_OF_RANGE, "type is 3"},
        {{pixels, 2, 2, 3, RF_SAMPLE_U8, 0}, RF_ERROR_OUT_OF_RANGE, "row_stride is 0"},
        {{pixels, 2, 2, 3, RF_SAMPLE_U8, -5}, RF_ERROR_OUT_OF_RANGE, "row_stride is -5"},
        {{pixels, 2, 2, 3, RF_SAMPLE_U8, PTRDIFF_MAX}, RF_ERROR_OUT_OF_RANGE, "row_stride"},
        {{pixels, 1, 2, 1, RF_SAMPLE_F32, 6}, RF_ERROR_INVALID_ARGUMENT, "row_stride (6)"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect_error(rf_image_view_flip_rows(cases[i].view), nullptr, cases[i].code, cases[i].text);
}

TEST(invalid_options_are_rejected) {
    static const struct rf_image_rect negative_rect = {.x = -1, .width = 2, .height = 2};
    static const struct {
        struct rf_compare_options options;
        enum rf_error_code code;
        const char *text;
    } cases[] = {
        {{.profile = RF_PROFILE_LOSSY + 1}, RF_ERROR_OUT_OF_RANGE, "profile is 4"},
        {{.limits[RF_METRIC_BIAS] = -2}, RF_ERROR_OUT_OF_RANGE, "bias-levels is -2"},
        {{.limits[RF_METRIC_MEAN] = 2}, RF_ERROR_CONFLICTING_OPTIONS, "mean-levels is 2"},
        {{.ignored_rect_count = 1}, RF_ERROR_MISSING_VALUE, "ignored_rects"},
        {{.ignored_rects = &negative_rect, .ignored_rect_count = 1}, RF_ERROR_OUT_OF_RANGE, "(-1, 0)"},
        {{.mask = {.pixels = ""}}, RF_ERROR_OUT_OF_RANGE, "options.mask"},
    };
    AUTO_IMAGE image = create_base_image();
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect_error(rf_image_get_view(&image), &cases[i].options, cases[i].code, cases[i].text);
}
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

TEST_MAIN(TEST_ENTRY(sizes_must_be_equal), TEST_ENTRY(alpha_counts_but_transparent_color_counts_only_when_exact),
          TEST_ENTRY(colors_count_if_alpha_is_zero_everywhere_or_ignored),
          TEST_ENTRY(only_compared_samples_make_an_image_nonblank),
          TEST_ENTRY(small_and_faint_defects_fail_but_one_level_passes),
          TEST_ENTRY(explicit_limits_replace_the_profile_and_zero_is_exact), TEST_ENTRY(common_errors_are_diagnosed),
          TEST_ENTRY(a_shift_fails_even_without_limits), TEST_ENTRY(one_level_on_a_ramp_is_not_a_shift),
          TEST_ENTRY(sixteen_bits_equal_eight_until_one_step_changes),
          TEST_ENTRY(floats_are_compared_by_relative_error), TEST_ENTRY(floats_use_hdr_flip),
          TEST_ENTRY(padded_bottom_up_rows_equal_packed_rows), TEST_ENTRY(gray_equals_rgb_with_equal_channels),
          TEST_ENTRY(masks_and_rectangles_exclude_only_their_pixels), TEST_ENTRY(only_a_failure_has_a_difference_image),
          TEST_ENTRY(invalid_views_are_rejected), TEST_ENTRY(invalid_options_are_rejected))
