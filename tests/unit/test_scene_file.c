// Loading of Lua scenes: the fields of each kind of declaration, parameters, warnings and error codes.
#include <string.h>

#include "scene/model.h"
#include "script/scene_file.h"
#include "support.h"

static struct scene *load_file(const struct settings *settings, struct rf_error *error) {
    return rf_scene_file_load(&(struct scene_request){.scene = "s.lua", .settings = settings}, error);
}

// Line 1 of the file declares the world `w`, so `source` starts on line 2.
static void write_scene(const char *source) {
    write_text("s.lua", "local w = world('w')\n%s\n", source);
}

static struct scene *load_source(const char *source) {
    struct rf_error error;
    write_scene(source);
    struct scene *scene = load_file(&(struct settings){}, &error);
    assert_success(scene, &error);
    return scene;
}

static enum rf_error_code parse_error_code(const char *text) {
#define MATCH_CODE(code, value, description)                                                                           \
    if (strncmp(text, #code " ", sizeof #code) == 0)                                                                   \
        return code;
    RF_ERROR_CODES(MATCH_CODE)
#undef MATCH_CODE
    fail_msg("no error code in '%s'", text);
    return RF_OK;
}

// `expected` is an error code, a space, and text that the message must contain.
static void check_invalid_scene(const char *input, const char *expected) {
    struct rf_error error;
    copy_input(input, "s.lua");
    assert_error_code(load_file(&(struct settings){}, &error), &error, parse_error_code(expected));
    assert_error_mentions(&error, strchr(expected, ' ') + 1);
    run_command("test \"$(ls)\" = s.lua");
}

TEST(invalid_scene_files_report_code_and_location) {
    assert_int_equal(for_each_input("language/load-errors", check_invalid_scene), 17);
}

TEST(invalid_declarations_have_specific_codes) {
    static const struct {
        const char *source;
        enum rf_error_code code;
        const char *mention;
    } cases[] = {
        {"box(1)", RF_ERROR_INVALID_ARGUMENT, "number"},
        {"w.add(box {})", RF_ERROR_MISSING_VALUE, "s.lua:2:"},
        {"w:add(box { blend = 'add' })", RF_ERROR_UNKNOWN_NAME, "'add'"},
        {"w:add(sphere { segments = 3.5 })", RF_ERROR_INVALID_ARGUMENT, "3.5"},
        {"w:add(sphere { segments = 2049 })", RF_ERROR_OUT_OF_RANGE, "2049"},
        {"w:add(screen {})", RF_ERROR_MISSING_VALUE, "'shader'"},
        {"w:add(model {})", RF_ERROR_MISSING_VALUE, "'file'"},
        {"w:add(model { file = 'missing.obj' })", RF_ERROR_FILE_NOT_FOUND, "missing.obj"},
        {"w:add(box { texture = texture {} })", RF_ERROR_MISSING_VALUE, "'paint'"},
        {"w:add(box { shader = 'missing.frag' })", RF_ERROR_FILE_NOT_FOUND, "missing.frag"},
        {"w:add(box { uniforms = { gain = 1 } })", RF_ERROR_UNKNOWN_NAME, "'gain'"},
        {"w:add(portal { transmission = 1 })", RF_ERROR_UNSUPPORTED_FEATURE, "transmission"},
        {"w:add(portal { to = portal {} })", RF_ERROR_INVALID_SCENE, "s.lua:2:"},
        {"local p = portal {} w:add(p, p)", RF_ERROR_INVALID_SCENE, "s.lua:2:"},
        {"w:add(emitter { size = { 1, 2, 3, 4, 5, 6, 7, 8, 9 } })", RF_ERROR_LIMIT_EXCEEDED, "list of 9"},
        {"local p = { 0, 0, 0 } w:add(mesh { positions = { p, p, p, p } })", RF_ERROR_INVALID_ARGUMENT, "4 positions"},
        {"w:add(sphere { segments = 2048, rings = 2048, flat = true })", RF_ERROR_LIMIT_EXCEEDED, "512 MB"},
        {"world('w')", RF_ERROR_DUPLICATE_NAME, "'w'"},
        {"world('v', { sky = 'environment' })", RF_ERROR_MISSING_VALUE, "'environment'"},
        {"world('v', { environment = 's.lua' })", RF_ERROR_UNSUPPORTED_FORMAT, "s.lua"},
        {"world('v', { sky = gradient { { 0.5, '#000' }, { 0.25, '#fff' } } })", RF_ERROR_INVALID_ARGUMENT, "0.25"},
        {"path('p', { near = 3, far = 2 })", RF_ERROR_OUT_OF_RANGE, "(3)"},
        {"path('p', { keys = { { t = 1 }, { t = 1 } } })", RF_ERROR_INVALID_ARGUMENT, "key 2"},
        {"path('turntable', {})", RF_ERROR_DUPLICATE_NAME, "turntable"},
        {"param('a', {})", RF_ERROR_MISSING_VALUE, "'a'"},
        {"param('a', { default = 2, max = 1 })", RF_ERROR_OUT_OF_RANGE, "'a'"},
        {"param('a', { default = 1 }) param('a', { default = 1 })", RF_ERROR_DUPLICATE_NAME, "'a'"},
        {"exposure(21)", RF_ERROR_OUT_OF_RANGE, "21"},
        {"include('missing.lua')", RF_ERROR_FILE_NOT_FOUND, "missing.lua"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rf_error error;
        write_scene(cases[i].source);
        assert_error_code(load_file(&(struct settings){}, &error), &error, cases[i].code);
        assert_error_mentions(&error, cases[i].mention);
    }
}

TEST(scene_must_exist_and_declare_a_world) {
    struct rf_error error;
    assert_error_code(rf_scene_file_load(&(struct scene_request){.scene = "portl"}, &error), &error,
                      RF_ERROR_UNKNOWN_NAME);
    assert_error_mentions(&error, "'portal'");
    write_text("s.lua", "-- empty\n");
    assert_error_code(load_file(&(struct settings){}, &error), &error, RF_ERROR_EMPTY_INPUT);
}

TEST(builtin_scenes_have_sources) {
    struct string_list names = {};
    rf_scene_file_list_builtins(&names);
    assert_true(rf_string_list_contains(&names, "portal"));
    LIST_FOR_EACH (name, names)
        assert_memory_equal(rf_scene_file_get_builtin_source(*name), "-- ", 3);
    assert_null(rf_scene_file_get_builtin_source("missing"));
    rf_string_list_finish(&names);
}

TEST(settings_override_parameter_defaults) {
    struct settings settings = {};
    struct rf_error error;
    write_scene("assert(param('count', { default = 1, integer = true, max = 9 }) == 7)\n"
                "assert(param('mode', { default = 'slow', choices = { 'slow', 'fast' } }) == 'fast')\n"
                "assert(param('enabled', { default = false }) == true and param('gain', { default = 0.1 }) == 0.1)");
    rf_settings_set_value(&settings, "count", "7", false);
    rf_settings_set_value(&settings, "mode", "FAST", false);
    rf_settings_set_value(&settings, "enabled", "yes", false);
    struct scene *scene = load_file(&settings, &error);
    assert_success(scene, &error);
    assert_string_equal(scene->parameters.items[1].value, "fast");
    assert_string_equal(scene->parameters.items[2].value, "on");
    rf_scene_destroy(scene);

    rf_settings_set_value(&settings, "mode", "medium", false);
    assert_error_code(load_file(&settings, &error), &error, RF_ERROR_UNKNOWN_NAME);
    rf_settings_set_value(&settings, "count", "10", false);
    assert_error_code(load_file(&settings, &error), &error, RF_ERROR_OUT_OF_RANGE);
    assert_error_mentions(&error, "count=10");
    rf_settings_set_value(&settings, "count", nullptr, true);
    assert_error_code(load_file(&settings, &error), &error, RF_ERROR_MISSING_VALUE);
    rf_settings_finish(&settings);
}

TEST(nodes_inherit_labels_and_reuse_meshes) {
    struct scene *scene =
        load_source("w:add(group { name = 'pair', sphere { radius = 1 }, sphere { radius = 2 } })\n"
                    "w:add(mesh { positions = { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 } },\n"
                    "             triangles = { { 1, 2, 3, 4 } } })");
    struct node **nodes = scene->nodes.items;
    assert_int_equal(scene->nodes.count, 4);
    assert_ptr_equal(nodes[1]->parent, nodes[0]);
    assert_string_equal(nodes[2]->label, "pair");
    assert_ptr_equal(nodes[1]->mesh, nodes[2]->mesh);
    assert_string_equal(nodes[3]->label, "mesh at s.lua:3");
    assert_int_equal(nodes[3]->mesh->indices.count, 6);
    assert_float_equal(nodes[3]->mesh->vertices.items[0].normal.z, 1, 1e-6);
    rf_scene_destroy(scene);
}

TEST(node_fields_override_the_shared_material) {
    struct scene *scene = load_source("local shared = unlit { color = '#808080', opacity = 0.5 }\n"
                                      "w:add(box { material = shared }, box { material = shared, opacity = 1 })");
    const struct material *inherited = &scene->nodes.items[0]->material, *overridden = &scene->nodes.items[1]->material;
    assert_int_equal(inherited->blend, BLEND_ALPHA);
    assert_int_equal(overridden->blend, BLEND_OPAQUE);
    assert_int_equal(overridden->shading_model, SHADING_MODEL_UNLIT);
    assert_float_equal(overridden->color.x, 0.21586, 1e-5); // 128 / 255, decoded from sRGB
    rf_scene_destroy(scene);
}

TEST(paint_function_is_sampled_at_texel_centers) {
    struct scene *scene = load_source("w:add(box { texture = texture { size = 2, data = true,\n"
                                      "  paint = function(u, v) return u, v, 0, 1 end } })");
    const uint8_t expected[] = {64, 64, 0, 255, 191, 64, 0, 255, 64, 191, 0, 255, 191, 191, 0, 255};
    assert_memory_equal(scene->nodes.items[0]->material.maps[MAP_COLOR]->pixels, expected, sizeof expected);
    rf_scene_destroy(scene);
}

TEST(texture_is_encoded_for_each_use_in_any_order) {
    struct scene *scene =
        load_source("local gray = texture { size = 1, paint = function() return 0.5 end }\n"
                    "w:add(box { occlusion_texture = gray }, box { texture = gray, normal_texture = gray })");
    const struct material *first = &scene->nodes.items[0]->material, *second = &scene->nodes.items[1]->material;
    assert_int_equal(first->maps[MAP_OCCLUSION]->pixels[0], 128);
    assert_int_equal(second->maps[MAP_COLOR]->pixels[0], 188);
    assert_ptr_equal(second->maps[MAP_NORMAL], first->maps[MAP_OCCLUSION]);
    rf_scene_destroy(scene);
}

TEST(uniform_values_follow_struct_and_array_names) {
    write_text("a.frag", "struct Light { uint seed; };\nuniform Light lights[2];\n"
                         "vec4 shade(Surface s) { return vec4(lights[1].seed); }\n");
    struct scene *scene = load_source(
        "w:add(box { shader = 'a.frag', uniforms = { lights = { { seed = 0 }, { seed = 4000000001 } } } })");
    const struct uniform *uniform = &scene->nodes.items[0]->material.uniforms.items[1];
    assert_string_equal(uniform->name, "lights[1].seed");
    assert_int_equal(uniform->integers[0], 4000000001U);
    rf_scene_destroy(scene);
}

TEST(model_is_scaled_to_its_size_field) {
    write_text("a.obj", "v 0 0 0\nv 4 0 0\nv 0 2 0\nf 1 2 3\n");
    struct scene *scene = load_source("w:add(model { file = 'a.obj', size = 2 })");
    struct aabb bounds = scene->nodes.items[0]->model->bounds;
    assert_float_equal(bounds.min.x, -1, 1e-6);
    assert_float_equal(bounds.min.y, 0, 1e-6);
    assert_float_equal(bounds.max.y, 1, 1e-6);
    rf_scene_destroy(scene);
}

TEST(worlds_portals_and_paths_are_resolved) {
    struct scene *scene = load_source("local v = world('v', { sky = gradient { '#000', '#888', '#fff' } })\n"
                                      "link(w:add(portal {}), v:add(portal {}))\n"
                                      "path('p', { world = 'v', keys = { { t = 0 }, { t = 3 } } })");
    assert_ptr_equal(scene->nodes.items[0]->portal.exit, scene->nodes.items[1]);
    assert_float_equal(scene->worlds.items[1]->sky.stops[1].w, 0.5, 0);
    assert_ptr_equal(scene->paths.items[0]->world, scene->worlds.items[1]);
    assert_float_equal(scene->paths.items[0]->duration, 3, 0);
    rf_scene_destroy(scene);
}

TEST(functions_of_time_are_validated_at_each_evaluation) {
    struct rf_error error;
    struct scene *scene = load_source("w:add(box { opacity = function(t) return t / 4 end })");
    struct node *node = scene->nodes.items[0];
    assert_success(rf_scene_evaluate_animations(scene, node->animations, 1, &error), &error);
    assert_float_equal(node->material.opacity, 0.25, 0);
    assert_success(scene->check_purity(scene->script, &error), &error);
    assert_error_code(rf_scene_evaluate_animations(scene, node->animations, 8, &error), &error, RF_ERROR_OUT_OF_RANGE);
    assert_error_mentions(&error, "time 8");
    rf_scene_destroy(scene);
}

TEST(impure_function_is_identified) {
    struct rf_error error;
    struct scene *scene =
        load_source("local count = 0\nw:add(box { scale = function() count = count + 1 return 1 end })");
    assert_success(rf_scene_evaluate_animations(scene, scene->nodes.items[0]->animations, 0, &error), &error);
    assert_error_code(scene->check_purity(scene->script, &error), &error, RF_ERROR_IMPURE_SCENE);
    assert_error_mentions(&error, "s.lua:3:");
    assert_error_mentions(&error, "'scale'");
    rf_scene_destroy(scene);
}

// The GPU's vertex buffers, the shadow pages and the optimizer's clusters are cached by revision.
TEST(mesh_revision_changes_exactly_when_the_shape_does) {
    struct scene *scene =
        load_source("local function step(t) return 1 + math.floor(t) end\n"
                    "w:add(cylinder { height = step }, torus { radius = step, flat = true })\n"
                    "w:add(polygon { points = function(t) return { { 0, 0 }, { 1, 0 }, { 0, step(t) } } end })");
    LIST_FOR_EACH (node, scene->nodes) {
        uint32_t revisions[3];
        for (int i = 0; i < 3; i++) {
            struct rf_error error;
            assert_success(rf_scene_evaluate_node(scene, *node, i / 2.0, nullptr, &error), &error);
            revisions[i] = (*node)->mesh->revision;
        }
        assert_int_equal(revisions[0], revisions[1]);
        assert_int_not_equal(revisions[1], revisions[2]);
    }
    rf_scene_destroy(scene);
}

TEST(probable_mistakes_give_one_warning_each) {
    static const char *const cases[][2] = {
        {"local unattached = group { box {} }", "group"},
        {"w:add(box {})", "'w'"},
        {"w:add(point_light { color = { 255, 128, 0 } })", "255"},
        {"w:add(point_light { softness = 1 })", "'softness'"},
        {"w:add(portal { passes_light = true })", "shadow = true"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct scene *scene = load_source(cases[i][0]);
        assert_int_equal(scene->warnings.count, 1);
        assert_non_null(strstr(scene->warnings.items[0], "s.lua:2: "));
        assert_non_null(strstr(scene->warnings.items[0], cases[i][1]));
        rf_scene_destroy(scene);
    }
}

TEST_MAIN(TEST_ENTRY(invalid_scene_files_report_code_and_location),
          TEST_ENTRY(invalid_declarations_have_specific_codes), TEST_ENTRY(scene_must_exist_and_declare_a_world),
          TEST_ENTRY(builtin_scenes_have_sources), TEST_ENTRY(settings_override_parameter_defaults),
          TEST_ENTRY(nodes_inherit_labels_and_reuse_meshes), TEST_ENTRY(node_fields_override_the_shared_material),
          TEST_ENTRY(paint_function_is_sampled_at_texel_centers),
          TEST_ENTRY(texture_is_encoded_for_each_use_in_any_order),
          TEST_ENTRY(uniform_values_follow_struct_and_array_names), TEST_ENTRY(model_is_scaled_to_its_size_field),
          TEST_ENTRY(worlds_portals_and_paths_are_resolved),
          TEST_ENTRY(functions_of_time_are_validated_at_each_evaluation), TEST_ENTRY(impure_function_is_identified),
          TEST_ENTRY(mesh_revision_changes_exactly_when_the_shape_does),
          TEST_ENTRY(probable_mistakes_give_one_warning_each))
