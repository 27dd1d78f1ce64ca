// Feeds mutated input to the project's own parsers. Each must accept the input or report an input error, and never
// crash. FUZZ_ROUNDS sets the iteration count.
#include <arpa/inet.h>
#include <isa-l/crc.h>
#include <string.h>

#include "gltf_writer.h"
#include "image/encoder.h"
#include "image/png_chunk.h"
#include "image/png_decoder.h"
#include "model/fbx_curve.h"
#include "model/fbx_document.h"
#include "model/mtl.h"
#include "options/shot_arguments.h"
#include "pass/frame_passes.h"
#include "process/exit_status.h"
#include "script/scene_file.h"
#include "sequence/frame_directory.h"
#include "support.h"
#include "visibility/optimizer.h"

static const char *const dictionary[] = {"nil",
                                         "0",
                                         "-1",
                                         "1e308",
                                         "0/0",
                                         "1/0",
                                         "{}",
                                         "{{}}",
                                         "'x'",
                                         "true",
                                         "function() end",
                                         "function(t) return t end",
                                         "box {}",
                                         "w",
                                         "portal {}",
                                         "2147483648",
                                         "\"",
                                         "\n#include \"a.frag\"\n",
                                         "#include <",
                                         "/*",
                                         "uniform ",
                                         "[9999999999]",
                                         ",",
                                         "\\\r\n",
                                         "--",
                                         "=",
                                         "/",
                                         "x",
                                         "%s%n",
                                         "\xff",
                                         "null",
                                         " "};

static uint64_t get_round_count(void) {
    const char *setting = getenv("FUZZ_ROUNDS");
    return setting ? strtoull(setting, nullptr, 10) : 600;
}

// Replaces one or two words or numbers with dictionary entries, which preserves most of the syntax.
static char *mutate_text(const char *text, uint64_t *random_state) {
    static const char word_characters[] = "abcdefghijklmnopqrstuvwxyz_0123456789.'#";
    char *mutated = rf_string_duplicate(text);
    for (uint64_t count = 1 + rf_random_generate_u64(random_state) % 2; count; count--) {
        size_t start = rf_random_generate_u64(random_state) % strlen(mutated);
        start += strcspn(mutated + start, rf_random_generate_u64(random_state) % 4 ? "0123456789" : word_characters);
        while (start && strchr(word_characters, mutated[start - 1]))
            start--;
        char *next = rf_string_format("%.*s%s%s", (int)start, mutated,
                                      dictionary[rf_random_generate_u64(random_state) % ARRAY_SIZE(dictionary)],
                                      mutated + start + strspn(mutated + start, word_characters));
        free(mutated);
        mutated = next;
    }
    return mutated;
}

// Requires that `parse` both accepts and rejects some mutations: otherwise the fuzzer covers little.
static void fuzz_text(const char *path, const char *text, uint64_t iteration_count,
                      bool (*parse)(const char *text, struct rf_error *error)) {
    uint64_t accepted_count = 0;
    for (uint64_t seed = 0, random_state = 0; seed < iteration_count; random_state = ++seed) {
        char *input = mutate_text(text, &random_state);
        struct rf_error error = {};
        write_text(path, "%s", input);
        bool ok = parse(input, &error);
        if (!ok && (rf_error_get_exit_status(error.code) != EXIT_STATUS_BAD_INPUT || !*error.message))
            fail_msg("no message for: %s", input);
        accepted_count += ok;
        free(input);
    }
    assert_in_range(accepted_count, 1, iteration_count - 1);
}

static void fuzz_input(const char *input, const char *path, bool (*parse)(const char *text, struct rf_error *error)) {
    struct byte_buffer text = read_input(input);
    fuzz_text(path, rf_string_from_buffer(&text), get_round_count(), parse);
    LIST_FREE(text);
}

static bool plan_shot(struct shot_arguments *arguments, struct rf_error *error) {
    struct shot shot;
    struct view_tree tree = {};
    struct frame_passes passes = {};
    struct optimizer optimizer = {};
    arguments->options.timeout_seconds = 1;
    bool ok = rf_shot_arguments_load_shot(arguments, &shot, nullptr, error);
    if (ok)
        ok = rf_shot_evaluate_pose(&shot, 0.3, nullptr, error);
    if (ok) {
        rf_view_tree_build(&tree, &shot.snapshot, &shot.settings.frame);
        rf_frame_passes_build(&passes, &tree);
        rf_optimizer_rewrite_passes(&optimizer, &passes.list);
    }
    rf_optimizer_finish(&optimizer);
    rf_frame_passes_finish(&passes);
    rf_view_tree_finish(&tree);
    rf_shot_finish(&shot);
    return ok;
}

static bool parse_flags(const char *text, struct rf_error *error) {
    struct shot_arguments arguments = rf_shot_arguments_get_defaults();
    struct string_list argv = {}, operands = {};
    char *copy = rf_string_duplicate(text);
    for (char *rest = copy; rest;)
        rf_string_list_append(&argv, strsep(&rest, " "));
    bool ok = rf_flags_parse((struct flag_group[]){SHOT_FLAG_GROUPS(&arguments), {}}, rf_string_list_get_argv(&argv),
                             &operands, &arguments.options.settings, error);
    if (ok)
        ok = plan_shot(&arguments, error);
    rf_shot_arguments_finish(&arguments);
    rf_string_list_finish(&argv);
    rf_string_list_finish(&operands);
    free(copy);
    return ok;
}

static bool parse_scene(const char *, struct rf_error *error) {
    return parse_flags("--scene s.lua --size 96x54", error);
}

static bool parse_manifest(const char *, struct rf_error *error) {
    struct frame_directory directory;
    bool ok =
        rf_frame_directory_init(&directory, ".", json_pack("{s:{s:i}}", "flags", "frames", 3), 3, true, false, error);
    rf_frame_directory_finish(&directory);
    return ok;
}

TEST(fuzz_flags) {
    fuzz_text("unused",
              "--size 64x36 --fps 30/1 --frames=3 --swirl 1.5 --set mapping=uv --camera turntable --zoom 1 --fov 30 "
              "--background #102030 --samples 4 --seed 1 --start 0",
              MAX(5 * get_round_count(), 600), parse_flags); // few mutations are valid
}

TEST(fuzz_scene_tables) {
    fuzz_input("fuzz/scene-tables.lua", "s.lua", parse_scene);
}

TEST(fuzz_shader_includes) {
    copy_input("fuzz/shader-includes.lua", "s.lua");
    copy_input("fuzz/shader-includes.glsl", "b2.glsl");
    fuzz_input("fuzz/shader-includes.frag", "a.frag", parse_scene);
}

TEST(fuzz_manifests) {
    fuzz_text("manifest.json",
              "{\"program\": \"render-frames\", \"format\": 1, \"version\": \"" VERSION
              "\", \"flags\": {\"frames\": 3}, \"other\": [1, 2]}",
              5 * get_round_count(), parse_manifest);
}

// Recomputes the chunk CRCs, so that the corruption reaches the decoder.
TEST(fuzz_png_files) {
    uint64_t accepted_count = 0, iteration_count = 10 * get_round_count();
    for (uint64_t seed = 0, random_state = 0; seed < iteration_count; random_state = ++seed) {
        struct image image = create_test_image(1 + (int)(seed % 37), 9, 3 + (int)(seed % 2));
        struct byte_buffer file = {};
        struct png_chunk chunk;
        struct rf_error error = {};
        (seed % 3 ? rf_png_encode : rf_png_encode_max_compression)(&image, &file);
        rf_image_finish(&image);
        file.items[rf_random_generate_u64(&random_state) % file.count] ^=
            (uint8_t)(1 << rf_random_generate_u64(&random_state) % 8);
        for (size_t offset = PNG_SIGNATURE_BYTES; rf_png_chunk_read_next(&file, &offset, &chunk);)
            memcpy(file.items + offset - 4, &(uint32_t){htonl(crc32_gzip_refl(0, chunk.data - 4, chunk.size + 4))}, 4);
        bool ok = rf_png_decode(&file, &image, &error);
        assert_true(ok || (rf_error_get_exit_status(error.code) == EXIT_STATUS_BAD_INPUT && *error.message));
        accepted_count += ok;
        rf_image_finish(&image);
        LIST_FREE(file);
    }
    assert_in_range(accepted_count, 1, iteration_count - 1);
}

// Replaces one random value in the tree.
static void mutate_json(json_t *json, uint64_t *random_state) {
    static const char *const values[] = {"0",           "1",          "2",          "3",          "5",
                                         "16",          "-1",         "0.5",        "1e30",       "1e-30",
                                         "255",         "65536",      "4294967295", "5120",       "5123",
                                         "5126",        "null",       "true",       "[]",         "{}",
                                         "[0, 0]",      "\"MAT4\"",   "\"VEC4\"",   "\"SCALAR\"", "\"CUBICSPLINE\"",
                                         "\"weights\"", "\"data:,%\""};
    size_t count = json_array_size(json) + json_object_size(json),
           child_index = rf_random_generate_u64(random_state) % MAX(count, 1);
    void *member = json_object_iter(json);
    for (size_t i = 0; member && i < child_index; i++)
        member = json_object_iter_next(json, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(json, child_index);
    if (json_array_size(child) + json_object_size(child) && rf_random_generate_u64(random_state) % 16) {
        mutate_json(child, random_state);
        return;
    }
    json_t *value =
        json_loads(values[rf_random_generate_u64(random_state) % ARRAY_SIZE(values)], JSON_DECODE_ANY, nullptr);
    if (member)
        json_object_iter_set_new(json, member, value);
    else
        json_array_set_new(json, child_index, value);
}

// Prefiltering an environment map takes longer than the rest, so most calls use a scene without one.
static bool load_model(const char *path, struct rf_error *error) {
    static unsigned call_count;
    char *flags = rf_string_format(call_count++ % 16 ? "--scene model.lua --file %s --camera turntable --size 96x54"
                                                     : "--model %s --env t.png --size 96x54",
                                   path);
    bool ok = parse_flags(flags, error);
    free(flags);
    return ok;
}

static bool parse_gltf(const json_t *root, const struct byte_buffer *binary) {
    struct rf_error error = {};
    assert_int_equal(json_dump_file(root, "m.gltf", 0), 0);
    assert_success(rf_file_write("data.bin", binary->items, binary->count, &error), &error);
    bool ok = load_model("m.gltf", &error);
    assert_true(ok || (rf_error_get_exit_status(error.code) == EXIT_STATUS_BAD_INPUT && *error.message));
    return ok;
}

// Mutates the JSON or the buffer of each file that tests a glTF feature.
TEST(fuzz_gltf_files) {
    json_t *test_cases = read_gltf_input("features.json"), *seeds = json_array(), *test_case = nullptr;
    const char *name = nullptr;
    uint64_t accepted_count = 0;
    write_gltf_images();
    copy_input("fuzz/model.lua", "model.lua");
    json_object_foreach (test_cases, name, test_case)
        json_array_append_new(
            seeds, json_pack("[O, O*]", json_object_get(test_case, "feature"), json_object_get(test_case, "common")));
    json_array_append_new(seeds, json_pack("[o]", read_gltf_input("cameras-lights-variants.json")));
    for (uint64_t seed = 0, random_state = 0; seed < get_round_count(); random_state = ++seed) {
        struct byte_buffer binary = {};
        json_t *patches = json_array_get(seeds, seed % json_array_size(seeds));
        json_t *root = build_gltf_json((const json_t *[]){json_array_get(patches, json_array_size(patches) - 1),
                                                          json_array_get(patches, 0), nullptr},
                                       &binary);
        for (uint64_t count = 1 + rf_random_generate_u64(&random_state) % 3; count; count--)
            if (rf_random_generate_u64(&random_state) % 4)
                mutate_json(root, &random_state);
            else
                binary.items[rf_random_generate_u64(&random_state) % binary.count] =
                    (uint8_t)rf_random_generate_u64(&random_state);
        accepted_count += parse_gltf(root, &binary);
        json_decref(root);
        LIST_FREE(binary);
    }
    assert_in_range(accepted_count, 1, get_round_count() - 1);
    json_decref(seeds);
    json_decref(test_cases);
}

static bool parse_ply(const char *, struct rf_error *error) {
    return load_model("m.ply", error);
}

TEST(fuzz_ply_files) {
    write_image("t.png", create_test_image(4, 4, 3));
    copy_input("fuzz/model.lua", "model.lua");
    fuzz_input("models/ply-faces/model.ply", "m.ply", parse_ply);
}

// The FBX and MTL parsers skip invalid data instead of failing, so these two report whether all data was found.
static bool parse_fbx(const char *text, struct rf_error *error) {
    struct fbx_document document;
    size_t keyframe_count = 0;
    rf_fbx_document_init(&document, &(struct byte_buffer){.items = (uint8_t *)text, .count = strlen(text)});
    LIST_FOR_EACH (object, document.objects) {
        struct fbx_curve curve = rf_fbx_curve_parse(object);
        keyframe_count += curve.count && isfinite(rf_fbx_curve_evaluate(&curve, 0.5)) ? curve.count : 0;
        LIST_FREE(curve);
    }
    rf_fbx_document_finish(&document);
    if (keyframe_count != 2)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "found %zu keyframes, expected 2", keyframe_count);
    return true;
}

static bool parse_mtl(const char *text, struct rf_error *error) {
    struct mtl_library library = {};
    rf_mtl_parse_materials(&library, "model.mtl", text);
    const struct mtl_material *material = rf_mtl_find_material(&library, "m");
    bool found = material && material->maps[MAP_COLOR].file_name;
    rf_mtl_library_finish(&library);
    if (!found)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "found no color map");
    return true;
}

TEST(fuzz_fbx_and_mtl_files) {
    fuzz_input("models/fbx-pivots/model.fbx", "unused", parse_fbx);
    fuzz_input("models/mtl-options/model.mtl", "unused", parse_mtl);
}

TEST_MAIN(TEST_ENTRY(fuzz_gltf_files), TEST_ENTRY(fuzz_ply_files), TEST_ENTRY(fuzz_fbx_and_mtl_files),
          TEST_ENTRY(fuzz_png_files), TEST_ENTRY(fuzz_flags), TEST_ENTRY(fuzz_scene_tables),
          TEST_ENTRY(fuzz_shader_includes), TEST_ENTRY(fuzz_manifests))
