// The cross-driver and lossy profiles: the noise that each tolerates, and the defects that each detects in that noise.
#include "base/hash.h"
#include "image/image_view.h"
#include "support.h"

#define AUTO_IMAGE [[gnu::cleanup(rf_image_finish)]] struct image

static constexpr int WIDTH = 190;
static constexpr int HEIGHT = 141;
static const struct rf_image_rect whole_image = {.width = WIDTH, .height = HEIGHT};

static void expect_verdict(const struct image *expected, const struct image *actual, enum rf_profile profile,
                           enum rf_verdict_status status, enum rf_diagnosis diagnosis) {
    struct rf_compare_options options = rf_compare_get_default_options();
    options.profile = profile;
    struct rf_image_view expected_view = rf_image_get_view(expected), actual_view = rf_image_get_view(actual);
    struct rf_verdict verdict;
    struct rf_error error;
    assert_success(rf_compare_buffers(&expected_view, &actual_view, &options, &verdict, nullptr, &error), &error);
    if (verdict.status != status || verdict.diagnosis != diagnosis)
        fail_msg("expected status %d and diagnosis %d, but got: %s", status, diagnosis, verdict.reason);
}

static void expect_pass(const struct image *expected, const struct image *actual, enum rf_profile profile) {
    expect_verdict(expected, actual, profile, RF_VERDICT_WITHIN_LIMITS, RF_DIAGNOSIS_NONE);
}

static void add_levels(struct image *image, struct rf_image_rect rect, int channel, int levels) {
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            uint8_t *sample = rf_image_get_pixel(image, x, y) + channel;
            *sample = (uint8_t)CLAMP(*sample + levels, 0, 255);
        }
}

// Returns a smooth pattern, moved right by `offset` pixels, plus uniform noise of up to `noise_levels`.
static struct image create_pattern(double offset, double noise_levels, uint64_t seed) {
    struct image image;
    rf_image_init(&image, WIDTH, HEIGHT, 3);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double level = 110 + 50 * sin((x - offset) / 5) * cos(y / 7.0);
            level += noise_levels * (2 * rf_random_generate_double(&seed) - 1);
            for (int channel = 0; channel < 3; channel++)
                rf_image_get_pixel(&image, x, y)[channel] = (uint8_t)lround(level + 10 * channel);
        }
    return image;
}

TEST(lossy_tolerates_noise_and_detects_defects) {
    AUTO_IMAGE expected = create_pattern(0, 8, 1);
    AUTO_IMAGE noisy = create_pattern(0, 8, 2);
    expect_pass(&expected, &noisy, RF_PROFILE_LOSSY);
    AUTO_IMAGE moved = create_pattern(0.4, 8, 2);
    expect_verdict(&expected, &moved, RF_PROFILE_LOSSY, RF_VERDICT_DEFECT, RF_DIAGNOSIS_EDGES_MOVED);
    const struct {
        struct rf_image_rect rect;
        int channel, levels;
        enum rf_diagnosis diagnosis;
    } defects[] = {
        {whole_image, 0, 3, RF_DIAGNOSIS_AREA_TINTED},
        {{.x = 30, .y = 30, .width = 50, .height = 50}, 2, -8, RF_DIAGNOSIS_AREA_TINTED},
        {{.x = 51, .y = 42, .width = 8, .height = 8}, 1, 60, RF_DIAGNOSIS_REGION_DIFFERS},
        {{.x = WIDTH - 6, .y = HEIGHT - 6, .width = 6, .height = 6}, 1, 60, RF_DIAGNOSIS_REGION_DIFFERS},
    };
    for (size_t i = 0; i < ARRAY_SIZE(defects); i++) {
        AUTO_IMAGE actual = create_pattern(0, 8, 2);
        add_levels(&actual, defects[i].rect, defects[i].channel, defects[i].levels);
        expect_verdict(&expected, &actual, RF_PROFILE_LOSSY, RF_VERDICT_DEFECT, defects[i].diagnosis);
    }
}

TEST(lossy_compares_images_smaller_than_its_windows) {
    for (int size = 1; size < 44; size += 6) {
        AUTO_IMAGE expected = create_test_image(size, 44 - size, 4);
        AUTO_IMAGE actual = create_test_image(size, 44 - size, 4);
        add_levels(&actual, (struct rf_image_rect){.width = 1, .height = 1}, 2, 2);
        expect_pass(&expected, &actual, RF_PROFILE_LOSSY);
        add_levels(&actual, (struct rf_image_rect){.width = size, .height = 44 - size}, 3, -10);
        expect_verdict(&expected, &actual, RF_PROFILE_LOSSY, RF_VERDICT_DEFECT, RF_DIAGNOSIS_AREA_TINTED);
    }
}

TEST(lossy_passes_real_codecs_and_fails_their_defects) {
    run_command("ffmpeg -v error -f lavfi -i testsrc2=s=256x144:r=30 -t 0.2 a.mkv -t 0.2 -c:v mjpeg -q:v 4 b.mkv "
                "-t 0.2 -c:v libvpx-vp9 -crf 31 -b:v 0 -cpu-used 5 c.mkv -t 0.2 -vf lutyuv=u=val+3 tint.mkv "
                "-t 0.2 -vf drawbox=90:60:12:12:black:fill box.mkv "
                "-t 0.2 -vf trim=start_frame=1,setpts=PTS-STARTPTS late.mkv");
    run_command("image-diff a.mkv b.mkv --profile lossy && image-diff a.mkv c.mkv --profile lossy");
    expect_command(1, "a wide area", "image-diff c.mkv tint.mkv --profile lossy");
    expect_command(1, "a region differs", "image-diff c.mkv box.mkv --profile lossy");
    expect_command(1, "6 of 6 frames", "image-diff c.mkv late.mkv --profile lossy");
}

TEST(lossy_tolerates_a_marginal_difference_only_while_it_is_transient) {
    const struct {
        int levels, last_frame, frame_count, exit_status;
        const char *output;
    } cases[] = {
        {3, 5, 16, 0, "transient difference that passed: 4"},
        {3, 6, 16, 1, "1 of 16 frames fail"},
        {3, 4, 6, 1, "3 of 6 frames marginally exceed"},
        {4, 2, 16, 1, "1 of 16 frames fail"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        // The limit for this 48×48 area is 2.5 levels.
        expect_command(cases[i].exit_status, cases[i].output,
                       "ffmpeg -v error -y -f lavfi -i nullsrc=s=192x128:r=30,format=gray -vf geq=100 -frames:v "
                       "%d -c:v ffv1 a.mkv "
                       "-vf \"geq='100+%d*between(N,2,%d)*lt(X,48)*lt(Y,48)'\" -frames:v %d -c:v ffv1 b.mkv && "
                       "image-diff a.mkv b.mkv --profile lossy",
                       cases[i].frame_count, cases[i].levels, cases[i].last_frame, cases[i].frame_count);
    }
}

TEST(lossy_fails_a_video_that_lags_by_less_than_one_pair_shows) {
    run_command("ffmpeg -v error -f lavfi -i \"nullsrc=s=96x64:r=30,geq='128+90*sin((X+Y/5+0.05*N)/4)':128:128\" "
                "-frames:v 10 -qp 4 a.mkv -frames:v 10 -qp 8 b.mkv "
                "-frames:v 10 -qp 8 -vf trim=start_frame=1,setpts=PTS-STARTPTS late.mkv");
    run_command("image-diff a.mkv b.mkv --profile lossy");
    expect_command(1, "late.mkv: the actual frames run 1 frame ahead, from frame 0",
                   "image-diff a.mkv late.mkv --profile lossy");
    expect_command(1, "run 1 frame behind", "image-diff late.mkv a.mkv --profile lossy");
}

TEST(lossy_fails_a_weak_lag_that_lasts_for_the_whole_video) {
    // Unrelated detail dominates the distance, so the neighbor reduces it only to about 0.85.
    run_command("ffmpeg -v error -f lavfi -i nullsrc=s=96x64:r=30,format=yuv420p -frames:v 24 -c:v ffv1 "
                "-vf \"geq='128+30*sin((X+0.15*N)/4)':128:128\" a.mkv -frames:v 24 -c:v ffv1 "
                "-vf \"geq='128+30*sin((X+0.15*(N+1))/4)+2*(2*mod(floor(Y/4),2)-1)':128:128\" late.mkv "
                "-frames:v 24 -c:v ffv1 "
                "-vf \"geq='128+30*sin((X+0.15*N)/4)+2*(2*mod(floor(Y/4),2)-1)':128:128\" intact.mkv");
    expect_command(1, "run 1 frame ahead, from frame 0", "image-diff a.mkv late.mkv --profile lossy");
    run_command("image-diff a.mkv intact.mkv --profile lossy");
}

// A pattern pans by `speed` pixels per frame, and is `offset` pixels further in the second video.
TEST(lossy_tolerates_drift_only_in_slow_motion) {
    static const struct {
        double speed;
        const char *offset;
        int exit_status;
        const char *output;
    } cases[] = {
        {0.4, "0.25*between(N,3,5)", 0, "drifted by under half a pixel and passed: 3"},
        {0.4, "0.25*gt(mod(N,5),0)", 1, "in 8 of 10 frames"},
        {0.4, "-0.4*eq(N,4)", 1, "1 of 10 frames fail"}, // a repeated frame
        {0, "0.2*between(N,3,5)", 1, "3 of 10 frames fail"},
        {2, "0.2*between(N,3,5)", 1, "3 of 10 frames fail"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect_command(cases[i].exit_status, cases[i].output,
                       "ffmpeg -v error -y -f lavfi -i nullsrc=s=128x96:r=30,format=yuv420p -frames:v 10 -c:v ffv1 "
                       "-vf \"geq='128+60*sin((X+%g*N)/4)':128:128\" a.mkv -frames:v 10 -c:v ffv1 "
                       "-vf \"geq='128+60*sin((X+%g*N+(%s))/4)':128:128\" b.mkv && "
                       "image-diff a.mkv b.mkv --profile lossy",
                       cases[i].speed, cases[i].speed, cases[i].offset);
}

// Returns the pattern with a grid of 2×2 particles that add `even_levels` and `odd_levels` in turn.
static struct image create_particles(int even_levels, int odd_levels) {
    struct image image = create_pattern(0, 0, 0);
    for (int i = 0; i < 20; i++)
        add_levels(&image, (struct rf_image_rect){.x = 16 + i % 5 * 36, .y = 16 + i / 5 * 32, .width = 2, .height = 2},
                   1, i % 2 ? odd_levels : even_levels);
    return image;
}

TEST(cross_driver_fails_particles_that_all_become_darker) {
    AUTO_IMAGE expected = create_particles(70, 70);
    AUTO_IMAGE darker = create_particles(40, 40);
    expect_verdict(&expected, &darker, RF_PROFILE_CROSS_DRIVER, RF_VERDICT_DEFECT, RF_DIAGNOSIS_SMALL_FEATURES_DIFFER);
    AUTO_IMAGE zero_mean = create_particles(45, 95);
    expect_pass(&expected, &zero_mean, RF_PROFILE_CROSS_DRIVER);
}

TEST(cross_driver_fails_one_level_less_of_recursion) {
    run_command("r='render-frames --scene corridor --size 480x270 --start 0.5' && $r --depth 8 --out a.png && "
                "$r --depth 7 --out b.png");
    AUTO_IMAGE expected = read_image("a.png");
    AUTO_IMAGE actual = read_image("b.png");
    expect_verdict(&expected, &actual, RF_PROFILE_CROSS_DRIVER, RF_VERDICT_DEFECT, RF_DIAGNOSIS_REGION_DIFFERS);
}

TEST(cross_driver_tolerates_a_seam_only_where_filtering_differs) {
    const struct rf_image_rect seam = {.x = 61, .y = 30, .width = 1, .height = 24};
    const struct {
        double noise_levels;
        struct rf_image_rect rect;
        enum rf_diagnosis diagnosis;
    } cases[] = {
        {4, seam, RF_DIAGNOSIS_NONE},
        {0, seam, RF_DIAGNOSIS_SMOOTH_REGION_DIFFERS},
        {4, {.x = 61, .y = 30, .width = 5, .height = 5}, RF_DIAGNOSIS_SMOOTH_REGION_DIFFERS},
        {4, {.x = 61, .width = 1, .height = HEIGHT}, RF_DIAGNOSIS_COLUMN_DIFFERS},
    };
    AUTO_IMAGE expected = create_pattern(0, 0, 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_IMAGE actual = create_pattern(0, cases[i].noise_levels, 1);
        add_levels(&actual, cases[i].rect, 0, 90);
        expect_verdict(&expected, &actual, RF_PROFILE_CROSS_DRIVER,
                       cases[i].diagnosis ? RF_VERDICT_DEFECT : RF_VERDICT_WITHIN_LIMITS, cases[i].diagnosis);
    }
}

// Estimates by Monte Carlo integration the irradiance of a floor under a square light, which a disc partly occludes.
static struct image render_soft_shadow(double intensity, uint64_t seed) {
    constexpr int SIZE = 64;
    constexpr int SAMPLE_COUNT = 128;
    struct image image;
    rf_image_init(&image, SIZE, SIZE, 3);
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            double irradiance = 0.1;
            for (int i = 0; i < SAMPLE_COUNT; i++) {
                double floor_x = 2.0 * x / SIZE - 1, floor_y = 2.0 * y / SIZE - 1;
                double dx = rf_random_generate_double(&seed) - 0.5 - floor_x;
                double dy = rf_random_generate_double(&seed) - 0.5 - floor_y;
                double squared_distance = dx * dx + dy * dy + 9;
                if (hypot(floor_x + dx / 2 - 0.3, floor_y + dy / 2 - 0.3) > 0.15)
                    irradiance += intensity * 60 / (squared_distance * squared_distance * SAMPLE_COUNT);
            }
            memset(rf_image_get_pixel(&image, x, y), (int)lroundf(255 * rf_srgb_from_linear((float)irradiance)), 3);
        }
    return image;
}

TEST(cross_driver_passes_another_seed_and_fails_a_brighter_light) {
    AUTO_IMAGE expected = render_soft_shadow(1, 0);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        AUTO_IMAGE reseeded = render_soft_shadow(1, seed);
        expect_pass(&expected, &reseeded, RF_PROFILE_CROSS_DRIVER);
        AUTO_IMAGE brighter = render_soft_shadow(1.02, seed);
        expect_verdict(&expected, &brighter, RF_PROFILE_CROSS_DRIVER, RF_VERDICT_DEFECT, RF_DIAGNOSIS_AREA_TINTED);
    }
}

TEST_MAIN(TEST_ENTRY(lossy_tolerates_noise_and_detects_defects),
          TEST_ENTRY(lossy_compares_images_smaller_than_its_windows),
          TEST_ENTRY(lossy_passes_real_codecs_and_fails_their_defects),
          TEST_ENTRY(cross_driver_fails_particles_that_all_become_darker),
          TEST_ENTRY(lossy_tolerates_a_marginal_difference_only_while_it_is_transient),
          TEST_ENTRY(lossy_tolerates_drift_only_in_slow_motion),
          TEST_ENTRY(lossy_fails_a_weak_lag_that_lasts_for_the_whole_video),
          TEST_ENTRY(lossy_fails_a_video_that_lags_by_less_than_one_pair_shows),
          TEST_ENTRY(cross_driver_fails_one_level_less_of_recursion),
          TEST_ENTRY(cross_driver_tolerates_a_seam_only_where_filtering_differs),

          TEST_ENTRY(cross_driver_passes_another_seed_and_fails_a_brighter_light))
