// rf_import_model for OBJ, STL, DAE, FBX and PLY files, directories and archives; the resolver; concurrent imports.
#include <pthread.h>
#include <string.h>

#include "archive_writer.h"
#include "gltf_writer.h"
#include "model/import.h"
#include "model/resolver.h"
#include "support.h"

#define TEXTURED_TRIANGLE_OBJ "mtllib model.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"

static const struct model *import_model(struct scene *scene, const char *path) {
    struct rf_error error = {};
    const struct model *model = rf_import_model(scene, (struct import_request){.path = path}, &error);
    assert_success(model, &error);
    return model;
}

static bool try_import(const char *path, struct rf_error *error) {
    struct scene *scene = rf_scene_create();
    bool ok = rf_import_model(scene, (struct import_request){.path = path}, error);
    rf_scene_destroy(scene);
    return ok;
}

static void expect_import_error(const char *path, enum rf_error_code code, const char *text) {
    struct rf_error error = {};
    assert_error_code(try_import(path, &error), &error, code);
    assert_error_mentions(&error, path);
    assert_error_mentions(&error, text);
}

static void write_bytes(const char *path, const void *data, size_t size) {
    struct rf_error error = {};
    assert_success(rf_file_write(path, data, size, &error), &error);
}

// Copies a fixture up to the last `removed_size` bytes.
static void copy_truncated_input(const char *input, const char *path, size_t removed_size) {
    struct byte_buffer content = read_input(input);
    write_bytes(path, content.items, content.count - removed_size);
    LIST_FREE(content);
}

// Copies a fixture with the first `old_text` overwritten by `new_text`.
static void copy_edited_input(const char *input, const char *path, const char *old_text, const char *new_text) {
    struct byte_buffer content = read_input(input);
    const char *text = rf_string_from_buffer(&content), *match = strstr(text, old_text);
    write_text(path, "%.*s%s%s", (int)(match - text), text, new_text, match + strlen(old_text));
    LIST_FREE(content);
}

TEST(unsupported_and_empty_files_are_rejected) {
    expect_import_error("missing.stl", RF_ERROR_FILE_NOT_FOUND, "");
    write_bytes("empty.obj", "", 0);
    expect_import_error("empty.obj", RF_ERROR_EMPTY_INPUT, "");
    write_text("junk.fbx", "junk\n");
    expect_import_error("junk.fbx", RF_ERROR_FILE_CORRUPT, "");
    write_text("model.3mf", "PK\n");
    expect_import_error("model.3mf", RF_ERROR_FILE_CORRUPT, "zip");
    copy_edited_input("models/fbx-pivots/model.fbx", "old.fbx", "7400", "6100");
    expect_import_error("old.fbx", RF_ERROR_UNSUPPORTED_FORMAT, "FBX 6.1");
}

TEST(utf16_files_are_rejected) {
    write_bytes("utf16.obj", u"\uFEFFv 0 0 0\n", 18);
    expect_import_error("utf16.obj", RF_ERROR_UNSUPPORTED_FORMAT, "UTF-8");
    write_text("model.obj", TEXTURED_TRIANGLE_OBJ);
    write_bytes("model.mtl", u"\uFEFFnewmtl m", 18);
    expect_import_error("model.obj", RF_ERROR_UNSUPPORTED_FORMAT, "model.mtl");
}

TEST(valid_spellings_that_assimp_rejects_are_imported) {
    struct scene *scene = rf_scene_create();
    write_text("solids.stl",
               "solid empty\nendsolid\nsolid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
               "vertex 0 1 0\nendloop\nendfacet\nendsolid\nsolid\nendsolid\n");
    assert_int_equal(import_model(scene, "solids.stl")->parts.count, 1);
    copy_edited_input("models/dae-z-up/model.dae", "utf8.dae", "<library_geometries>",
                      "<library_lights><light id='light'><technique_common><point><color>\n  1 1 1\n</color></point>"
                      "</technique_common></light></library_lights><library_geometries>");
    run_command("iconv -f UTF-8 -t UTF-16 utf8.dae > utf16.dae");
    assert_int_equal(import_model(scene, "utf16.dae")->parts.count, import_model(scene, "utf8.dae")->parts.count);
    rf_scene_destroy(scene);
}

TEST(truncated_files_are_rejected) {
    copy_truncated_input("models/stl-survey-coordinates/model.stl", "ascii.stl", 200);
    expect_import_error("ascii.stl", RF_ERROR_FILE_TRUNCATED, "endsolid");
    write_bytes("binary.stl", (uint8_t[134]){[80] = 2}, 134);
    expect_import_error("binary.stl", RF_ERROR_FILE_TRUNCATED, "1 of 2");
    copy_truncated_input("models/ply-faces/model.ply", "model.ply", 20);
    expect_import_error("model.ply", RF_ERROR_FILE_TRUNCATED, "face 2 of 2");
}

TEST(ply_indices_and_counts_are_checked) {
    copy_edited_input("models/ply-faces/model.ply", "model.ply", "\n3 0 1 2", "\n3 0 1 7");
    expect_import_error("model.ply", RF_ERROR_OUT_OF_RANGE, "index 7");
    copy_edited_input("models/ply-faces/model.ply", "model.ply", "vertex 5", "vertex 70000000");
    expect_import_error("model.ply", RF_ERROR_LIMIT_EXCEEDED, "70000000");
}

TEST(survey_coordinates_are_recentered) {
    struct scene *scene = rf_scene_create();
    write_text("model.obj", "# survey\nv 5000000 0 0\nv 5000000.125 0 0\nv 5000000 1 0\nf 1 2 3\n");
    const struct model *model = import_model(scene, "model.obj");
    struct aabb bounds = model->parts.items->mesh->bounds;
    assert_float_equal(model->origin.x, 5e6F, 1);
    assert_float_equal(bounds.max.x - bounds.min.x, 0.125F, 1e-6F);
    rf_scene_destroy(scene);
}

TEST(mtl_colors_are_linear_and_maps_reuse_pixels) {
    struct scene *scene = rf_scene_create();
    write_text("model.obj", TEXTURED_TRIANGLE_OBJ);
    write_text("model.mtl", "newmtl m\nKd 0.5 0.5 0.5\nmap_Ke wall.png\nmap_Pr wall.png\n");
    write_image("wall.png", create_test_image(4, 4, 3));
    const struct material *material = import_model(scene, "model.obj")->parts.items->material;
    assert_float_equal(material->color.x, 0.214F, 1e-3F);
    assert_false(material->maps[MAP_EMISSIVE]->is_linear);
    assert_true(material->maps[MAP_ROUGHNESS]->is_linear);
    assert_ptr_equal(material->maps[MAP_EMISSIVE]->pixels, material->maps[MAP_ROUGHNESS]->pixels);
    rf_scene_destroy(scene);
}

TEST(missing_texture_error_lists_searched_directories) {
    write_text("asset/model.obj", TEXTURED_TRIANGLE_OBJ);
    write_text("asset/model.mtl", "newmtl m\nmap_Kd missing.png\n");
    expect_import_error("asset/./model.obj", RF_ERROR_FILE_NOT_FOUND, "asset/., asset/./textures");
}

TEST(resolver_ignores_case_and_image_extension) {
    struct package package = {};
    write_text("asset/textures/old_wall.tga", "image");
    char *path = rf_resolver_find_file(&package, "asset/model.obj", "C:\\Maps\\Old Wall.PNG", true, nullptr);
    assert_string_equal(path, "asset/textures/old_wall.tga");
    free(path);
    assert_null(rf_resolver_find_file(&package, "asset/model.obj", "old_wall.png", false, nullptr));
}

TEST(directory_must_contain_exactly_one_model) {
    struct rf_error error = {};
    write_text("asset/model.mtl", "newmtl m\n");
    expect_import_error("asset", RF_ERROR_FILE_NOT_FOUND, "model.mtl");
    write_text("asset/model.obj", TEXTURED_TRIANGLE_OBJ);
    write_text("asset/model.stl", "a lower-priority format of the same model");
    assert_success(try_import("asset", &error), &error);
    write_text("asset/other.obj", TEXTURED_TRIANGLE_OBJ);
    expect_import_error("asset", RF_ERROR_DUPLICATE_NAME, "other.obj");
}

TEST(archive_is_self_contained_and_validated) {
    write_text("model.obj", TEXTURED_TRIANGLE_OBJ);
    write_text("model.mtl", "newmtl m\nmap_Kd wall.png\n");
    write_image("wall.png", create_test_image(4, 4, 3));
    write_image("textures/wall.png", create_test_image(4, 4, 3));
    write_archive("model.zip", (const char *[]){"a\\model.obj", "model.obj", "a\\model.mtl", "model.mtl", nullptr});
    expect_import_error("model.zip", RF_ERROR_FILE_NOT_FOUND, "wall.png");

    struct byte_buffer archive = {};
    assert_true(rf_file_read("model.zip", &archive, &(struct rf_error){}));
    write_bytes("truncated.zip", archive.items, 100);
    expect_import_error("truncated.zip", RF_ERROR_FILE_CORRUPT, "");
    // Sets the first entry's uncompressed size in the central directory to 3 GB.
    ((uint8_t *)memmem(archive.items, archive.count, "PK\1\2", 4))[27] = 0xC0;
    write_bytes("oversized.zip", archive.items, archive.count);
    expect_import_error("oversized.zip", RF_ERROR_LIMIT_EXCEEDED, "2 GB");
    LIST_FREE(archive);
}

TEST(animations_become_clips) {
    struct scene *scene = rf_scene_create();
    copy_input("models/dae-skin/model.dae", "model.dae");
    const struct model *model = import_model(scene, "model.dae");
    assert_int_equal(model->clips.count, 1);
    assert_true(rf_model_part_is_deformable(model->parts.items));
    copy_input("models/fbx-pivots/model.fbx", "model.fbx");
    model = import_model(scene, "model.fbx");
    assert_string_equal(model->clips.items->name, "turn");
    assert_true(model->clips.items->duration == 2);
    assert_null(model->animation_error);
    copy_edited_input("models/fbx-pivots/model.fbx", "loop.fbx", "KeyVer: 4009", "Post-Extrapolation: R");
    assert_non_null(strstr(import_model(scene, "loop.fbx")->animation_error, "extrapolation"));
    rf_scene_destroy(scene);
}

struct import_job {
    const char *invalid_path;
    struct rf_error expected_error; // from a single-threaded import of `invalid_path`
    int failure_count;
};

static void *run_import_job(void *context) {
    static const char *const valid_paths[] = {"model.obj", "model.fbx", "model.dae", "model.gltf"};
    struct import_job *job = context;
    for (size_t i = 0; i < 200; i++) {
        struct rf_error error = {};
        job->failure_count += !try_import(valid_paths[i % ARRAY_SIZE(valid_paths)], &error);
        job->failure_count += try_import(job->invalid_path, &error);
        job->failure_count += strcmp(error.message, job->expected_error.message) != 0;
    }
    return nullptr;
}

TEST(concurrent_imports_report_their_own_errors) {
    write_text("model.obj", TEXTURED_TRIANGLE_OBJ);
    write_text("model.mtl", "newmtl m\n");
    copy_input("models/fbx-pivots/model.fbx", "model.fbx");
    copy_input("models/dae-skin/model.dae", "model.dae");
    write_gltf("model.gltf", (const json_t *[]){nullptr});
    write_text("invalid.fbx", "junk\n");
    write_text("invalid.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
    struct import_job jobs[] = {{.invalid_path = "invalid.fbx"}, {.invalid_path = "invalid.obj"}};
    pthread_t threads[ARRAY_SIZE(jobs)];
    for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
        assert_error_code(try_import(jobs[i].invalid_path, &jobs[i].expected_error), &jobs[i].expected_error,
                          RF_ERROR_FILE_CORRUPT);
    assert_error_mentions(&jobs[0].expected_error, "FBX");
    assert_error_mentions(&jobs[1].expected_error, "OBJ");
    for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, run_import_job, &jobs[i]), 0);
    for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
        assert_int_equal(pthread_join(threads[i], nullptr), 0);
    assert_int_equal(jobs[0].failure_count + jobs[1].failure_count, 0);
}

static void init_posed_instance(struct model_instance *instance, struct scene *scene, const char *name, double time) {
    char *path = rf_string_format("%s/models/%s", require_public_data(), name);
    const struct model *model = import_model(scene, path);
    rf_model_instance_init(instance, model, model->clips.items);
    rf_model_instance_update_pose(instance, time);
    free(path);
}

// Returns the one-sided Hausdorff distance from the posed vertices to the expected ones, relative to the model's size.
static float measure_pose_error(const char *fbx_name, double time, const char *expected_name) {
    struct scene *scene = rf_scene_create();
    struct model_instance actual, expected;
    init_posed_instance(&actual, scene, fbx_name, time);
    init_posed_instance(&expected, scene, expected_name, time);
    struct aabb bounds = AABB_EMPTY;
    float max_distance = 0;
    LIST_FOR_EACH (vertex, actual.submeshes.items->mesh->vertices) {
        vec3s point = rf_mat4_transform_point(actual.submeshes.items->matrix, vertex->position);
        float min_distance = INFINITY;
        LIST_FOR_EACH (expected_vertex, expected.submeshes.items->mesh->vertices)
            min_distance = fminf(min_distance, glms_vec3_distance(point, expected_vertex->position));
        max_distance = fmaxf(max_distance, min_distance);
        rf_aabb_add_point(&bounds, point);
    }
    rf_model_instance_finish(&actual);
    rf_model_instance_finish(&expected);
    rf_scene_destroy(scene);
    return max_distance / glms_vec3_distance(bounds.min, bounds.max);
}

TEST(fbx_poses_match_the_authoring_tools) {
    static const struct {
        const char *fbx_name;
        double time;
        const char *expected_name;
    } poses[] = {{"maya_transformed_skin_7700_binary.fbx", 4 / 24.0, "expected/maya_transformed_skin_4.obj"},
                 {"maya_null_pivots_7700_ascii.fbx", 5 / 24.0, "expected/maya_null_pivots_6.obj"}, // starts at frame 1
                 {"motionbuilder_sausage_rrss_7700_binary.fbx", 0, "expected/motionbuilder_sausage_rrss.obj"},
                 {"maya_dual_quaternion_7500_ascii.fbx", 0, "expected/maya_dual_quaternion.obj"},
                 {"blender_331_static_blend_shape_7400_binary.fbx", 0, "expected/blender_331_static_blend_shape.obj"}};
    require_public_data();
    for (size_t i = 0; i < ARRAY_SIZE(poses); i++)
        assert_true(measure_pose_error(poses[i].fbx_name, poses[i].time, poses[i].expected_name) < 0.002F);
    assert_true(measure_pose_error(poses[1].fbx_name, 4 / 24.0, poses[1].expected_name) > 0.1F);
}

TEST_MAIN(TEST_ENTRY(unsupported_and_empty_files_are_rejected), TEST_ENTRY(utf16_files_are_rejected),
          TEST_ENTRY(valid_spellings_that_assimp_rejects_are_imported), TEST_ENTRY(truncated_files_are_rejected),
          TEST_ENTRY(ply_indices_and_counts_are_checked), TEST_ENTRY(survey_coordinates_are_recentered),
          TEST_ENTRY(mtl_colors_are_linear_and_maps_reuse_pixels),
          TEST_ENTRY(missing_texture_error_lists_searched_directories),
          TEST_ENTRY(resolver_ignores_case_and_image_extension), TEST_ENTRY(directory_must_contain_exactly_one_model),
          TEST_ENTRY(archive_is_self_contained_and_validated), TEST_ENTRY(animations_become_clips),
          TEST_ENTRY(concurrent_imports_report_their_own_errors), TEST_ENTRY(fbx_poses_match_the_authoring_tools))
