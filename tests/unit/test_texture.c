// Textures, their input files, materials, and the textures that are baked from panoramas and models.
#include "image/exr.h"
#include "scene/ambient_occlusion.h"
#include "scene/contact_shadow.h"
#include "scene/embedded_file.h"
#include "scene/environment.h"
#include "scene/input.h"
#include "scene/texture_file.h"
#include "scene_fixture.h"

TEST(rgb9e5_has_a_shared_exponent_and_clamps) {
    assert_int_equal(rf_texture_pack_rgb9e5(VEC3(1, 0.5F, -1)), 16U << 27 | 128 << 9 | 256);
    assert_int_equal(rf_texture_pack_rgb9e5(VEC3(1e9F, 1e9F, 1e9F)), UINT32_MAX);
}

TEST(mipmaps_average_color_in_linear_space) {
    const uint8_t pixels[] = {0, 0, 0, 0, 255, 255, 255, 255};
    for (int is_linear = 0; is_linear < 2; is_linear++) {
        uint8_t *level = rf_texture_downsample_level(&(struct texture){.is_linear = is_linear}, pixels, 2, 1);
        assert_near(level[0], is_linear ? 127.5 : 187.5, 0.5);
        assert_int_equal(level[3], 128);
        free(level);
    }
}

TEST(cube_faces_are_in_opengl_order) {
    assert_vec3_equal(rf_texture_compute_cube_direction(0, 0, 0, 1), 1, 0, 0);
    assert_vec3_equal(rf_texture_compute_cube_direction(3, 0, 0, 1), 0, -1, 0);
    assert_true(rf_texture_compute_cube_direction(4, 0, 0, 2).y > 0);
}

TEST(loaded_texture_has_rows_from_bottom_to_top) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    write_text("rows.ppm", "P6 1 2 255\nabcdef");
    struct texture *texture = rf_scene_add_texture(fixture.scene);
    assert_success(rf_texture_load(fixture.scene, "rows.ppm", texture, &fixture.error), &fixture.error);
    assert_memory_equal(texture->pixels, ((uint8_t[]){'d', 'e', 'f', 255, 'a', 'b', 'c', 255}), 8);
    assert_false(rf_texture_has_transparency(texture));
    assert_int_equal(fixture.scene->inputs.count, 1);
}

TEST(invalid_texture_files_have_specific_error_codes) {
    static const struct {
        const char *content;
        enum rf_error_code code;
    } cases[] = {{"not an image file", RF_ERROR_UNSUPPORTED_FORMAT},
                 {"\xabKTX 20 and a header", RF_ERROR_UNSUPPORTED_FORMAT},
                 {"P6 100000 1 255\n", RF_ERROR_FILE_TRUNCATED}};
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct rf_error *error = &fixture.error;
    struct texture *texture = rf_scene_add_texture(fixture.scene);
    assert_error_code(rf_texture_load(fixture.scene, "texture.bin", texture, error), error, RF_ERROR_FILE_NOT_FOUND);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_text("texture.bin", "%s", cases[i].content);
        assert_error_code(rf_texture_load(fixture.scene, "texture.bin", texture, error), error, cases[i].code);
        assert_error_mentions(error, "texture.bin");
    }
    write_image("texture.bin", create_test_image(MAX_IMAGE_DIMENSION + 1, 2, 3));
    assert_error_code(rf_texture_load(fixture.scene, "texture.bin", texture, error), error, RF_ERROR_LIMIT_EXCEEDED);
}

TEST(cube_faces_must_be_squares_of_one_size) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct rf_error *error = &fixture.error;
    struct texture *texture = rf_scene_add_texture(fixture.scene);
    write_image("square.png", create_test_image(4, 4, 3));
    write_image("wide.png", create_test_image(8, 4, 3));
    assert_success(rf_texture_load_cube_face(fixture.scene, "square.png", 0, false, texture, error), error);
    assert_error_code(rf_texture_load_cube_face(fixture.scene, "wide.png", 1, false, texture, error), error,
                      RF_ERROR_SIZE_MISMATCH);
    assert_error_mentions(error, "8x4");
}

TEST(input_path_prefers_a_file_to_a_built_in_one) {
    assert_non_null(rf_embedded_file_find("scenes/corridor.lua"));
    assert_null(rf_embedded_file_find("corridor.lua"));
    char *path = rf_input_resolve_path("main.lua", "corridor.lua");
    assert_string_equal(path, BUILT_IN_PREFIX "corridor.lua");
    free(path);
    write_text("corridor.lua", "\n");
    path = rf_input_resolve_path("main.lua", "corridor.lua");
    assert_false(rf_input_is_built_in(path));
    free(path);
}

TEST(material_features_follow_its_parameters) {
    struct material material = rf_material_get_default();
    assert_int_equal(rf_material_get_feature_mask(&material), 0);
    material.transmission = material.dispersion = 1; // dispersion also needs a thickness
    assert_int_equal(rf_material_get_feature_mask(&material), 1 << FEATURE_TRANSMISSION);
}

TEST(material_keeps_per_map_uv_mappings_only_if_they_differ) {
    const struct texture texture = {};
    const struct uv_mapping mappings[MAP_COUNT] = {[MAP_COLOR] = {.transform = {.rotation = 1}}};
    struct material material = rf_material_get_default();
    material.maps[MAP_COLOR] = &texture;
    rf_material_set_uv_mappings(&material, mappings);
    assert_null(material.uv_mappings);
    assert_near(material.uv_transform.rotation, 1, 0);
    material.maps[MAP_NORMAL] = &texture;
    rf_material_set_uv_mappings(&material, mappings);
    assert_ptr_equal(material.uv_mappings, mappings);
}

TEST(uniform_panorama_prefilters_to_uniform_radiance) {
    struct panorama panorama = rf_panorama_generate_studio();
    for (int i = 0; i < panorama.width * panorama.height; i++)
        panorama.radiance[i] = VEC3(1, 1, 1);
    struct environment environment;
    struct texture specular_map = {};
    rf_environment_prefilter(&environment, &specular_map, &panorama);
    for (size_t i = 0; i < ARRAY_SIZE(environment.irradiance_sh); i++)
        assert_near(environment.irradiance_sh[i].x, i == 0, 0.002);
    for (size_t i = 0; i < (size_t)ENVIRONMENT_MAP_SIZE * ENVIRONMENT_MAP_SIZE * ENVIRONMENT_LAYER_COUNT; i++) {
        float squared = glm_pow2((float)specular_map.pixels[4 * i] / 255);
        assert_near(squared / (ENVIRONMENT_ENCODING_SCALE - squared), 1, 0.01);
    }
    free(specular_map.pixels);
    free(panorama.radiance);
}

static uint8_t get_alpha(const struct texture *texture, vec3s texel) {
    return texture->pixels[4 * (((int)texel.z * texture->height + (int)texel.y) * texture->width + (int)texel.x) + 3];
}

TEST(baked_textures_are_dark_inside_and_under_a_box) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    const struct shape box = rf_shape_get_default(SHAPE_BOX);
    assert_true(rf_shape_build_mesh(&box, nullptr, &mesh));
    struct material material = rf_material_get_default();
    material.blend = BLEND_OPAQUE;
    struct submesh submesh = {.mesh = &mesh, .material = &material, .matrix = glms_translate_make(VEC3(0, 0.5F, 0))};
    const struct model_instance instance = {.submeshes = {.items = &submesh, .count = 1},
                                            .bounds = {.min = VEC3(-0.5F, 0, -0.5F), .max = VEC3(0.5F, 1, 0.5F)}};
    struct texture shadow = {}, occlusion = {};
    rf_contact_shadow_bake(&shadow, &instance);
    assert_true(get_alpha(&shadow, VEC3((float)shadow.width / 2, (float)shadow.height / 2, 0)) > 150);
    assert_int_equal(get_alpha(&shadow, VEC3(0, 0, 0)), 0);
    mat4s to_texels = rf_ambient_occlusion_bake(&occlusion, &instance);
    assert_true(get_alpha(&occlusion, rf_mat4_transform_point(to_texels, VEC3(0.45F, 0.05F, 0.45F))) > 150);
    assert_true(get_alpha(&occlusion, rf_mat4_transform_point(to_texels, VEC3(0.55F, -0.05F, 0.55F))) < 30);
    free(shadow.pixels);
    free(occlusion.pixels);
}

// Decodes all but the last `missing_count` bytes of the file, and compares the result with the 8-bit RGB `expected`.
static bool decode_and_compare(const char *path, size_t missing_count, const struct image *expected, int tolerance,
                               struct rf_error *error) {
    struct byte_buffer file = {};
    struct texture texture = {};
    assert_success(rf_file_read(path, &file, error), error);
    file.count -= MIN(missing_count, file.count / 3);
    bool ok = rf_texture_decode(&file, &texture, error);
    for (int c = 0; ok && c < 3; c++)
        assert_near(texture.pixels[4 * (texture.height - 1) * texture.width + c], expected->pixels[c], tolerance);
    free(texture.pixels);
    LIST_FREE(file);
    return ok;
}

TEST(every_texture_format_decodes_and_detects_truncation) {
    static const char *const paths[] = {"a.tga", "a.bmp", "a.gif", "a.jpg", "a.avif", "a.ppm", "a.tiff"};
    struct rf_error error;
    write_image("a.png", create_test_image(64, 64, 3));
    [[gnu::cleanup(rf_image_finish)]] struct image expected = read_image("a.png");
    run_command("ffmpeg -v error -i a.png a.tga a.bmp a.gif a.ppm a.tiff -q 1 a.jpg -cpu-used 8 -crf 4 a.avif");
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        assert_success(decode_and_compare(paths[i], 0, &expected, 40, &error), &error);
        assert_false(decode_and_compare(paths[i], SIZE_MAX, &expected, 0, &error));
        assert_true(error.code == RF_ERROR_FILE_TRUNCATED || error.code == RF_ERROR_FILE_CORRUPT);
    }
    assert_success(decode_and_compare("a.jpg", 2, &expected, 40, &error), &error); // only the end marker is missing
}

static void write_exr_pixel(const char *path, vec4s color) {
    struct image image = {.width = 1, .height = 1, .channel_count = 4, .type = RF_SAMPLE_F32, .pixels_f32 = color.raw};
    struct byte_buffer file = {};
    struct rf_error error;
    rf_exr_encode(&image, false, "owner", "test", &file);
    assert_success(rf_file_write(path, file.items, file.count, &error), &error);
    LIST_FREE(file);
}

TEST(float_texture_is_encoded_as_srgb_unless_it_is_data) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    write_exr_pixel("a.exr", VEC4(0.25F, 0, 9, 0.5F));
    for (int is_linear = 0; is_linear < 2; is_linear++) {
        struct texture *texture = rf_scene_add_texture(fixture.scene);
        texture->is_linear = is_linear;
        assert_success(rf_texture_load(fixture.scene, "a.exr", texture, &fixture.error), &fixture.error);
        assert_memory_equal(texture->pixels, ((uint8_t[]){is_linear ? 128 : 188, 0, 255, 128}), 4);
    }
}

TEST(panoramas_are_finite_linear_radiance) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct rf_error *error = &fixture.error;
    struct panorama panorama;
    write_exr_pixel("a.exr", VEC4(12.5F, NAN, INFINITY, 1));
    assert_success(rf_texture_load_panorama(fixture.scene, "a.exr", &panorama, error), error);
    assert_vec3_equal(*panorama.radiance, 12.5F, 0, 65504);
    free(panorama.radiance);
    write_text("a.ppm", "P3 1 1 255 255 10 0\n");
    assert_success(rf_texture_load_panorama(fixture.scene, "a.ppm", &panorama, error), error);
    assert_near(panorama.radiance->y, 10 / 255.0 / 12.92, 1e-6);
    free(panorama.radiance);
    write_text("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n\2\2");
    assert_error_code(rf_texture_load_panorama(fixture.scene, "a.hdr", &panorama, error), error,
                      RF_ERROR_FILE_TRUNCATED);
}

TEST_MAIN(TEST_ENTRY(rgb9e5_has_a_shared_exponent_and_clamps), TEST_ENTRY(mipmaps_average_color_in_linear_space),
          TEST_ENTRY(cube_faces_are_in_opengl_order), TEST_ENTRY(loaded_texture_has_rows_from_bottom_to_top),
          TEST_ENTRY(invalid_texture_files_have_specific_error_codes),
          TEST_ENTRY(cube_faces_must_be_squares_of_one_size), TEST_ENTRY(input_path_prefers_a_file_to_a_built_in_one),
          TEST_ENTRY(material_features_follow_its_parameters),
          TEST_ENTRY(material_keeps_per_map_uv_mappings_only_if_they_differ),
          TEST_ENTRY(uniform_panorama_prefilters_to_uniform_radiance),
          TEST_ENTRY(baked_textures_are_dark_inside_and_under_a_box),
          TEST_ENTRY(every_texture_format_decodes_and_detects_truncation),
          TEST_ENTRY(float_texture_is_encoded_as_srgb_unless_it_is_data),
          TEST_ENTRY(panoramas_are_finite_linear_radiance))
