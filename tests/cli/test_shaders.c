// Users' GLSL, in materials and as --shader. Each expected color is computed from the shader's source.
#include <string.h>

#include "support.h"

static void copy_shader(const char *name) {
    char *input = rf_string_format("shaders/%s", name);
    copy_input(input, name);
    free(input);
}

// Writes a 2x2 image whose red values are `first_red` plus 0, 10, 20 and 30, from the top left.
static void write_2x2_image(const char *path, int first_red) {
    struct image image;
    rf_image_init(&image, 2, 2, 3);
    for (int i = 0; i < 12; i++)
        image.pixels[i] = (uint8_t)(i % 3 ? 0 : first_red + i / 3 * 10);
    write_image(path, image);
}

static void expect_shader_color(const char *name, const char *flags, uint32_t color) {
    copy_shader(name);
    run_command(RENDER_SMALL "--shader %s %s --out out.png", name, flags);
    expect_color("out.png", 8, 8, color, (color & 0x7f7f7f) == 0);
}

TEST(glsl_has_webgl_semantics) {
    expect_shader_color("zero-struct.glsl", "--start 1", 0x808080);
    expect_shader_color("continued-comment.glsl", "", 0xffffff);
    expect_shader_color("wrapping-macro.glsl", "", 0x808080);
    expect_shader_color("zero-initialization.glsl", "--start 0.4", 0x003300);
}

// Mesa 22 truncates the loop, which must be an error. Later versions complete it, which gives white.
static void expect_rejected_or_white(const char *flags) {
    run_command("rm -f out.png; " RENDER_SMALL "%s --out out.png || test $? = 2", flags);
    if (rf_path_exists("out.png"))
        expect_color("out.png", 1, 1, 0xFFFFFF, 2);
    else
        assert_non_null(strstr(get_command_output(), "65,535"));
}

TEST(long_loop_is_rejected_or_completes) {
    copy_shader("long-loop.glsl");
    copy_shader("long-loops.glsl");
    copy_shader("long-loops.lua");
    expect_rejected_or_white("--shader long-loop.glsl");
    run_command("sed 's/  c = /  if (s < 9e4) discard; c = /' long-loop.glsl > discards.glsl");
    expect_rejected_or_white("--shader discards.glsl");
    static const char *const stages[][3] = {
        {"fragment", "frag", "vec4 shade(Surface s) { return vec4(ldexp(1.0)); }"},
        {"discarding", "frag",
         "vec4 shade(Surface s) { if (ldexp(1.0) < 1.0) discard; else return vec4(99); return vec4(0); }"},
        {"vertex", "vert", "void displace(inout Vertex v) { v.position *= sign(ldexp(1.0)); }"},
        {"sky", "frag", "vec3 sky(vec3 direction) { return vec3(ldexp(1.0)); }"}};
    for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
        char *path = rf_string_format("%s.%s", stages[i][0], stages[i][1]),
             *flags = rf_string_format("--scene long-loops.lua --stage %s", stages[i][0]);
        write_text(path, "#include \"long-loops.glsl\"\n%s\n", stages[i][2]);
        expect_rejected_or_white(flags);
        run_command(RENDER_SMALL "%s --iterations 30 --out out.png", flags);
        expect_color("out.png", 1, 1, 0xFFFFFF, 2);
        free(path);
        free(flags);
    }
}

TEST(unset_uniforms_and_unbound_channels_are_rejected) {
    static const char *const cases[][2] = {{"custom-uniform.glsl", "--set gain="},
                                           {"unbound-channel.glsl", "--channel0"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        copy_shader(cases[i][0]);
        expect_command(2, cases[i][1], RENDER_SMALL "--shader %s --out out.png", cases[i][0]);
    }
    run_command("test ! -e out.png &&" RENDER_SMALL
                "--shader unbound-channel.glsl --scene portal --out out.png &&" RENDER_SMALL
                "--out expected.png && image-diff expected.png out.png");
}

TEST(custom_uniforms_are_parameters) {
    expect_shader_color("custom-uniform.glsl", "--set gain=0.2", 0x333333);
    expect_command(0, "--gain (no value)", "render-frames --shader custom-uniform.glsl --describe");
    expect_command(2, "'gain'", RENDER_SMALL "--shader custom-uniform.glsl --gain 1 --set gian=1");
    copy_shader("suite.lua");
    run_command("render-test suite.lua --update && cp suite-goldens/*0.6* golden.png");
    expect_color("golden.png", 0, 0, 0x999999, 0);
}

TEST(a_material_may_use_macros_structs_and_uints) {
    copy_shader("material.lua");
    copy_shader("material.glsl");
    run_command(RENDER_SMALL "--scene material.lua --out out.png");
    expect_color("out.png", 8, 8, 0x00bc00, 1);
    run_command("sed -i 's/return vec4/return vec5/' material.glsl");
    expect_command(2, "material.glsl:12:", RENDER_SMALL "--scene material.lua --out out.png");
}

TEST(directives_bind_buffers_that_step_at_60_hz) {
    copy_shader("counter.glsl");
    write_2x2_image("two.png", 10);
    expect_shader_color("directives.glsl", "--start 0.2", 0x0d3328);
    expect_shader_color("directives.glsl", "--start 0.2 --gain 2", 0x0d6628);
    run_command(
        RENDER_SMALL
        "--shader directives.glsl --fps 5 --frames 4 --out whole &&" RENDER_SMALL
        "--shader directives.glsl --fps 5 --frames 4 --shard 2/2 --out part &&" RENDER_SMALL
        "--shader directives.glsl --start 0.6 --out alone.png && cmp whole/00003.png part/00003.png && cmp alone.png "
        "part/00003.png");
    expect_color("alone.png", 8, 8, 0x259928, 0);
    expect_command(0, "/121", RENDER_SMALL "--shader directives.glsl --start 2 --out out.png");
}

TEST(an_export_runs_its_buffers_in_order) {
    copy_shader("export.json");
    expect_command(2, "--channel1", RENDER_SMALL "--shader export.json --out out.png");
    write_2x2_image("stock.png", 10);
    expect_shader_color("export.json", "--start 0.1", 0x15060a); // seven steps add 3 each
    run_command("sed -i 's/\"vflip\": \"false\"/\"vflip\": \"true\"/' export.json &&" RENDER_SMALL
                "--shader export.json --out out.png");
    expect_color("out.png", 8, 8, 0x03001e, 0);
    run_command("sed -i 's/iFrame,/frame,/' export.json");
    expect_command(2, "export.json (Buffer B):2:", RENDER_SMALL "--shader export.json --out out.png");
}

TEST(a_channel_may_be_a_cube_map) {
    static const char *const faces[] = {"sky_px.png", "sky_nx.png", "sky_py.png",
                                        "sky_ny.png", "sky_pz.png", "sky_nz.png"};
    for (int i = 0; i < (int)ARRAY_SIZE(faces); i++)
        write_2x2_image(faces[i], 40 * i + 1);
    expect_shader_color("cube.glsl", "--channel0 'sky_{}.png'", 0x600000); // the mean of each face
    expect_color("out.png", 50, 8, 0xd80000, 0);
}

TEST(plain_fragment_shaders_run) {
    write_2x2_image("two.png", 67);
    expect_shader_color("glsl-viewer.glsl", "--start 0.2 --mouse 16,0 --channel0 two.png", 0x33404d);
    expect_shader_color("glsl-sandbox.glsl", "--start 0.2 --mouse 16,0", 0x334024);
}

TEST(buffer_memory_is_limited) {
    copy_shader("counter.glsl");
    expect_command(2, "2048 MB", "render-frames --shader counter.glsl --size 16384x16384 --out out.png");
}

TEST(desktop_glsl_converts_integers) {
    expect_shader_color("desktop.glsl", "", 0x339924);
    run_command("sed 's/#version 120/#version 100/' desktop.glsl > es.glsl && sed -i 's|k / 10|q|' desktop.glsl");
    expect_command(2, "es.glsl:11:", RENDER_SMALL "--shader es.glsl --out out.png");
    expect_command(2, "desktop.glsl:18:", RENDER_SMALL "--shader desktop.glsl --out out.png");
}

TEST(glsl_viewer_buffers_run_in_order_at_their_sizes) {
    expect_shader_color("glsl-viewer-buffers.glsl", "--start 0.1", 0x152064);
}

TEST(shadertoy_inputs_match_the_site) {
    write_text("gray.ppm", "P2 1 1 255 200\n");
    expect_shader_color("shadertoy-inputs.json", "--start 1 --mouse 3,5", 0xc8ff00);
    expect_color("out.png", 40, 8, 0x0000ff, 0);
}

TEST_MAIN(TEST_ENTRY(glsl_has_webgl_semantics), TEST_ENTRY(long_loop_is_rejected_or_completes),
          TEST_ENTRY(unset_uniforms_and_unbound_channels_are_rejected), TEST_ENTRY(custom_uniforms_are_parameters),
          TEST_ENTRY(a_material_may_use_macros_structs_and_uints),
          TEST_ENTRY(directives_bind_buffers_that_step_at_60_hz), TEST_ENTRY(an_export_runs_its_buffers_in_order),
          TEST_ENTRY(a_channel_may_be_a_cube_map), TEST_ENTRY(plain_fragment_shaders_run),
          TEST_ENTRY(buffer_memory_is_limited), TEST_ENTRY(desktop_glsl_converts_integers),
          TEST_ENTRY(glsl_viewer_buffers_run_in_order_at_their_sizes), TEST_ENTRY(shadertoy_inputs_match_the_site))
