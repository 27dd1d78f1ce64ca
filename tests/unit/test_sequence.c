// The output modules of a job: output kinds, frame directories, contact sheets and video requests.
#include "image/encoder.h"
#include "image/png_chunk.h"
#include "sequence/contact_sheet.h"
#include "sequence/frame_directory.h"
#include "sequence/transcoder.h"
#include "sequence/video_encoder.h"
#include "support.h"

TEST(output_path_selects_the_kind) {
    static const struct {
        const char *path;
        enum output_kind kind;
        bool is_still;
    } cases[] = {{"frames", OUTPUT_DIRECTORY},
                 {"take.2", OUTPUT_DIRECTORY},
                 {"a.PNG", OUTPUT_PNG, true},
                 {"a.jpeg", OUTPUT_JPEG, true},
                 {"a.webm", OUTPUT_VIDEO}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct shot_options shot = rf_shot_options_get_defaults();
        struct rf_error error;
        enum output_kind kind = OUTPUT_STREAM;
        assert_success(rf_output_select_kind(&(struct job_options){.output_path = cases[i].path}, &shot, &kind, &error),
                       &error);
        assert_int_equal(kind, cases[i].kind);
        assert_int_equal(shot.is_still, cases[i].is_still);
    }
}

TEST(conflicting_output_flags_have_error_codes) {
    static const struct {
        struct job_options options;
        enum rf_error_code code;
    } cases[] = {{{.output_path = "a.mkv"}, RF_ERROR_UNSUPPORTED_FORMAT},
                 {{.output_path = "a.png"}, RF_ERROR_CONFLICTING_OPTIONS},
                 {{.output_path = "a.mp4", .resume = true}, RF_ERROR_CONFLICTING_OPTIONS},
                 {{.output_path = "frames", .sheet_frame_count = 4}, RF_ERROR_CONFLICTING_OPTIONS}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct shot_options shot = {.frame_count = 2};
        struct rf_error error;
        enum output_kind kind = OUTPUT_STREAM;
        assert_error_code(rf_output_select_kind(&cases[i].options, &shot, &kind, &error), &error, cases[i].code);
    }
}

TEST(unrelated_files_are_not_overwritten) {
    struct rf_error error;
    write_text("sheet.png", "unrelated");
    write_text("notes", "unrelated");
    assert_error_code(rf_output_set_default_path(&(struct job_options){.sheet_frame_count = 2}, &error), &error,
                      RF_ERROR_WOULD_OVERWRITE);
    struct job_options options = {.output_path = "frames", .trace_path = "notes"};
    assert_error_code(rf_output_check_paths(&options, OUTPUT_DIRECTORY, &(struct scene){}, &error), &error,
                      RF_ERROR_WOULD_OVERWRITE);
}

// Starts a job of 3 frames in "frames". Jobs with different seeds are different jobs.
static bool init_directory(struct frame_directory *directory, int seed, bool resumes, struct rf_error *error) {
    json_t *job = json_pack("{s:{s:i, s:i, s:f}}", "flags", "frames", 3, "seed", seed, "fps", 25.0);
    return rf_frame_directory_init(directory, "frames", job, 3, resumes, false, error);
}

static void expect_init_error(int seed, bool resumes, enum rf_error_code code) {
    [[gnu::cleanup(rf_frame_directory_finish)]] struct frame_directory directory;
    struct rf_error error;
    assert_error_code(init_directory(&directory, seed, resumes, &error), &error, code);
}

static void write_frame(struct frame_directory *directory, size_t frame_index) {
    [[gnu::cleanup(rf_image_finish)]] struct image image = create_test_image(8, 8, 3);
    struct byte_buffer file = {};
    struct rf_error error;
    rf_png_encode(&image, &file);
    rf_png_insert_software_tag(&file, 0, FRAME_SIGNATURE);
    assert_success(rf_frame_directory_write_frame(directory, frame_index, "driver", file.items, file.count, &error),
                   &error);
    LIST_FREE(file);
}

TEST(frame_directory_holds_one_job) {
    struct frame_directory directory;
    struct rf_error error;
    assert_success(init_directory(&directory, 1, false, &error), &error);
    assert_false(rf_path_exists("frames"));
    write_frame(&directory, 1);
    expect_init_error(1, true, RF_ERROR_OUTPUT_LOCKED);
    rf_frame_directory_finish(&directory);

    expect_init_error(2, true, RF_ERROR_STALE_INPUT);
    assert_success(init_directory(&directory, 1, true, &error), &error);
    assert_true(rf_frame_directory_has_frame(&directory, 1));
    assert_false(rf_frame_directory_has_frame(&directory, 0));
    rf_frame_directory_finish(&directory);

    assert_success(init_directory(&directory, 2, false, &error), &error);
    write_frame(&directory, 0);
    assert_false(rf_path_exists("frames/00001.png"));
    rf_frame_directory_finish(&directory);

    write_text("frames/00002.png", "unrelated");
    expect_init_error(2, false, RF_ERROR_WOULD_OVERWRITE);
    write_text("frames/manifest.json", "{\"program\": \"render-frames\", \"format\": 2}");
    expect_init_error(2, false, RF_ERROR_UNSUPPORTED_FORMAT);
}

TEST(transcoder_requires_a_complete_job) {
    [[gnu::cleanup(rf_frame_directory_finish)]] struct frame_directory directory;
    struct rf_error error;
    struct job_options options = {.output_path = "a.mp4"};
    assert_error_code(rf_transcoder_encode_directory("frames", &options, (struct frame_rate){}, &error), &error,
                      RF_ERROR_FILE_NOT_FOUND);
    assert_error_mentions(&error, "manifest.json");
    assert_success(init_directory(&directory, 1, false, &error), &error);
    write_frame(&directory, 0);
    assert_error_code(rf_transcoder_encode_directory("frames", &options, (struct frame_rate){}, &error), &error,
                      RF_ERROR_FILE_NOT_FOUND);
    assert_error_mentions(&error, "00001.png");
}

TEST(contact_sheet_size_is_limited) {
    struct rf_error error;
    assert_success(rf_contact_sheet_check_size(400, (struct frame_size){.width = 640, .height = 360}, &error), &error);
    assert_error_code(rf_contact_sheet_check_size(400, (struct frame_size){.width = 1280, .height = 720}, &error),
                      &error, RF_ERROR_LIMIT_EXCEEDED);
}

TEST(video_request_must_fit_its_format) {
    struct rf_error error;
    struct video_request request = {.path = "a.gif",
                                    .size = {.width = 1000, .height = 1000},
                                    .frame_rate = {.numerator = 100, .denominator = 3},
                                    .frame_count = 1000,
                                    .has_alpha = true};
    assert_success(rf_video_check_request(&request, &error), &error);
    request.frame_count++;
    assert_error_code(rf_video_check_request(&request, &error), &error, RF_ERROR_LIMIT_EXCEEDED);
    request.frame_rate.numerator = 180;
    assert_error_code(rf_video_check_request(&request, &error), &error, RF_ERROR_CONFLICTING_OPTIONS);
    assert_error_mentions(&error, "--fps 60");
    request.path = "a.mp4";
    assert_error_code(rf_video_check_request(&request, &error), &error, RF_ERROR_CONFLICTING_OPTIONS);
    assert_error_mentions(&error, "MP4");
}

TEST_MAIN(TEST_ENTRY(output_path_selects_the_kind), TEST_ENTRY(conflicting_output_flags_have_error_codes),
          TEST_ENTRY(unrelated_files_are_not_overwritten), TEST_ENTRY(frame_directory_holds_one_job),
          TEST_ENTRY(transcoder_requires_a_complete_job), TEST_ENTRY(contact_sheet_size_is_limited),
          TEST_ENTRY(video_request_must_fit_its_format))
