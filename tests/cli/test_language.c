// Scene files and shaders, rendered by the tool. unit/test_scene_file.c tests the loader directly.
#include <string.h>

#include "support.h"

#define RENDER_9X9 "render-frames --size 9x9 --scene s.lua --out s.png "

// On a busy machine, an earlier step than the endless one can exceed a short limit, and then the next limit is tried.
static void check_invalid_scene(const char *input, const char *message) {
    copy_input(input, "s.lua");
    expect_command(2, message,
                   "for limit in %s 20; do output=$(" RENDER_9X9 "--camera turntable --time-limit $limit 2>&1); "
                   "status=$?; case $output in *\"%s\"*) break; esac; done; echo \"$output\"; exit $status",
                   strstr(input, "timeout") ? "0.3 2" : "", strstr(input, "timeout") ? message : "");
    run_command("test \"$(ls)\" = s.lua");
}

TEST(runtime_errors_report_their_location) {
    assert_int_equal(for_each_input("language/runtime-errors", check_invalid_scene), 6);
}

TEST(load_error_exits_with_status_2) {
    check_invalid_scene("language/load-errors/undefined-global.lua", "s.lua:2: 'red'");
}

TEST(random_numbers_depend_only_on_the_seed) {
    copy_input("language/random-colors.lua", "s.lua");
    run_command(RENDER_9X9 "&& mv s.png a.png &&" RENDER_9X9 "&& cmp s.png a.png &&" RENDER_9X9
                           "--seed 1 && ! cmp s.png a.png");
}

// 0.5 / pi * (2 + 1 + 4 / 2 ^ 2), minus the few percent that are reflected specularly, is 0.62, which encodes to 200.
TEST(lights_have_documented_intensities) {
    copy_input("language/three-light-types.lua", "s.lua");
    run_command(RENDER_9X9);
    expect_color("s.png", 4, 4, 0xc8c8c8, 2);
}

// The transmittance exp(-0.2 * 4.5) blends the red surface with the blue fog, before tone mapping.
TEST(fog_attenuates_exponentially) {
    copy_input("language/exponential-fog.lua", "s.lua");
    run_command(RENDER_9X9);
    expect_color("s.png", 4, 4, 0x7c0094, 1);
}

TEST(a_path_file_and_its_keys_move_the_camera) {
    copy_input("language/keyframed-path.lua", "Path.LUA");
    expect_command(0, "[1.0, 0.0, 8.0]",
                   RENDER_SMALL "--camera Path.LUA --fps 1 --trace t && test $(wc -l < t) = 2 && cat t");
}

TEST(a_shader_reads_its_surface_uniforms_and_includes) {
    copy_input("language/tint.glsl", "lib/tint.glsl");
    copy_input("language/tinted-material.frag", "lib/a.frag");
    copy_input("language/tinted-material.lua", "s.lua");
    run_command(RENDER_9X9 "--start 0.25");
    expect_color("s.png", 4, 4, 0x8900bc, 1);
    copy_input("language/tint-undefined-variable.glsl", "lib/tint.glsl");
    expect_command(2, "lib/tint.glsl:3", RENDER_9X9);
    expect_command(2, "'tint'", "sed -i 's/tint =/tnit =/' s.lua &&" RENDER_9X9);
}

TEST(a_vertex_shader_moves_a_mesh_into_view) {
    copy_input("language/translate.vert", "move.vert");
    copy_input("language/displaced-box.lua", "s.lua");
    run_command(RENDER_9X9);
    expect_color("s.png", 4, 4, 0x00c000, 1);
}

TEST(a_shadertoy_shader_runs_unchanged) {
    copy_input("language/shadertoy-inputs.glsl", "toy.glsl");
    write_image("in.png", create_test_image(64, 36, 3));
    run_command(RENDER_SMALL "--shader toy.glsl --start 0.5 --mouse 30,0 --channel0 in.png --out toy.png");
    expect_color("toy.png", 60, 0, 0xfb801e, 1);
    expect_color("toy.png", 20, 14, read_pixel_color("in.png", 20, 14), 0);
    expect_command(2, "in.png", RENDER_SMALL "--shader toy.glsl --channel0 in.png --out in.png");
    copy_input("language/shadertoy-cr-line-endings.glsl", "toy.glsl");
    run_command(RENDER_SMALL "--shader toy.glsl --out toy.png 2>&1 | cmp - /dev/null");
    expect_color("toy.png", 60, 30, 0x808080, 1);
    copy_input("language/shadertoy-non-ascii.glsl", "toy.glsl");
    expect_command(2, "toy.glsl:2: " NON_ASCII_HINT, RENDER_SMALL "--shader toy.glsl --out toy.png");
    copy_input("language/shadertoy-undefined-variable.glsl", "toy.glsl");
    expect_command(2, "toy.glsl:2", RENDER_SMALL "--shader toy.glsl --out toy.png");
}

TEST(bom_crlf_case_and_locale_do_not_change_pixels) {
    run_command(
        "cp -r \"$SOURCE/example\" clean && cp -r clean 'mon dépôt' && cd mon* && printf 'mtllib b.mtl\\nusemtl m\\nv "
        "0 0 0\\nv 1 0 0\\nv 0 1.5 0\\nf 1 2 3\\n' | tee a.obj > ../clean/a.obj &&"
        "printf 'newmtl m\\nKd 0.9 0.1 0.1\\n' | tee b.mtl > ../clean/b.mtl &&"
        "for f in *.lua *.frag *.obj *.mtl; do sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' $f; done && mv a.obj A.OBJ && "
        "mv b.mtl B.MTL && cp pond.lua POND.LUA");
    run_command("mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8 && cd clean &&" RENDER_SMALL
                "--scene pond.lua --out ../a.png &&" RENDER_SMALL "--model a.obj --out ../b.png && cd .. &&"
                "export LOCPATH=$PWD/locales LC_ALL=de_DE.UTF-8 && test $(locale decimal_point) = , &&" RENDER_SMALL
                "--scene mon*/POND.LUA --ripple 1.0 --out A.PNG &&" RENDER_SMALL "--model mon*/A.OBJ --out B.PNG &&"
                "cmp a.png A.PNG && cmp b.png B.PNG && render-test mon*/suite.lua");
}

TEST(radius_and_color_are_animated) {
    copy_input("language/animated-radius-and-color.lua", "s.lua");
    run_command(RENDER_9X9 "--start 2");
    expect_color("s.png", 3, 4, 0x00c000, 1);
    expect_color("s.png", 7, 4, 0x890000, 1);
    run_command(RENDER_9X9 "--start 0.4");
    expect_color("s.png", 3, 4, 0, 0);
}

TEST(one_image_loads_as_both_color_and_data) {
    write_image("t.png", create_test_image(8, 8, 3));
    copy_input("language/color-and-normal-texture.lua", "s.lua");
    run_command(RENDER_9X9 "&& mv s.png a.png && sed -i s/normal_texture/texture/ s.lua &&" RENDER_9X9
                           "&& cmp a.png s.png");
}

TEST(print_output_is_independent_of_run_and_frame_order) {
    copy_input("language/print-object-names.lua", "s.lua");
    run_command("for i in 1 2 3 4; do " RENDER_9X9
                "--start 1 2>&1 | sort -u > $i.txt && cmp 1.txt $i.txt || exit 1; done &&"
                "render-frames --size 9x9 --scene s.lua --fps 4 --frames 5 2>&1 | sort -u | cmp - 1.txt");
    expect_command(0, "math.cos math.sin print", "cat 1.txt");
}

TEST_MAIN(TEST_ENTRY(runtime_errors_report_their_location), TEST_ENTRY(load_error_exits_with_status_2),
          TEST_ENTRY(random_numbers_depend_only_on_the_seed), TEST_ENTRY(lights_have_documented_intensities),
          TEST_ENTRY(fog_attenuates_exponentially), TEST_ENTRY(a_path_file_and_its_keys_move_the_camera),
          TEST_ENTRY(a_shader_reads_its_surface_uniforms_and_includes),
          TEST_ENTRY(a_vertex_shader_moves_a_mesh_into_view), TEST_ENTRY(a_shadertoy_shader_runs_unchanged),
          TEST_ENTRY(bom_crlf_case_and_locale_do_not_change_pixels), TEST_ENTRY(radius_and_color_are_animated),
          TEST_ENTRY(one_image_loads_as_both_color_and_data),
          TEST_ENTRY(print_output_is_independent_of_run_and_frame_order))
