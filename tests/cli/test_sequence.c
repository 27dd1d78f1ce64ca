// Frame directories, shards, traces and videos from the render-frames command.
#include <string.h>

#include "support.h"

#define PROBE "ffprobe -v error -count_frames -of csv=p=0 -show_entries stream="

TEST(new_job_replaces_only_the_previous_jobs_files) {
    run_command(RENDER_MOVING_BOX
                "--frames 5 && echo mine > frames/notes.txt && cp frames/00004.png frames/best.png &&" RENDER_MOVING_BOX
                "--frames 2");
    expect_command(0, "00000.png 00001.png best.png manifest.json notes.txt", "ls -A frames | xargs");
    write_image("frames/00002.png", create_test_image(8, 8, 3));
    run_command("cp -r frames before");
    expect_command(2, "frames/00002.png", RENDER_MOVING_BOX "--frames 3");
    copy_input("sequence/compile-error.glsl", "bad.glsl");
    expect_command(2, "bad.glsl", RENDER_SMALL "--frames 2 --shader bad.glsl");
    run_command("diff -r frames before && echo '{}' > frames/manifest.json");
    expect_command(2, "frames/manifest.json", RENDER_MOVING_BOX "--frames 1");
}

TEST(manifest_records_the_job) {
    run_command("cp \"$SOURCE\"/example/*.* . &&" RENDER_SMALL
                "--scene pond.lua --ripple 0.5 --frames 2 --fps 30000/1001");
    json_t *manifest = read_json("frames/manifest.json"), *inputs = nullptr;
    int format = 0;
    double ripple = 0, fps = 0;
    assert_int_equal(json_unpack(manifest, "{s:i, s:{s:F}, s:{s:F}, s:o, s:s}", "format", &format, "parameters",
                                 "ripple", &ripple, "flags", "fps", &fps, "inputs", &inputs, "driver",
                                 &(const char *){}),
                     0);
    assert_true(format == 1 && ripple == 0.5 && fps == 30000.0 / 1001);
    assert_string_equal(rf_json_get_string_member(json_array_get(inputs, 1), "file"), "water.frag");
    json_decref(manifest);
}

TEST(shards_together_equal_one_run) {
    run_command(RENDER_MOVING_BOX
                "--frames 5 --out expected && for k in 1 2 3 4 5 6 7; do"
                " " RENDER_MOVING_BOX
                "--frames 5 --shard $k/7 || touch failed & done; wait; test ! -e failed && diff -r expected frames");
    expect_command(2, "parameters", RENDER_MOVING_BOX "--frames 5 --red 1 --shard 1/7");
}

TEST(resume_keeps_only_frames_of_the_same_job) {
    copy_input("sequence/time-as-gray.glsl", "a.glsl");
    run_command(
        RENDER_SMALL
        "--shader a.glsl --frames 4 && cp -r frames expected && rm frames/00002.png && ln frames/00001.png kept "
        "&&" RENDER_SMALL "--shader ./a.glsl --frames 4 --resume &&"
        "diff -r expected frames && test kept -ef frames/00001.png && rm frames/00002.png && echo >> a.glsl");
    expect_command(2, "inputs", RENDER_SMALL "--shader a.glsl --frames 4 --resume");
    expect_command(2, "00002.png", "render-frames --encode frames --out a.mp4");
}

TEST(frame_names_sort_beyond_99999) {
    expect_command(0, "099999.png 100000.png",
                   "for k in 100000 100001; do"
                   " " RENDER_MOVING_BOX "--frames 100001 --shard $k/100001; done; ls frames | xargs");
}

TEST(odd_sizes_are_padded_and_red_stays_red) {
    copy_input("sequence/solid-red.glsl", "red.glsl");
    expect_command(0, "h264,854,480,yuv420p,tv,bt709,3",
                   "render-frames --shader red.glsl --size 853x480 --frames 3 --out v.mp4 &&" PROBE
                   "codec_name,width,height,pix_fmt,color_range,color_space,nb_read_frames v.mp4");
    static const char *const extensions[] = {"mp4", "webm", "mov", "gif"};
    for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
        run_command("render-frames --shader red.glsl --size 65x37 --frames 3 --out v.%s && ffmpeg -v error -y -i v.%s "
                    "-frames:v 1 -sws_flags accurate_rnd -pix_fmt rgb24 v.png",
                    extensions[i], extensions[i]);
        expect_color("v.png", 64, 36, 0xff0000, 3);
    }
}

// zscale converts from the transfer that the file is tagged with, as a player that obeys the tag does.
TEST(video_preserves_gray_levels) {
    static const char *const extensions[] = {"mp4", "mov", "webm"};
    copy_input("sequence/gray-bands.glsl", "gray-bands.glsl");
    for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
        run_command(RENDER_SMALL
                    "--shader gray-bands.glsl --frames 3 --out v.%s && ffmpeg -v error -y -i v.%s -frames:v 1 "
                    "-vf zscale=t=iec61966-2-1:m=gbr:r=full,format=gbrp v.png",
                    extensions[i], extensions[i]);
        for (int band = 0; band < 4; band++)
            expect_color("v.png", 8 + 16 * band, 18, 0x010101U * (uint32_t)(25 + 50 * band), 1);
    }
    copy_input("sequence/gray-bands.html", "gray-bands.html");
    expect_in_browser("passed", "gray-bands.html");
}

TEST(video_formats_with_alpha_preserve_it) {
    static const char *const formats[][2] = {{"webm", "-c:v libvpx-vp9"}, {"mov", ""}, {"gif", ""}};
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        run_command(RENDER_SMALL
                    "--background transparent --frames 2 --out v.%s && ffmpeg -v error -y %s -i v.%s -frames:v 1 "
                    "-pix_fmt rgba v.png",
                    formats[i][0], formats[i][1], formats[i][0]);
        struct image image = read_image("v.png");
        assert_true(rf_image_get_pixel(&image, 1, 1)[3] < 3 && rf_image_get_pixel(&image, 1, 34)[3] > 252);
        rf_image_finish(&image);
    }
    expect_command(2, ".webm, .mov", RENDER_SMALL "--background transparent --out v.mp4");
    expect_command(2, "50, 100/3, 25", RENDER_SMALL "--fps 60 --out v.gif");
    expect_command(0, "25/1,25",
                   RENDER_MOVING_BOX "--duration 1 --out v.gif &&" PROBE "r_frame_rate,nb_read_frames v.gif");
}

TEST(video_path_is_not_interpreted_by_ffmpeg) {
    static const char *const names[] = {"a b.mp4", "it'\\''s \"x\".mp4", "100%d.mp4", "http:x.mp4", "-y.mp4"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        run_command(RENDER_MOVING_BOX "--frames 2 --out '%s' && test -s './%s' && test $(ls -A | wc -l) = %zu",
                    names[i], names[i], i + 1);
}

TEST(ffmpeg_failure_keeps_the_existing_file) {
    write_text("v.mp4", "earlier");
    write_text("bin/ffmpeg", "#!/bin/sh\nhead -c 9000 > /dev/null; echo encoder failure >&2; exit 1\n");
    expect_command(3, "apt-get install ffmpeg", "PATH=$BUILD " RENDER_MOVING_BOX "--out v.mp4");
    expect_command(3, "encoder failure", "chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH " RENDER_MOVING_BOX "--out v.mp4");
    expect_command(0, "bin v.mp4 earlier", "echo $(ls -A) $(cat v.mp4)");
}

TEST(turntable_loops_without_a_duplicate_frame) {
    copy_input("sequence/asymmetric-boxes.lua", "s.lua");
    run_command(RENDER_SMALL "--scene s.lua --duration 2 --fps 4 --out v.mp4 && test $(" PROBE
                             "nb_read_frames v.mp4) = 8");
    run_command(RENDER_SMALL "--scene s.lua --frames 8 --fps 4 &&" RENDER_SMALL
                             "--scene s.lua --duration 2 --start 2 --out end.png && cmp "
                             "end.png frames/00000.png && ! cmp end.png frames/00007.png");
}

TEST(encode_and_the_stream_give_the_same_frames) {
    run_command(RENDER_SMALL "--frames 4 --out direct.mov &&" RENDER_SMALL
                             "--frames 4 && render-frames --encode frames --out later.mov && cmp direct.mov later.mov");
    run_command("mkdir piped &&" RENDER_SMALL
                "--frames 4 --out - | ffmpeg -v error -f ppm_pipe -i - -start_number 0 piped/%%05d.png "
                "&& image-diff frames piped --profile exact");
    run_command(
        "for e in mp4 jpg; do for q in 20 95; do"
        " " RENDER_SMALL
        "--frames 1 --quality $q --out $q.$e; done; test $(wc -c < 20.$e) -lt $(wc -c < 95.$e) || exit 1; done");
}

TEST(unwritable_trace_keeps_the_existing_frames) {
    run_command(RENDER_MOVING_BOX "--frames 3 && cp -r frames before && touch file");
    expect_command(2, "file is a file", RENDER_MOVING_BOX "--frames 1 --red 1 --trace file/t.jsonl");
    run_command("diff -r frames before &&" RENDER_MOVING_BOX "--frames 1 --trace t &&" RENDER_MOVING_BOX
                "--frames 2 --trace t && test $(wc -l < t) = 2");
}

TEST(output_follows_a_symbolic_link) {
    run_command("touch real.png && ln -s real.png link.png &&" RENDER_MOVING_BOX
                "--out link.png && test -L link.png && test -s real.png");
}

TEST_MAIN(TEST_ENTRY(new_job_replaces_only_the_previous_jobs_files), TEST_ENTRY(manifest_records_the_job),
          TEST_ENTRY(shards_together_equal_one_run), TEST_ENTRY(resume_keeps_only_frames_of_the_same_job),
          TEST_ENTRY(frame_names_sort_beyond_99999), TEST_ENTRY(odd_sizes_are_padded_and_red_stays_red),
          TEST_ENTRY(video_preserves_gray_levels), TEST_ENTRY(video_formats_with_alpha_preserve_it),
          TEST_ENTRY(video_path_is_not_interpreted_by_ffmpeg), TEST_ENTRY(ffmpeg_failure_keeps_the_existing_file),
          TEST_ENTRY(turntable_loops_without_a_duplicate_frame), TEST_ENTRY(encode_and_the_stream_give_the_same_frames),
          TEST_ENTRY(unwritable_trace_keeps_the_existing_frames), TEST_ENTRY(output_follows_a_symbolic_link))
