// The video reader, the conversion of its frames, and the comparison of two videos.
#include "support.h"

#include "base/cleanup.h"
#include "report/frame_entries.h"
#include "report/frame_offset.h"
#include "report/pairs.h"
#include "video/video_reader.h"
#include "video/yuv420.h"

#define AUTO_RESULTS [[gnu::cleanup(rf_results_finish)]]
// The start of a command with one input of 12 moving frames. Each output follows its own options.
#define ENCODE "ffmpeg -v error -f lavfi -i testsrc2=size=64x48:rate=30:duration=0.4 "
#define LOSSLESS "-c:v libx264 -preset ultrafast -qp 0 "

static void ignore_progress(size_t, size_t) {}

// Returns the first entry.
static const struct result_entry *compare_paths(struct results *results, const char *expected, const char *actual,
                                                const char *report_directory) {
    struct rf_error error;
    const struct pairs_request request = {.expected_path = expected,
                                          .actual_path = actual,
                                          .rules = rf_rule_settings_get_defaults(),
                                          .report_directory = report_directory,
                                          .on_progress = ignore_progress};
    rf_results_finish(results);
    assert_success(rf_pairs_compare_images(&request, results, &error), &error);
    rf_results_find_sequences(results);
    return results->entries.items[0];
}

static void expect_verdict(const char *expected, const char *actual, bool passed, const char *reason) {
    AUTO_RESULTS struct results results = {};
    const struct result_entry *entry = compare_paths(&results, expected, actual, nullptr);
    if (entry->passed != passed || entry->error_code != RF_OK || !strstr(entry->reason, reason))
        fail_msg("%s: expected '%s', but got '%s'", actual, reason, entry->reason);
}

static struct image read_first_frame(const char *path) {
    struct rf_error error;
    const struct video_frame *frame = nullptr;
    struct image image = {};
    struct video_reader *reader = rf_video_reader_create(path, 1, &error);
    assert_success(reader && rf_video_reader_read_frame(reader, &frame, &error), &error);
    rf_video_frame_convert(frame, &image);
    rf_video_reader_destroy(reader);
    return image;
}

TEST(frames_keep_their_color_alpha_and_bit_depth) {
    static const struct {
        const char *path;
        enum rf_sample_type type;
        int channel_count;
    } cases[] = {{"-a 'b' %d:é.mp4", RF_SAMPLE_U8, 3}, {"full.mkv", RF_SAMPLE_U8, 3},   {"deep.mkv", RF_SAMPLE_U16, 3},
                 {"alpha.webm", RF_SAMPLE_U8, 4},      {"alpha.mov", RF_SAMPLE_U16, 4}, {"rgb.mkv", RF_SAMPLE_U8, 4}};
    static constexpr float EXPECTED_LEVELS[] = {0xC8, 0x50, 0x28, 0x80};
    run_command("ffmpeg -v error -f lavfi -i color=0xC8502880:size=32x16:duration=0.04,format=rgba "
                "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p " LOSSLESS "a.mp4 "
                "-pix_fmt yuvj422p " LOSSLESS "full.mkv -pix_fmt yuv420p10le -c:v ffv1 deep.mkv "
                "-pix_fmt yuva420p -c:v libvpx-vp9 -lossless 1 alpha.webm "
                "-pix_fmt yuva444p10le -c:v prores_ks alpha.mov -c:v ffv1 rgb.mkv && mv -- a.mp4 \"%s\"",
                cases[0].path);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        [[gnu::cleanup(rf_image_finish)]] struct image image = read_first_frame(cases[i].path);
        assert_int_equal(image.type, cases[i].type);
        assert_int_equal(image.channel_count, cases[i].channel_count);
        for (size_t c = 0; c < (size_t)image.channel_count; c++)
            assert_float_equal(255 * rf_image_get_normalized_sample(&image, c), EXPECTED_LEVELS[c], 2);
    }
}

// The layout with alpha starts with the same three planes, and takes the general path.
TEST(fast_conversion_is_within_one_level_of_general_conversion) {
    static const struct color_tags tags[] = {{.range = "tv", .matrix = "bt709"},
                                             {.range = "tv", .matrix = "bt2020nc"},
                                             {.range = "pc", .matrix = "unknown"}};
    uint8_t data[3 * 67 * 35];
    uint64_t random_state = 1;
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)rf_random_generate_u64(&random_state);
    for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
        [[gnu::cleanup(rf_image_finish)]] struct image fast = {}, general = {};
        struct video_frame frame = {
            .width = 67, .height = 35, .format = rf_pixel_format_find("yuv420p"), .tags = tags[i], .data = data};
        rf_video_frame_convert(&frame, &fast);
        frame.format = rf_pixel_format_find("yuva420p");
        rf_video_frame_convert(&frame, &general);
        for (size_t sample = 0; sample < rf_image_get_sample_count(&fast); sample++)
            assert_true(abs(fast.pixels[sample] - general.pixels[sample / 3 * 4 + sample % 3]) <= 1);
    }
}

// A row of 2 pixels takes the portable routine.
TEST(simd_conversion_equals_portable_conversion) {
    constexpr size_t WIDTH = 256;
    uint8_t planes[3][WIDTH], wide[3 * WIDTH], narrow[3 * WIDTH];
    uint64_t random_state = 1;
    for (size_t i = 0; i < sizeof planes; i++)
        planes[i / WIDTH][i % WIDTH] = (uint8_t)rf_random_generate_u64(&random_state);
    struct yuv420_coefficients coefficients = rf_yuv420_compute_coefficients(&(struct yuv_transform){
        .black = 16, .luma = 1.16F, .red_cr = 1.79F, .green_cb = 0.21F, .green_cr = 0.53F, .blue_cb = 2.11F});
    for (size_t x = 0; x < WIDTH; x += 2) {
        struct yuv420_row_pair rows = {.rgb = {narrow + 3 * x, narrow + 3 * x},
                                       .luma = {planes[0] + x, planes[0] + x},
                                       .cb = planes[1] + x / 2,
                                       .cr = planes[2] + x / 2,
                                       .width = 2};
        rf_yuv420_convert_rows(&rows, coefficients);
        rows.rgb[0] = rows.rgb[1] = wide;
        rows.width = WIDTH;
        if (!x)
            rf_yuv420_convert_rows(&rows, coefficients);
    }
    assert_memory_equal(wide, narrow, sizeof wide);
}

// The extension nut selects the ffmpeg process, whatever the file's format.
TEST(libav_and_the_ffmpeg_process_read_the_same_frames_and_properties) {
    run_command(ENCODE "-f lavfi -i sine=duration=0.4 -map 0 -map 1 -vf setsar=2 -colorspace bt709 -color_trc bt709 "
                       "-color_range pc a.mp4 -map 0 -vf 'setpts=PTS+2*gte(N\\,7)' -fps_mode passthrough "
                       "-pix_fmt yuv444p a.mkv && cp a.mp4 mp4.nut && cp a.mkv mkv.nut");
    static const char *const paths[][2] = {{"a.mp4", "mp4.nut"}, {"a.mkv", "mkv.nut"}};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        struct rf_error error;
        struct video_reader *readers[2] = {};
        const struct video_frame *frames[2] = {};
        for (int index = 0; index < 12; index++) {
            for (int side = 0; side < 2; side++) {
                readers[side] = index ? readers[side] : rf_video_reader_create(paths[i][side], 1, &error);
                assert_success(readers[side] && rf_video_reader_read_frame(readers[side], &frames[side], &error),
                               &error);
            }
            if (!frames[0] || !frames[1])
                abort();
            assert_true(!frames[0]->data && frames[1]->data && rf_video_frames_are_equal(frames[0], frames[1]));
            assert_float_equal(frames[0]->time_seconds, frames[1]->time_seconds, 1e-6);
            assert_float_equal(frames[0]->pixel_aspect_ratio, frames[1]->pixel_aspect_ratio, 0);
            assert_string_equal(frames[0]->tags.transfer, frames[1]->tags.transfer);
        }
        assert_float_equal(rf_video_reader_get_frame_rate(readers[0]), rf_video_reader_get_frame_rate(readers[1]), 0);
        assert_int_equal(rf_video_reader_get_streams(readers[0])->count,
                         rf_video_reader_get_streams(readers[1])->count);
        for (int side = 0; side < 2; side++)
            rf_video_reader_destroy(readers[side]);
    }
}

TEST(stream_properties_are_compared) {
    run_command(ENCODE "-f lavfi -i sine=duration=0.4 -map 0 " LOSSLESS "a.mp4 " LOSSLESS "sound.mkv "
                       "-map 0 -frames:v 11 " LOSSLESS "short.mp4 -map 0 -r 30000/1001 " LOSSLESS "slow.mp4 "
                       "-map 0 -vf 'setpts=PTS+2*gte(N\\,7)' -fps_mode passthrough " LOSSLESS "gap.mkv "
                       "-map 0 -vf setsar=2 " LOSSLESS "wide.mp4");
    // Bytes 48 to 83 of the tkhd box, counted from its size field, are the display matrix: this one rotates by 180
    // degrees.
    struct byte_buffer file = {};
    struct rf_error error;
    assert_success(rf_file_read("a.mp4", &file, &error), &error);
    uint8_t *matrix = (uint8_t *)memmem(file.items, file.count, "tkhd", 4) + 44;
    matrix[0] = matrix[1] = matrix[16] = matrix[17] = 0xFF;
    assert_success(rf_file_write("rotated.mp4", file.items, file.count, &error), &error);
    LIST_FREE(file);

    AUTO_RESULTS struct results results = {};
    const struct result_entry *entry = compare_paths(&results, "a.mp4", "sound.mkv", nullptr);
    assert_string_equal(entry->reason, "all 12 frames pass");
    assert_non_null(strstr(entry->notes.items[0], "expected none; actual Audio"));
    expect_verdict("a.mp4", "short.mp4", false, "the frame counts differ: expected 12, actual 11");
    expect_verdict("a.mp4", "slow.mp4", false, "the frame rates differ: expected 30, actual 29.97");
    expect_verdict("a.mp4", "gap.mkv", false, "the timestamps differ from frame 7");
    expect_verdict("a.mp4", "wide.mp4", false, "the pixel aspect ratios differ: expected 1, actual 2");
    expect_verdict("a.mp4", "rotated.mp4", false, "12 of 12 frames fail");
}

TEST(dropped_frames_give_first_failure_offset_and_bounded_images) {
    run_command("ffmpeg -v error -f lavfi -i testsrc2=size=64x48:rate=30,hue=h=7*n -frames:v 40 " LOSSLESS "a.mp4 "
                "-vf 'select=not(between(n\\,10\\,11)),setpts=N/30/TB' -frames:v 40 " LOSSLESS "b.mp4");
    AUTO_RESULTS struct results results = {};
    const struct result_entry *entry = compare_paths(&results, "a.mp4", "b.mp4", "report");
    assert_string_equal(
        entry->reason,
        "30 of 40 frames fail, and the first bad frame is b.mp4#00010; the actual frames run 2 frames ahead");
    assert_int_equal(results.sequences.items[0].entry_count, 40);
    assert_string_equal(results.sequences.items[0].reason, entry->reason);
    const struct result_entry *worst = results.entries.items[1];
    size_t illustrated_count = 0;
    for (size_t i = 1; i < results.entries.count; i++) {
        const struct result_entry *frame = results.entries.items[i];
        illustrated_count += frame->image_names[IMAGE_ROLE_DIFFERENCE] != nullptr;
        if (rf_result_entry_compute_severity(frame) > rf_result_entry_compute_severity(worst))
            worst = frame;
    }
    assert_in_range(illustrated_count, 4, 5);
    assert_non_null(results.entries.items[11]->image_names[IMAGE_ROLE_ACTUAL]);
    assert_non_null(worst->image_names[IMAGE_ROLE_ACTUAL]);
}

// Each frame has a bright spot that moves, and noise of up to 3 levels.
static int detect_offset_in_noise(int offset, bool has_blank_frame) {
    constexpr int FRAME_COUNT = 16;
    struct fingerprint fingerprints[2 * FRAME_COUNT] = {};
    uint64_t random_state = 1;
    for (int i = 0; i < 2 * FRAME_COUNT; i++) {
        uint8_t *samples = (uint8_t *)fingerprints[i].samples;
        for (size_t k = 0; k < sizeof fingerprints[i].samples; k++)
            samples[k] = (uint8_t)(100 + rf_random_generate_u64(&random_state) % 4);
        memset(fingerprints[i].samples[4 + i / 2 + i % 2 * offset][0], 255, 3);
    }
    if (has_blank_frame)
        fingerprints[2 * FRAME_COUNT - 1] = (struct fingerprint){};
    return rf_frame_offset_detect(fingerprints, FRAME_COUNT);
}

TEST(offset_is_detected_in_noise_and_not_in_one_bad_frame) {
    assert_int_equal(detect_offset_in_noise(1, false), 1);
    assert_int_equal(detect_offset_in_noise(-3, false), -3);
    assert_int_equal(detect_offset_in_noise(0, false), 0);
    assert_int_equal(detect_offset_in_noise(0, true), 0);
}

TEST(long_videos_keep_a_bounded_number_of_entries_and_every_failure_count) {
    constexpr size_t FRAME_COUNT = 10000;
    struct frame_entries list = {};
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        bool fails = i == 1 || i == 2 || i == 7777;
        struct result_entry *entry = rf_result_entry_create("frame", !fails, "");
        entry->frames = (struct frame_range){.first_index = i, .count = 1, .failure_count = fails};
        list.pinned_count = MIN(i + 1, 3);
        rf_frame_entries_add(&list, entry);
        assert_true(list.entries.count <= MAX_FRAME_ENTRY_COUNT);
    }
    size_t next_index = 0, failing_entry_count = 0;
    LIST_FOR_EACH (entry, list.entries) {
        assert_int_equal((*entry)->frames.first_index, next_index);
        assert_int_equal((*entry)->frames.failure_count, !(*entry)->passed);
        next_index += (*entry)->frames.count;
        failing_entry_count += !(*entry)->passed;
    }
    assert_int_equal(next_index, FRAME_COUNT);
    assert_int_equal(failing_entry_count, 3);
    rf_result_entry_list_finish(&list.entries);
}

TEST(invalid_videos_are_errors_even_if_both_sides_are_equal) {
    static const struct {
        const char *path;
        enum rf_error_code code;
    } cases[] = {{"empty.mp4", RF_ERROR_FILE_TRUNCATED},
                 {"pointer.mp4", RF_ERROR_UNSUPPORTED_FORMAT},
                 {"cut.mkv", RF_ERROR_FILE_CORRUPT},
                 {"playlist.mp4", RF_ERROR_FILE_CORRUPT},
                 {"resized.mpg", RF_ERROR_UNSUPPORTED_FEATURE}};
    run_command(ENCODE LOSSLESS "a.mkv -f mpeg2video large -s 32x32 -f mpeg2video small "
                                "&& head -c -2000 a.mkv > cut.mkv && cat large small > resized.mpg && touch empty.mp4");
    write_text("pointer.mp4", "version https://git-lfs.github.com/spec/v1\n");
    write_text("playlist.mp4", "ffconcat version 1.0\nfile a.mkv\n");
    AUTO_RESULTS struct results results = {};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const struct result_entry *entry = compare_paths(&results, cases[i].path, cases[i].path, nullptr);
        if (entry->error_code != cases[i].code)
            fail_msg("%s: code %d: %s", cases[i].path, entry->error_code, entry->reason);
    }
    expect_command(3, "apt-get install ffmpeg", "PATH=$BUILD image-diff resized.mpg resized.mpg");
}

TEST(videos_in_directories_are_compared_and_accepted) {
    run_command("mkdir x y && " ENCODE LOSSLESS "x/clip.mp4 -vf 'negate=enable=eq(n\\,5)' " LOSSLESS "y/clip.mp4");
    write_image("x/a.png", create_test_image(8, 8, 3));
    write_image("y/a.png", create_test_image(8, 8, 3));
    expect_command(1, "FAIL clip.mp4: 1 of 12 frames fail, and the first bad frame is clip.mp4#00005",
                   "image-diff x y --out diffs --report report");
    json_t *results = read_json("report/results.json");
    run_command("test -e diffs/clip.mp4.png && %s && cmp x/clip.mp4 y/clip.mp4",
                rf_json_get_string_member(json_array_get(json_object_get(results, "pairs"), 1), "accept"));
    json_decref(results);
    expect_command(1, "clip.mp4: missing from y", "mv y/clip.mp4 . && image-diff x y");
    run_command("image-diff new.mp4 clip.mp4 --update && cmp new.mp4 clip.mp4");
}

TEST_MAIN(TEST_ENTRY(frames_keep_their_color_alpha_and_bit_depth),
          TEST_ENTRY(fast_conversion_is_within_one_level_of_general_conversion),
          TEST_ENTRY(simd_conversion_equals_portable_conversion),
          TEST_ENTRY(libav_and_the_ffmpeg_process_read_the_same_frames_and_properties),
          TEST_ENTRY(stream_properties_are_compared),
          TEST_ENTRY(dropped_frames_give_first_failure_offset_and_bounded_images),
          TEST_ENTRY(offset_is_detected_in_noise_and_not_in_one_bad_frame),
          TEST_ENTRY(long_videos_keep_a_bounded_number_of_entries_and_every_failure_count),
          TEST_ENTRY(invalid_videos_are_errors_even_if_both_sides_are_equal),
          TEST_ENTRY(videos_in_directories_are_compared_and_accepted))
