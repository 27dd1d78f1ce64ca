// Rendered output of model files, and the flags for models. unit/test_model_import.c tests import errors.
#include <glob.h>
#include <string.h>

#include "archive_writer.h"
#include "shot_fixture.h"

#define MODEL_FLAGS "--size 96x64 --model "
#define RENDER_MODEL "render-frames " MODEL_FLAGS

static void expect_fully_in_view(const char *path) {
    struct image image = read_image(path);
    struct rf_image_rect bounds = {};
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            bounds = rf_image_rect_compute_union(
                bounds, (struct rf_image_rect){
                            .x = x, .y = y, .width = rf_image_get_pixel(&image, x, y)[3] == 255, .height = 1});
    assert_true(bounds.x > 0 && bounds.y > 0 && bounds.x + bounds.width < image.width &&
                bounds.y + bounds.height < image.height);
    assert_true(bounds.width > image.width / 5 || bounds.height > image.height / 5);
    rf_image_finish(&image);
}

TEST(model_is_framed_at_any_scale_and_origin) {
    static const double unit_and_offset[][2] = {{1, 0}, {1e-4, 0}, {1e5, 3e6}};
    for (size_t i = 0; i < 2 * ARRAY_SIZE(unit_and_offset); i++) {
        double unit = unit_and_offset[i / 2][0], offset = unit_and_offset[i / 2][1];
        write_text("m.obj", "v %f %f 0\nv %f %f 0\nv %f %f %f\nv %f %f %f\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n",
                   offset, offset, offset + 3 * unit, offset, offset, offset + unit, unit, offset + unit,
                   offset + 2 * unit, -unit);
        run_command(RENDER_MODEL "m.obj --size %s --frames 6 --background transparent", i % 2 ? "120x40" : "40x120");
        for (char name[] = "frames/00000.png"; name[11] < '6'; name[11]++)
            expect_fully_in_view(name);
    }
}

TEST(up_flag_rotates_model) {
    copy_input("models/triangle-y-up.obj", "y.obj");
    copy_input("models/triangle-z-up.obj", "z.obj");
    run_command(RENDER_MODEL "y.obj --out y.png &&" RENDER_MODEL "z.obj --up z --out z.png && image-diff y.png z.png");
}

// Renders the one model that matches `pattern` in a fixed scene.
static void render_in_viewer(const char *image_path, const char *pattern, bool fits_model) {
    glob_t matches;
    assert_int_equal(glob(pattern, GLOB_BRACE, nullptr, &matches), 0);
    assert_int_equal(matches.gl_pathc, 1);
    render_still(image_path, "--size 96x64 --scene viewer.lua --file %s --fit %s --start 0.5", matches.gl_pathv[0],
                 fits_model ? "on" : "off");
    globfree(&matches);
}

// Each directory holds model.* and an equivalent reference.obj or reference.ply. The test generates their textures.
TEST(each_format_matches_its_reference) {
    static const char *const directories[] = {"dae-skin",
                                              "dae-z-up",
                                              "fbx-pivots",
                                              "mtl-maps",
                                              "mtl-options",
                                              "obj-irregular-syntax",
                                              "stl-normals",
                                              "obj-points",
                                              "obj-survey-coordinates",
                                              "ply-faces",
                                              "ply-survey-coordinates",
                                              "stl-survey-coordinates"};
    write_image("t.png", create_test_image(16, 16, 3));
    run_command(
        "ffmpeg -v error -i t.png -vf format=gray mask.png -vf "
        "'format=rgb24,split[a][b];[b]format=gray[m];[a][m]alphamerge' rgba.png "
        "-vf 'format=rgb24,lutrgb=r=val/4+96:g=128:b=250' n.png -vf format=rgb24,lutrgb=r=102:g=102:b=102 gray.png && "
        "cp t.png 'old wall.png'");
    copy_input("models/viewer.lua", "viewer.lua");
    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        bool is_survey = strstr(directories[i], "survey") != nullptr;
        run_command("rm -f model.* reference.*; cp \"$SOURCE\"/tests/inputs/models/%s/* .", directories[i]);
        render_in_viewer("model.png", "model.{dae,fbx,obj,ply,stl}", is_survey);
        render_in_viewer("reference.png", "reference.{obj,ply}", is_survey);
        run_command(": %s; image-diff model.png reference.png", directories[i]);
    }
}

TEST(binary_ply_and_stl_accept_any_bytes) {
    // The first float's low byte is a newline, which must not be taken for the end of the PLY header.
    static const uint32_t corners[] = {0x3F80000A, 0, 0, 0, 0x3F800000, 0, 0, 0, 0x3F800000};
    write_text("reference.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    render_still("reference.png", MODEL_FLAGS "reference.obj");
    for (int format_index = 0; format_index < 3; format_index++) {
        struct byte_buffer file = {};
        if (format_index < 2)
            rf_string_append_format(
                &file,
                "ply\nformat binary_%s_endian 1.0\nelement vertex 3\nproperty float x\nproperty float "
                "y\nproperty float z\n"
                "element face 1\nproperty list uchar uchar vertex_indices\nend_header\n",
                format_index ? "big" : "little");
        else
            rf_byte_buffer_append(&file, (uint8_t[96]){'s', 'o', 'l', 'i', 'd', ' ', [80] = 1}, 96);
        for (size_t i = 0; i < ARRAY_SIZE(corners); i++)
            rf_byte_buffer_append(&file, &(uint32_t){format_index == 1 ? __builtin_bswap32(corners[i]) : corners[i]},
                                  4);
        rf_byte_buffer_append(&file, "\3\0\1\2", 4); // a PLY face, or the STL attribute and two trailing bytes
        assert_true(rf_file_write(format_index < 2 ? "m.ply" : "m.stl", file.items, file.count, &(struct rf_error){}));
        render_still("m.png", MODEL_FLAGS "m.%s", format_index < 2 ? "ply" : "stl");
        run_command("image-diff m.png reference.png");
        LIST_FREE(file);
    }
}

static void write_textured_model(const char *directory, const char *texture) {
    run_command(
        "rm -rf d; mkdir -p 'd/%s' d/textures; cp \"$SOURCE\"/tests/inputs/models/mtl-options/model.obj 'd/%s/m.obj'",
        directory, directory);
    char *path = rf_string_format("d/%s/model.mtl", directory);
    write_text(path, "\xEF\xBB\xBFnewmtl m\r\nmap_Kd %s\r\n", texture);
    free(path);
}

TEST(textures_resolve_in_common_layouts) {
    static const char *const layouts[][3] = {// model directory, name in the MTL file, actual path
                                             {".", "Old Wall.png", "Old Wall.png"},
                                             {"source", "Old Wall.png", "textures/Old_Wall.png"},
                                             {".", "C:\\Users\\me\\Maps\\WALL.PNG", "textures/wall.png"},
                                             {".", "Textures/É.png", "textures/é.png"},
                                             {".", "/home/me/wall.psd", "wall.tif"},
                                             {".", "wall.dds", "textures/wall.webp"},
                                             {".", "wall.tga", "wall.tga.png"},
                                             {".", "e\xCC\x81.png", "é.png"}};
    write_image("t.png", create_test_image(16, 16, 3));
    for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
        write_textured_model(layouts[i][0], layouts[i][1]);
        if (rf_path_has_extension(layouts[i][2], "png"))
            run_command("cp t.png 'd/%s'", layouts[i][2]);
        else
            run_command("ffmpeg -v error -i t.png -lossless 1 -pix_fmt %s 'd/%s'",
                        rf_path_has_extension(layouts[i][2], "webp") ? "bgra" : "rgb24", layouts[i][2]);
        render_still(i ? "actual.png" : "0.png", MODEL_FLAGS "d/%s/m.obj", layouts[i][0]);
        if (i)
            run_command(": %zu; image-diff 0.png actual.png", i);
    }
    write_textured_model(".", "missing.png");
    expect_command(2, "--allow-missing-textures", RENDER_MODEL "d/./m.obj");
    expect_command(0, "missing.png", RENDER_MODEL "d/m.obj --allow-missing-textures --out untextured.png");
    expect_command(1, "", "image-diff 0.png untextured.png");
}

TEST(directories_and_archives_render_identically) {
    write_textured_model("source", "wall.png");
    write_image("d/textures/wall.png", create_test_image(16, 16, 3));
    write_archive("inner.zip", (const char *[]){"Mon modèle\\m.obj", "d/source/m.obj", "Mon modèle\\model.mtl",
                                                "d/source/model.mtl", nullptr});
    write_archive("outer.ZIP",
                  (const char *[]){"source/inner.zip", "inner.zip", "textures/wall.png", "d/textures/wall.png",
                                   "__MACOSX/._m.obj", "inner.zip", "../escaped", "inner.zip", nullptr});
    write_text("absolute.mtl", "newmtl m\nmap_Kd C:\\wood\\wall.png\n");
    write_archive("ambiguous.zip",
                  (const char *[]){"m.obj", "d/source/m.obj", "model.mtl", "absolute.mtl", "a/metal/wall.png",
                                   "absolute.mtl", "a/wood/wall.png", "d/textures/wall.png", nullptr});
    run_command(RENDER_MODEL "ambiguous.zip --out ambiguous.png");
    run_command(RENDER_MODEL "d/source/m.obj --out m.png &&" RENDER_MODEL "d --out d.png &&" RENDER_MODEL
                             "outer.ZIP --out z.png");
    run_command("image-diff m.png d.png && image-diff m.png z.png && test ! -e ../escaped && test ! -e source");
}

TEST(import_errors_exit_2_and_name_the_file) {
    expect_command(2, "junk.fbx", "echo junk > junk.fbx;" RENDER_MODEL "junk.fbx");
    expect_command(2, "missing.stl", RENDER_MODEL "missing.stl");
    copy_input("models/fbx-pivots/model.fbx", "m.fbx");
    run_command("sed 's/KeyVer: 4009/Post-Extrapolation: R/' m.fbx > loops.fbx");
    expect_command(2, "--clip none", RENDER_MODEL "loops.fbx");
    assert_false(rf_path_exists("frames"));
    run_command(RENDER_MODEL "loops.fbx --clip none --out m.png");
}

TEST(default_view_shows_three_faces_of_white_cube) {
    copy_input("models/white-cube.obj", "m.obj");
    run_command("echo 'newmtl white\nKd 1 1 1' > model.mtl;" RENDER_MODEL
                "m.obj --size 240x160 --out m.png &&" RENDER_MODEL "m.obj --size 240x160 --pass normal --out n.png");
    uint32_t front = read_pixel_color("n.png", 100, 85), side = read_pixel_color("n.png", 155, 85),
             top = read_pixel_color("n.png", 120, 36);
    assert_true(front == 0x8080FF && side == 0xFF8080 && top == 0x80FF80);
    expect_color("m.png", 100, 85, 0xF5F5F5, 10);
    assert_true((read_pixel_color("m.png", 155, 85) & 0xFF) > (read_pixel_color("m.png", 230, 85) & 0xFF) + 50);
}

// The worker blocks while reading a FIFO, and is sent SIGSEGV there.
TEST(importer_crash_names_the_file) {
    expect_command(2, "importing m.obj",
                   "mkfifo m.obj; ASAN_OPTIONS=handle_segv=0 " RENDER_MODEL
                   "m.obj & exec 3> m.obj; kill -SEGV $(cat /proc/$!/task/$!/children); wait $!");
}

TEST(every_public_model_renders) {
    require_public_data();
    run_command(
        "for m in \"$TEST_DATA_DIR\"/gltf/*.glb \"$TEST_DATA_DIR\"/meshes/*.obj \"$TEST_DATA_DIR\"/meshes/*.ply "
        "\"$TEST_DATA_DIR\"/meshes/*.stl; do"
        " " RENDER_MODEL "\"$m\" --start 0.3 --background transparent --out \"out/${m##*/}.png\" || exit 1; done");
    struct string_list names = {};
    assert_true(
        rf_directory_list_files("out", (const char *const[]){"png", nullptr}, false, &names, &(struct rf_error){}) &&
        names.count >= 20);
    LIST_FOR_EACH (name, names) {
        char *path = rf_path_join("out", *name);
        expect_fully_in_view(path);
        free(path);
    }
    rf_string_list_finish(&names);
}

// These models show a red cross or a red square for each feature that a renderer gets wrong.
TEST(khronos_test_models_show_no_failure_markers) {
    static const char *const models[] = {"TextureSettingsTest", "NegativeScaleTest", "AlphaBlendModeTest"};
    require_public_data();
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        run_command(RENDER_MODEL "\"$TEST_DATA_DIR/gltf/%s.glb\" --size 640x480 --elevation 0 --yaw 0 --out m.png",
                    models[i]);
        struct image image = read_image("m.png");
        int red = 0, green = 0;
        for (const uint8_t *pixel = image.pixels; pixel < image.pixels + rf_image_get_sample_count(&image);
             pixel += 3) {
            red += pixel[0] > 60 + 2 * MAX(pixel[1], pixel[2]);
            green += pixel[1] > 40 + MAX(pixel[0], pixel[2]);
        }
        assert_true(red == 0 && green > 50);
        rf_image_finish(&image);
    }
}

TEST(skins_and_morphs_animate) {
    static const char *const models[] = {"RiggedSimple", "AnimatedMorphCube", "Fox"};
    require_public_data();
    run_command("ln -s \"$TEST_DATA_DIR/gltf\" .");
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        render_still("first.png", MODEL_FLAGS "gltf/%s.glb --fps 1 --duration 1e6", models[i]);
        render_still("later.png", MODEL_FLAGS "gltf/%s.glb --fps 1 --duration 1e6 --start 0.7", models[i]);
        expect_command(1, "", ": %s; image-diff first.png later.png", models[i]);
    }
}

TEST(gltfpack_output_matches_original) {
    require_public_data();
    run_command("for m in gltf/Fox models/Fox_gltfpack_noq models/Fox_gltfpack_cc; do " RENDER_MODEL
                "\"$TEST_DATA_DIR/$m.glb\" --clip survey --start 0.5 --out ${m#*/}.png &&"
                " image-diff Fox.png ${m#*/}.png --profile cross-driver || exit 1; done");
}

TEST_MAIN(TEST_ENTRY(each_format_matches_its_reference), TEST_ENTRY(binary_ply_and_stl_accept_any_bytes),
          TEST_ENTRY(textures_resolve_in_common_layouts), TEST_ENTRY(directories_and_archives_render_identically),
          TEST_ENTRY(default_view_shows_three_faces_of_white_cube), TEST_ENTRY(gltfpack_output_matches_original),
          TEST_ENTRY(model_is_framed_at_any_scale_and_origin), TEST_ENTRY(up_flag_rotates_model),
          TEST_ENTRY(import_errors_exit_2_and_name_the_file), TEST_ENTRY(importer_crash_names_the_file),
          TEST_ENTRY(every_public_model_renders), TEST_ENTRY(khronos_test_models_show_no_failure_markers),
          TEST_ENTRY(skins_and_morphs_animate))
