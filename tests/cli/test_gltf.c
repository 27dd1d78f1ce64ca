// Rendered output of glTF features. unit/test_gltf_import.c tests invalid files.
#include "base/base64.h"
#include "gltf_writer.h"
#include "shot_fixture.h"

#define SCENE_FLAGS "--size 96x96 --start 0.5 --scene scene.lua "
#define RENDER_MODEL "render-frames --size 96x96 --background black --model "

static void render_test_case(const json_t *test_case, const char *member, const char *image_path) {
    json_t *empty = json_object(), *common = json_object_get(test_case, "common");
    write_gltf("model.gltf", (const json_t *[]){common ? common : empty, json_object_get(test_case, member), nullptr});
    render_still(image_path, SCENE_FLAGS "--file model.gltf");
    json_decref(empty);
}

// Each feature must render like an equivalent file without it, and unlike the file with the feature ignored.
TEST(each_feature_matches_its_reference) {
    json_t *test_cases = read_gltf_input("features.json"), *test_case = nullptr;
    const char *name = nullptr;
    copy_input("gltf/striped-backdrop.lua", "scene.lua");
    write_gltf_images();
    json_object_foreach (test_cases, name, test_case) {
        render_test_case(test_case, "feature", "feature.png");
        render_test_case(test_case, "ignored", "ignored.png");
        write_text(
            "m.lua",
            "local square = plane { size = 2, roughness = 0.5 }\nfor k, v in pairs { %s } do square[k] = v end\nreturn "
            "square",
            rf_json_get_string_member(test_case, "lua"));
        if (json_object_get(test_case, "lua"))
            render_still("reference.png", SCENE_FLAGS "--file m.lua");
        else
            render_test_case(test_case, "reference", "reference.png");
        run_command(": \"%s\"; image-diff feature.png reference.png", name);
        expect_command(1, "", ": \"%s\"; image-diff feature.png ignored.png", name);
    }
    json_decref(test_cases);
}

TEST(invalid_file_exits_2_and_writes_no_frames) {
    write_text("model.gltf", "{\"asset\": {\"version\": \"1.0\"}}");
    expect_command(2, "model.gltf: asset.version", RENDER_MODEL "model.gltf");
    assert_false(rf_path_exists("frames"));
}

static void write_glb(json_t *root, struct byte_buffer *binary) {
    struct byte_buffer text = {}, file = {};
    json_object_del(json_array_get(json_object_get(root, "buffers"), 0), "uri");
    rf_json_serialize(&text, root, 0);
    rf_byte_buffer_append(&text, "   ", -text.count % 4);
    uint32_t header[] = {0x46546C67, 2, (uint32_t)(28 + text.count + binary->count), (uint32_t)text.count, 0x4E4F534A};
    rf_byte_buffer_append(&file, header, sizeof header);
    rf_byte_buffer_append(&file, text.items, text.count);
    rf_byte_buffer_append(&file, (uint32_t[]){(uint32_t)binary->count, 0x004E4942}, 8);
    rf_byte_buffer_append(&file, binary->items, binary->count);
    assert_true(rf_file_write("m.glb", file.items, file.count, &(struct rf_error){}));
    LIST_FREE(text);
    LIST_FREE(file);
}

TEST(all_containers_render_identically) {
    struct byte_buffer binary = {}, uri = {};
    json_t *root = build_gltf_json((const json_t *[]){nullptr}, &binary);
    write_gltf("model.gltf", (const json_t *[]){nullptr});
    run_command("(printf '\\357\\273\\277'; sed 's/, /,\\r\\n/g' model.gltf) > 'Mon modèle.GLTF'; mv data.bin "
                "DATA.BIN;" RENDER_MODEL "Mon*.GLTF --out files.png; rm DATA.BIN");
    rf_string_append_format(&uri, "data:application/octet-stream;base64,");
    rf_base64_encode(&uri, &binary);
    json_object_set_new(json_array_get(json_object_get(root, "buffers"), 0), "uri",
                        json_stringn(rf_string_from_buffer(&uri), uri.count));
    json_object_set_new(root, "extensionsUsed", json_pack("[s]", "ACME_fur"));
    assert_int_equal(json_dump_file(root, "model.gltf", 0), 0);
    write_glb(root, &binary);
    expect_command(0, "ACME_fur", RENDER_MODEL "model.gltf --out embedded.png");
    run_command(RENDER_MODEL
                "m.glb --out glb.png && image-diff files.png embedded.png && image-diff files.png glb.png");
    assert_int_not_equal(read_pixel_color("glb.png", 48, 48), 0);
    json_decref(root);
    LIST_FREE(binary);
    LIST_FREE(uri);
}

// Asserts that the square covers exactly this pixel rectangle of m.png.
static void expect_square(struct rf_image_rect square) {
    for (int side = 0; side < 2; side++) {
        int x = square.x + side * (square.width - 1), y = square.y + side * (square.height - 1), outward = 2 * side - 1;
        assert_true(read_pixel_color("m.png", x, 48) && read_pixel_color("m.png", square.x + 2, y));
        assert_false(read_pixel_color("m.png", x + outward, 48) ||
                     read_pixel_color("m.png", square.x + 2, y + outward));
    }
}

TEST(camera_flag_selects_file_cameras) {
    write_gltf_from_input("cameras-lights-variants.json");
    run_command(RENDER_MODEL "model.gltf --camera near --pass id --out m.png"); // 4 m away; half-width 2 m
    expect_square((struct rf_image_rect){.x = 24, .y = 24, .width = 48, .height = 48});
    run_command(RENDER_MODEL "model.gltf --camera 2 --pass id --out m.png"); // 1 m to the right; half-width 4 m
    expect_square((struct rf_image_rect){.x = 24, .y = 36, .width = 24, .height = 24});
    expect_command(2, "'Near'", RENDER_MODEL "model.gltf --camera Neer");
    expect_command(0, "Cameras of model:\n  Near: perspective\n  Flat: orthographic\nVariants of model:\n  Day",
                   RENDER_MODEL "model.gltf --describe");
}

// At 2 m, the cone of 0.25 radians ends 0.51 m, or 12 pixels, from the center.
TEST(spot_light_is_limited_to_its_cone) {
    write_gltf_from_input("cameras-lights-variants.json");
    run_command(RENDER_MODEL "model.gltf --camera near --out on.png &&" RENDER_MODEL
                             "model.gltf --camera near --lights off --out off.png");
    assert_true(read_pixel_color("on.png", 56, 48) >> 16 > (read_pixel_color("off.png", 56, 48) >> 16) + 15);
    assert_int_equal(read_pixel_color("on.png", 61, 48), read_pixel_color("off.png", 61, 48));
}

TEST(variant_flag_selects_material) {
    write_gltf_from_input("cameras-lights-variants.json");
    run_command(RENDER_MODEL "model.gltf --variant 'night blue' --out night.png &&" RENDER_MODEL
                             "model.gltf --variant 1 --out day.png &&" RENDER_MODEL
                             "model.gltf --out m.png && image-diff m.png day.png");
    assert_true((read_pixel_color("night.png", 48, 48) & 0xFF) > 230 &&
                read_pixel_color("night.png", 48, 48) >> 16 < 40);
    expect_command(2, "'Day'", RENDER_MODEL "model.gltf --variant Dai");
    expect_command(2, "'dance'", RENDER_MODEL "model.gltf --clip dance");
}

TEST_MAIN(TEST_ENTRY(each_feature_matches_its_reference), TEST_ENTRY(invalid_file_exits_2_and_writes_no_frames),
          TEST_ENTRY(all_containers_render_identically), TEST_ENTRY(camera_flag_selects_file_cameras),
          TEST_ENTRY(spot_light_is_limited_to_its_cone), TEST_ENTRY(variant_flag_selects_material))
