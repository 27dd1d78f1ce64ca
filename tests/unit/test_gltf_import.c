// The glTF reader, through rf_import_model: converted data, and the code and JSON path of each error.
#include <string.h>

#include "gltf_writer.h"
#include "model/import.h"
#include "support.h"

static const char *get_code_name(enum rf_error_code code) {
#define CODE_NAME(name, value, description) [name] = #name,
    static const char *const names[] = {RF_ERROR_CODES(CODE_NAME)};
    return names[code];
}

static struct rf_error get_import_error(const char *path, const char *variant) {
    struct scene *scene = rf_scene_create();
    struct rf_error error = {};
    assert_null(rf_import_model(scene, (struct import_request){.path = path, .variant = variant}, &error));
    assert_error_mentions(&error, path);
    rf_scene_destroy(scene);
    return error;
}

static const struct model *import_model(struct scene *scene, const char *variant) {
    struct rf_error error = {};
    const struct model *model =
        rf_import_model(scene, (struct import_request){.path = "model.gltf", .variant = variant}, &error);
    assert_success(model, &error);
    return model;
}

static void write_patched_gltf(const char *patch_text) {
    json_t *patch = json_loads(patch_text, 0, nullptr);
    assert_non_null(patch);
    write_gltf("model.gltf", (const json_t *[]){patch, nullptr});
    json_decref(patch);
}

TEST(errors_have_a_code_and_a_json_path) {
    json_t *test_cases = read_gltf_input("errors.json"), *test_case = nullptr, *text = nullptr;
    const char *name = nullptr;
    size_t index = 0;
    json_object_foreach (test_cases, name, test_case) {
        write_gltf("model.gltf", (const json_t *[]){json_object_get(test_case, "patch"), nullptr});
        struct rf_error error = get_import_error("model.gltf", nullptr);
        if (strcmp(get_code_name(error.code), rf_json_get_string_member(test_case, "code")) != 0)
            fail_msg("%s: unexpected %s: %s", name, get_code_name(error.code), error.message);
        json_array_foreach (json_object_get(test_case, "mentions"), index, text)
            assert_error_mentions(&error, json_string_value(text));
    }
    json_decref(test_cases);
}

TEST(json_syntax_error_has_a_line_number) {
    write_text("model.gltf", "{\n,");
    struct rf_error error = get_import_error("model.gltf", nullptr);
    assert_int_equal(error.code, RF_ERROR_SYNTAX);
    assert_error_mentions(&error, "line 2, column");
}

TEST(invalid_glb_containers_are_rejected) {
    constexpr uint32_t MAGIC = 0x46546C67;
    constexpr uint32_t JSON_CHUNK = 0x4E4F534A;
    static const struct {
        uint32_t words[5]; // magic, version, file size, chunk size, chunk type
        enum rf_error_code code;
    } test_cases[] = {{{MAGIC, 2, 21, 0, JSON_CHUNK}, RF_ERROR_FILE_TRUNCATED},
                      {{MAGIC, 2, 20, 4, JSON_CHUNK}, RF_ERROR_FILE_TRUNCATED},
                      {{MAGIC, 2, 20, 0, 0}, RF_ERROR_FILE_CORRUPT},
                      {{MAGIC, 1, 20, 0, JSON_CHUNK}, RF_ERROR_UNSUPPORTED_FORMAT}};
    for (size_t i = 0; i < ARRAY_SIZE(test_cases); i++) {
        assert_true(rf_file_write("model.glb", test_cases[i].words, sizeof test_cases[i].words, &(struct rf_error){}));
        assert_int_equal(get_import_error("model.glb", nullptr).code, test_cases[i].code);
    }
}

TEST(corrupt_draco_data_is_rejected) {
    write_patched_gltf("{\"primitive\": {\"extensions\": {\"KHR_draco_mesh_compression\": "
                       "{\"bufferView\": 0, \"attributes\": {\"POSITION\": 0}}}}}");
    struct rf_error error = get_import_error("model.gltf", nullptr);
    assert_int_equal(error.code, RF_ERROR_FILE_CORRUPT);
    assert_error_mentions(&error, "KHR_draco_mesh_compression");
}

TEST(uvs_get_a_bottom_left_origin) {
    struct scene *scene = rf_scene_create();
    write_patched_gltf("{}");
    const struct mesh *mesh = import_model(scene, nullptr)->parts.items->mesh;
    assert_int_equal(mesh->indices.count, 6);
    assert_int_equal(mesh->vertices.count, 4);
    LIST_FOR_EACH (vertex, mesh->vertices)
        assert_float_equal(vertex->uv.y, (vertex->position.y + 1) / 2, 0);
    rf_scene_destroy(scene);
}

TEST(unnamed_animation_becomes_a_numbered_clip) {
    struct scene *scene = rf_scene_create();
    write_patched_gltf("{\"root\": {\"animations\": [{\"channels\": [{\"sampler\": 0, \"target\": {\"node\": 0, "
                       "\"path\": \"scale\"}}],"
                       "\"samplers\": [{\"input\": {\"type\": \"SCALAR\", \"values\": [0, 2]},"
                       "\"output\": {\"type\": \"VEC3\", \"values\": [1, 1, 1, 3, 4, 5]}}]}]}}");
    const struct animation_clip *clip = import_model(scene, nullptr)->clips.items;
    assert_string_equal(clip->name, "1");
    assert_true(clip->duration == 2);
    assert_int_equal(clip->tracks.items->kind, TRACK_SCALE);
    assert_float_equal(clip->tracks.items->values[4], 4, 0);
    rf_scene_destroy(scene);
}

TEST(cameras_and_lights_are_converted) {
    struct scene *scene = rf_scene_create();
    write_gltf_from_input("cameras-lights-variants.json");
    const struct model *model = import_model(scene, nullptr);
    assert_int_equal(model->cameras.count, 2);
    assert_string_equal(model->cameras.items[0].name, "Near");
    assert_float_equal(model->cameras.items[0].fov, 0.927295F, 1e-6F);
    assert_float_equal(model->cameras.items[1].half_height, 4, 0);
    assert_int_equal(model->lights.count, 1);
    assert_float_equal(model->lights.items->color.x, 4, 0);
    assert_float_equal(model->lights.items->cone_angles.y, 0.25F, 0);
    rf_scene_destroy(scene);
}

TEST(variant_selects_a_material_by_name_or_index) {
    struct scene *scene = rf_scene_create();
    write_gltf_from_input("cameras-lights-variants.json");
    assert_float_equal(import_model(scene, "night blue")->parts.items->material->color.z, 1, 0);
    assert_float_equal(import_model(scene, "1")->parts.items->material->color.z, 0.2F, 0);
    struct rf_error error = get_import_error("model.gltf", "Dai");
    assert_int_equal(error.code, RF_ERROR_UNKNOWN_NAME);
    assert_error_mentions(&error, "'Dai'");
    assert_error_mentions(&error, "'Day'");
    rf_scene_destroy(scene);
}

TEST_MAIN(TEST_ENTRY(errors_have_a_code_and_a_json_path), TEST_ENTRY(json_syntax_error_has_a_line_number),
          TEST_ENTRY(invalid_glb_containers_are_rejected), TEST_ENTRY(corrupt_draco_data_is_rejected),
          TEST_ENTRY(uvs_get_a_bottom_left_origin), TEST_ENTRY(unnamed_animation_becomes_a_numbered_clip),
          TEST_ENTRY(cameras_and_lights_are_converted), TEST_ENTRY(variant_selects_a_material_by_name_or_index))
