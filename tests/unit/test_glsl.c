// The GLSL front end, without a driver: preprocessing, symbol analysis, code generation and uniform reflection.
#include <pthread.h>
#include <string.h>

#include "glsl/shader.h"
#include "glsl/uniforms.h"
#include "support.h"

static const struct shader *load_shader(struct scene *scene, struct rf_error *error) {
    return rf_shader_load(scene, "a.frag", "shade", STAGE_FRAGMENT, error);
}

static const struct shader *load_source(struct scene *scene, const char *source) {
    struct rf_error error;
    write_text("a.frag", "%s", source);
    const struct shader *shader = load_shader(scene, &error);
    assert_success(shader, &error);
    return shader;
}

static void expect_load_error(enum rf_error_code code, const char *mention) {
    struct scene *scene = rf_scene_create();
    struct rf_error error;
    assert_error_code(load_shader(scene, &error), &error, code);
    assert_error_mentions(&error, mention);
    rf_scene_destroy(scene);
}

struct thread_case {
    pthread_t thread;
    struct scene *scene;
    const struct shader *shader;
    struct rf_error error;
};

static void *load_on_thread(void *context) {
    struct thread_case *thread_case = context;
    thread_case->shader = load_shader(thread_case->scene, &thread_case->error);
    return nullptr;
}

// Runs first, so that the threads compete for glslang's process-wide initialization.
TEST(shaders_load_on_separate_threads) {
    struct thread_case cases[4] = {};
    write_text("a.frag", "uniform vec4 tint;\nvec4 shade(Surface s) { return tint; }\n");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        cases[i].scene = rf_scene_create();
        assert_int_equal(pthread_create(&cases[i].thread, nullptr, load_on_thread, &cases[i]), 0);
    }
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_int_equal(pthread_join(cases[i].thread, nullptr), 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_success(cases[i].shader, &cases[i].error);
        assert_string_equal(cases[i].shader->uniforms.items[0].name, "tint");
        rf_scene_destroy(cases[i].scene);
    }
}

TEST(preprocessor_includes_once_and_tracks_lines) {
    struct scene *scene = rf_scene_create();
    struct preprocessed_source source = {.version = 300, .first_file_index = 1};
    struct rf_error error;
    write_text("b.glsl", "#define N 1e-3\nfirst\n");
    const struct shader_source input = {
        .name = "a.frag", .text = "#include \"b.glsl\"\r\n#include \"b.glsl\"\r\n#if 0\nskipped\n#endif\nx += N"};
    assert_success(rf_preprocess_sources(scene, &source, &input, 1, &error), &error);
    static const char *const expected[] = {"first", "x", "+=", "1e-3"};
    assert_int_equal(source.tokens.count, ARRAY_SIZE(expected));
    for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
        assert_string_equal(source.tokens.items[i].text, expected[i]);
    assert_int_equal(source.tokens.items[0].line, 2 * SOURCE_LINE_STRIDE + 2);
    assert_int_equal(source.tokens.items[1].line, SOURCE_LINE_STRIDE + 6);
    rf_preprocessed_source_finish(&source);
    rf_scene_destroy(scene);
}

TEST(only_reachable_code_counts_as_used) {
    struct scene *scene = rf_scene_create();
    const struct shader *shader = load_source(scene, "uniform float used, unused;\n"
                                                     "void unreachable() { if (unused > 0.0) discard; }\n"
                                                     "vec4 blur(vec2 uv) { for (;;) return view_color(uv, used); }\n"
                                                     "vec4 shade(Surface s) { return blur(s.uv); }\n");
    assert_true(shader->has_loops && shader->reads_view && shader->uses_view_blur);
    assert_false(shader->has_discard);
    assert_int_equal(shader->uniforms.count, 2);
    LIST_FOR_EACH (uniform, shader->uniforms)
        assert_int_equal(uniform->used, strcmp(uniform->name, "used") == 0);
    rf_scene_destroy(scene);
}

TEST(emitter_initializes_variables_and_renames_reserved_words) {
    struct scene *scene = rf_scene_create();
    const struct shader *shader = load_source(scene, "uniform float gain; float doubled = 2.0 * gain;\n"
                                                     "vec4 shade(Surface s) { mediump vec4 buffer; return buffer; }\n");
    assert_non_null(strstr(shader->source, "highp vec4 rf_own_buffer = vec4(0) ;"));
    assert_non_null(strstr(strstr(shader->source, "rf_start()"), "doubled = 2.0 * gain;"));
    char *name = rf_shader_mangle_uniform_name("lights[1].buffer");
    assert_string_equal(name, "lights[1].rf_own_buffer");
    free(name);
    rf_scene_destroy(scene);
}

TEST(reflection_reports_types_and_splits_sampler_arrays) {
    struct scene *scene = rf_scene_create();
    const struct shader *shader =
        load_source(scene, "const int N = 3; uniform mat2x3 matrices[N]; uniform sampler2D maps[2];");
    const struct uniform *uniforms = shader->uniforms.items;
    assert_int_equal(shader->uniforms.count, 3);
    assert_string_equal(rf_uniform_get_type_name(&uniforms[0]), "mat2x3");
    assert_int_equal(uniforms[0].element_count, 3);
    assert_string_equal(uniforms[2].name, "maps[1]");
    assert_false(rf_uniform_init_from_type_name("double", &(struct uniform){}));
    rf_scene_destroy(scene);
}

TEST(invalid_shaders_have_specific_codes) {
    static const struct {
        const char *source;
        enum rf_error_code code;
        const char *mention;
    } cases[] = {
        {"\n#error custom", RF_ERROR_SHADER, "a.frag:2:"},
        {"\nfloat “x”;", RF_ERROR_SHADER, "a.frag:2:"},
        {"\n#include \"missing.glsl\"", RF_ERROR_FILE_NOT_FOUND, "a.frag:2:"},
        {"uniform float values[undefined];", RF_ERROR_SHADER, "'undefined'"},
        {"uniform Block { float x; };", RF_ERROR_UNSUPPORTED_FEATURE, "'Block'"},
        {"uniform highp isampler2D table;", RF_ERROR_UNSUPPORTED_FEATURE, "'table'"},
        {"uniform vec4 values[65];", RF_ERROR_LIMIT_EXCEEDED, "260"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_text("a.frag", "%s\n", cases[i].source);
        expect_load_error(cases[i].code, cases[i].mention);
    }
    run_command("printf '%%%zus' '' > a.frag", MAX_SHADER_BYTES + 1);
    expect_load_error(RF_ERROR_LIMIT_EXCEEDED, "1048577");
    run_command("printf 'a\\0' > a.frag");
    expect_load_error(RF_ERROR_UNSUPPORTED_FORMAT, "a.frag");
}

TEST_MAIN(TEST_ENTRY(shaders_load_on_separate_threads), TEST_ENTRY(preprocessor_includes_once_and_tracks_lines),
          TEST_ENTRY(only_reachable_code_counts_as_used),
          TEST_ENTRY(emitter_initializes_variables_and_renames_reserved_words),
          TEST_ENTRY(reflection_reports_types_and_splits_sampler_arrays),
          TEST_ENTRY(invalid_shaders_have_specific_codes))
