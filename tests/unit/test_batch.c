// Batches of models: finding and naming them, rendering, failures, --resume, the index page, and suites.
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "batch/batch.h"
#include "batch/model_list.h"
#include "support.h"

static void write_triangle(const char *path, int height) {
    write_text(path, "v 0 0 0\nv 2 0 0\nv 0 %d 0\nf 1 2 3\n", height);
}

// `patterns` and `expected_names` are separated by "|".
static void expect_names(const char *patterns, const char *expected_names) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list list = {};
    [[gnu::cleanup(rf_model_list_finish)]] struct model_list models = {};
    struct rf_error error;
    char *copy = rf_string_duplicate(patterns);
    for (char *remainder = copy; remainder;)
        rf_string_list_append(&list, strsep(&remainder, "|"));
    free(copy);
    assert_success(rf_model_list_init(&models, &list, nullptr, &error), &error);
    struct byte_buffer names = {};
    LIST_FOR_EACH (model, models)
        rf_string_append_format(&names, "%s%s", names.count ? "|" : "", model->name);
    assert_owned_string((char *)names.items, expected_names);
}

TEST(models_get_distinct_names) {
    static const char *const paths[] = {"in/a/chair.obj",   "in/b/chair.obj",    "in/b/chair.STL",
                                        "in/b/Chair.obj",   "in/b/chair.mtl",    "in/é t.zip",
                                        "in/.hidden/x.obj", "in/__MACOSX/x.obj", "out/a[1].glb"};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        write_text(paths[i], "x");
    expect_names("in", "a/chair|b/Chair.obj|b/chair.STL|b/chair.obj-2|é t");
    expect_names("in/**/c*.obj", "a/chair|b/chair");
    expect_names("in/a/|in/a/chair.obj", "chair");
    expect_names("in/b/chair.mtl|in/b/chair.obj", "chair");
    expect_names("in/a/../../out/a[1].glb|in/a", "out/a[1]|chair");
}

TEST(patterns_without_models_are_errors) {
    static const struct {
        const char *pattern;
        enum rf_error_code code;
    } cases[] = {{"in", RF_ERROR_EMPTY_INPUT},
                 {"in/*.glb", RF_ERROR_EMPTY_INPUT},
                 {"inn", RF_ERROR_FILE_NOT_FOUND},
                 {"", RF_ERROR_FILE_NOT_FOUND}};
    write_text("in/notes.txt", "x");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        [[gnu::cleanup(rf_model_list_finish)]] struct model_list models = {};
        struct rf_error error;
        struct string_list patterns = {.items = (char **)&cases[i].pattern, .count = 1};
        assert_error_code(rf_model_list_init(&models, &patterns, nullptr, &error), &error, cases[i].code);
    }
}

static void ignore_progress(size_t, size_t) {}

// Renders in/ to `output_path`, with one worker and one more `flag`. Asserts that the log contains `expected_log`.
static bool render_batch(const char *output_path, const char *flag, const char *expected_log, struct rf_error *error) {
    [[gnu::cleanup(rf_shot_arguments_finish)]] struct shot_arguments arguments = rf_shot_arguments_get_defaults();
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list operands = {};
    char *const argv[] = {(char *)"--size=24x24", (char *)"--shadows=off", (char *)flag, nullptr};
    assert_success(rf_flags_parse((struct flag_group[]){SHOT_FLAG_GROUPS(&arguments), {}}, argv, &operands,
                                  &arguments.options.settings, error),
                   error);
    struct batch_desc desc = {.patterns = &(struct string_list){.items = (char *[]){(char *)"in"}, .count = 1},
                              .arguments = &arguments,
                              .options = {.output_path = output_path,
                                          .worker_count = 1,
                                          .resume = true,
                                          .device_index = -1,
                                          .on_progress = ignore_progress},
                              .argv = argv,
                              .log = fopen("log", "w")};
    bool ok = rf_batch_render_models(&desc, error);
    if (desc.log)
        fclose(desc.log);
    expect_command(0, expected_log, "cat log");
    return ok;
}

TEST(broken_model_is_named_and_the_others_equal_single_renders) {
    struct rf_error error;
    copy_input("rig/rig.gltf", "in/0.gltf");
    write_triangle("in/a/x.obj", 1);
    write_text("in/b/<i>&.glb", "glTF");
    write_triangle("in/c/x.obj", 5);
    assert_false(render_batch("out #/{name}.png", nullptr, "3 rendered, 0 unchanged, 1 failed", &error));
    assert_false(rf_error_is_system(error.code));
    assert_error_mentions(&error, "1 of 4 models failed: in/b/<i>&.glb");
    run_command("render-frames --model in/c/x.obj --fit view --size 24x24 --shadows off --out x.png && cd out* && "
                "cmp ../x.png c/x.png && ! cmp -s a/x.png c/x.png && test ! -e b && "
                "grep -q 'src=\"c/x.png\"' index.html && grep -q 'Failed: b/&#60;i&#62;&#38;' index.html && ! grep "
                "'<i>' index.html");
}

TEST(resume_renders_only_what_has_changed) {
    static constexpr char OUTPUT[] = "out/{name}.jpg";
    struct rf_error error;
    write_triangle("in/a.obj", 1);
    write_text("in/b.obj", "mtllib b.mtl\nusemtl m\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("in/b.mtl", "newmtl m\nKd 1 0 0\n");
    assert_success(render_batch(OUTPUT, nullptr, "2 rendered", &error), &error);
    assert_success(render_batch(OUTPUT, nullptr, "0 rendered, 2 unchanged", &error), &error);
    write_text("in/b.mtl", "newmtl m\nKd 0 1 0\n");
    assert_success(render_batch(OUTPUT, nullptr, "a: unchanged\n[2/2] b: rendered", &error), &error);
    write_text("out/a.jpg", "truncated");
    assert_success(render_batch(OUTPUT, nullptr, "a: rendered\n[2/2] b: unchanged", &error), &error);
    assert_success(render_batch(OUTPUT, "--yaw=10", "2 rendered", &error), &error);
}

TEST(resume_checks_the_file_of_each_pass) {
    static constexpr char OUTPUT[] = "out/{name}.png";
    struct rf_error error;
    write_triangle("in/a.obj", 1);
    assert_success(render_batch(OUTPUT, "--pass=color,id", "1 rendered", &error), &error);
    assert_success(render_batch(OUTPUT, "--pass=color,id", "1 unchanged", &error), &error);
    run_command("grep -q 'src=\"a.color.png\"' out/index.html && rm out/a.id.png");
    assert_success(render_batch(OUTPUT, "--pass=color,id", "1 rendered", &error), &error);
}

TEST(files_of_the_user_are_kept) {
    struct rf_error error;
    write_triangle("in/a.obj", 1);
    write_text("in/a.png", "texture");
    write_text("in/index.html", "page");
    for (int run = 0; run < 2; run++)
        assert_error_code(render_batch("in/{name}.png", nullptr, "see in/index-2.html", &error), &error,
                          RF_ERROR_WOULD_OVERWRITE);
    expect_command(0, "texturepage", "cat in/a.png in/index.html");
    write_text("in/batch-manifest.json", "{}");
    assert_error_code(render_batch("in/{name}.jpg", nullptr, "", &error), &error, RF_ERROR_WOULD_OVERWRITE);
}

// Overrides the function that a worker calls after each model, to log the bytes of its live allocations.
int malloc_trim(size_t) {
    struct mallinfo2 info = mallinfo2();
    FILE *file = fopen("heap", "a");
    if (!file)
        return 0;
    fwrite(&(size_t){info.uordblks + info.hblkhd}, sizeof(size_t), 1, file);
    fclose(file);
    return 0;
}

// The first models fill the program cache. Each model has a texture of 1 MB.
TEST(worker_memory_does_not_grow_with_the_model_count) {
    constexpr int WARMUP_COUNT = 3;
    constexpr int MODEL_COUNT = 9;
    constexpr size_t MAX_GROWTH_BYTES = (size_t)256 << 10;
    write_text("in/m.mtl", "newmtl m\nmap_Kd t.png\n");
    write_image("in/t.png", create_test_image(512, 512, 3));
    for (int i = 0; i < MODEL_COUNT; i++) {
        char path[32];
        snprintf(path, sizeof path, "in/%d.obj", i);
        write_text(path, "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 2 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    }
    struct rf_error error;
    struct byte_buffer log = {};
    size_t live_bytes[MODEL_COUNT];
    assert_success(render_batch("out/{name}.png", nullptr, "9 rendered", &error), &error);
    assert_success(rf_file_read("heap", &log, &error), &error);
    assert_int_equal(log.count, sizeof live_bytes);
    memcpy(live_bytes, log.items, sizeof live_bytes);
    LIST_FREE(log);
    assert_in_range(live_bytes[MODEL_COUNT - 1], 0, live_bytes[WARMUP_COUNT - 1] + MAX_GROWTH_BYTES);
}

TEST(invalid_flags_fail_once_and_write_nothing) {
    struct rf_error error;
    write_triangle("in/a.obj", 1);
    assert_error_code(render_batch("out/a.png", nullptr, "", &error), &error, RF_ERROR_INVALID_ARGUMENT);
    assert_error_code(render_batch("out/{name}.png", "--pading=0.1", "", &error), &error, RF_ERROR_UNKNOWN_NAME);
    assert_error_code(render_batch("out/{name}.png", "--padding=10", "", &error), &error, RF_ERROR_OUT_OF_RANGE);
    assert_int_not_equal(access("out", F_OK), 0);
}

TEST(suite_has_a_case_for_each_model_and_names_the_changed_node) {
    copy_input("rig/rig.gltf", "s/in/a/rig.gltf");
    write_triangle("s/in/a_rig.obj", 1);
    write_text("s/line.lua", "models = 'in'");
    expect_command(0, "a/rig\na_rig (2)\n", "render-test s/line.lua --list");
    write_text(
        "s/suite.lua",
        "case('asset', { models = 'in/**/*.gltf', size = '64x32', shadows = false, properties = { function(shot)\n"
        "  local body, trim = shot:object('Body'):area(), shot:object('model/Trim'):area()\n"
        "  expect(trim > 0 and body > 2 * trim and shot:object('model'):area() > body) end } })");
    run_command("render-test s/suite.lua --update && sed -i 's/\\[0, 0.5, 0, 1\\]/[1, 1, 1, 1]/' s/in/a/rig.gltf");
    expect_command(1, "model/Body/Trim", "render-test s/suite.lua");
}

TEST_MAIN(TEST_ENTRY(models_get_distinct_names), TEST_ENTRY(patterns_without_models_are_errors),
          TEST_ENTRY(broken_model_is_named_and_the_others_equal_single_renders),
          TEST_ENTRY(resume_renders_only_what_has_changed), TEST_ENTRY(resume_checks_the_file_of_each_pass),
          TEST_ENTRY(files_of_the_user_are_kept), TEST_ENTRY(worker_memory_does_not_grow_with_the_model_count),
          TEST_ENTRY(invalid_flags_fail_once_and_write_nothing),
          TEST_ENTRY(suite_has_a_case_for_each_model_and_names_the_changed_node))
