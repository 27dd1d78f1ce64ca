// Loading of image shaders, without a driver: dialects, directives, parameters, channels and Shadertoy exports.
#include <string.h>

#include "glsl/image_shader.h"
#include "support.h"

#define MAIN_IMAGE(expression) "void mainImage(out vec4 c, vec2 p) { c = " expression "; }\n"
#define READ_CHANNEL_0 MAIN_IMAGE("texture(iChannel0, p)")

static const struct image_shader *try_load(struct scene *scene, struct image_shader_request request,
                                           struct rf_error *error) {
    static const struct settings no_settings;
    request.settings = request.settings ? request.settings : &no_settings;
    return rf_image_shader_load(scene, request, error);
}

static const struct image_shader *load_shader(struct scene *scene, struct image_shader_request request) {
    struct rf_error error;
    const struct image_shader *shader = try_load(scene, request, &error);
    assert_success(shader, &error);
    return shader;
}

static void expect_load_error(struct image_shader_request request, enum rf_error_code code, const char *mention) {
    struct scene *scene = rf_scene_create();
    struct rf_error error;
    assert_error_code(try_load(scene, request, &error), &error, code);
    assert_error_mentions(&error, mention);
    rf_scene_destroy(scene);
}

TEST(dialect_is_detected_from_the_source) {
    static const struct {
        const char *source;
        int version;
    } cases[] = {
        {MAIN_IMAGE("vec4(1)"), 300},
        {"void main() { gl_FragColor = vec4(1); }", 100},
        {"void main() { gl_FragColor = vec4(iTime); }", 300},
        {"// A byte order mark follows.\n\uFEFF" MAIN_IMAGE("vec4(1)"), 300},
        {"out vec4 color; void main() { color = vec4(1); }", 300},
    };
    struct scene *scene = rf_scene_create();
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_text("a.glsl", "%s\n", cases[i].source);
        assert_int_equal(load_shader(scene, (struct image_shader_request){.path = "a.glsl"})->passes[0].shader->version,
                         cases[i].version);
    }
    rf_scene_destroy(scene);
}

TEST(directives_bind_buffers_and_samplers) {
    struct scene *scene = rf_scene_create();
    write_text("a.glsl", "#iChannel0::WrapMode \"Mirror\"\n#iChannel0::MinFilter \"NearestMipMapLinear\"\n"
                         "#iChannel0 \"file://b.glsl\"\n" READ_CHANNEL_0);
    write_text("b.glsl", MAIN_IMAGE("vec4(1)"));
    const struct image_shader *shader = load_shader(scene, (struct image_shader_request){.path = "a.glsl"});
    const struct channel *channel = &shader->passes[0].channels[0];
    assert_int_equal(channel->kind, CHANNEL_BUFFER);
    assert_int_equal(channel->pass_index, 1);
    assert_int_equal(channel->sampler.wrap[1], WRAP_MIRROR);
    assert_true(channel->sampler.min_nearest && shader->passes[1].has_mipmaps);
    assert_false(shader->has_feedback);
    rf_scene_destroy(scene);
}

TEST(image_that_reads_itself_becomes_a_buffer) {
    struct scene *scene = rf_scene_create();
    write_text("a.glsl", "#iChannel0 \"self\"\n" READ_CHANNEL_0);
    const struct image_shader *shader = load_shader(scene, (struct image_shader_request){.path = "a.glsl"});
    assert_int_equal(shader->buffer_count, 1);
    assert_string_equal(shader->passes[shader->buffer_order[0]].display_name, "a.glsl");
    assert_true(shader->has_feedback);
    rf_scene_destroy(scene);
}

TEST(unbound_channel_reads_the_scene_if_there_is_one) {
    struct scene *scene = rf_scene_create();
    write_text("a.glsl", READ_CHANNEL_0);
    expect_load_error((struct image_shader_request){.path = "a.glsl"}, RF_ERROR_MISSING_VALUE, "iChannel0");
    expect_load_error((struct image_shader_request){.path = "a.glsl", .channel_paths = {"b.glsl"}},
                      RF_ERROR_UNSUPPORTED_FORMAT, "#iChannel0 \"file://b.glsl\"");
    assert_true(load_shader(scene, (struct image_shader_request){.path = "a.glsl", .has_scene = true})->reads_scene);
    rf_scene_destroy(scene);
}

TEST(uniforms_take_values_from_settings) {
    struct scene *scene = rf_scene_create();
    struct settings settings = {};
    const struct image_shader_request request = {.path = "a.glsl", .settings = &settings};
    write_text("a.glsl",
               "#iUniform float gain = 0.5 in { 0.0, 2.0 }\nuniform vec3 tint;\n" MAIN_IMAGE("vec4(tint, gain)"));
    expect_load_error(request, RF_ERROR_MISSING_VALUE, "'tint'");
    rf_settings_set_value(&settings, "tint", "1,2", false);
    expect_load_error(request, RF_ERROR_INVALID_ARGUMENT, "tint=1,2");
    rf_settings_set_value(&settings, "tint", "0.25", false);
    const struct image_uniform *uniforms = load_shader(scene, request)->passes[0].uniforms;
    assert_float_equal(uniforms[0].uniform.floats[0], 0.5, 0);
    assert_float_equal(uniforms[1].uniform.floats[2], 0.25, 0);
    assert_int_equal(scene->parameters.count, 2);
    rf_settings_set_value(&settings, "gain", "3", false);
    expect_load_error(request, RF_ERROR_OUT_OF_RANGE, "gain=3");
    rf_settings_finish(&settings);
    rf_scene_destroy(scene);
}

TEST(export_renders_its_buffers_in_file_order) {
    struct scene *scene = rf_scene_create();
    copy_input("shaders/export.json", "export.json");
    expect_load_error((struct image_shader_request){.path = "export.json"}, RF_ERROR_FILE_NOT_FOUND, "stock.png");
    write_image("stock.png", create_test_image(2, 2, 3));
    const struct image_shader *shader = load_shader(scene, (struct image_shader_request){.path = "export.json"});
    assert_int_equal(shader->buffer_count, 2);
    assert_string_equal(shader->passes[shader->buffer_order[0]].display_name, "export.json (Buffer A)");
    assert_int_equal(shader->passes[0].channels[1].texture->width, 2);
    rf_scene_destroy(scene);
}

// Writes a one-channel volume of width x 1 x 1 texels, of which the file holds `texel_count`, each with the value 7.
static void write_volume(uint32_t width, size_t texel_count) {
    const uint32_t header[] = {0, width, 1, 1, 1};
    struct byte_buffer file = {};
    struct rf_error error;
    rf_byte_buffer_append(&file, header, sizeof header);
    for (size_t i = 0; i < texel_count; i++)
        rf_byte_buffer_append(&file, "\7", 1);
    assert_success(rf_file_write("volume.bin", file.items, file.count, &error), &error);
    LIST_FREE(file);
}

TEST(volume_dimensions_are_validated) {
    struct scene *scene = rf_scene_create();
    const struct image_shader_request request = {.path = "a.glsl", .channel_paths = {"volume.bin"}};
    write_text("a.glsl", "uniform highp sampler3D iChannel0;\n" MAIN_IMAGE("texture(iChannel0, p.xyy)"));
    write_volume(256, 256);
    const struct texture *texture = load_shader(scene, request)->passes[0].channels[0].texture;
    assert_int_equal(texture->width, 256);
    assert_memory_equal(texture->pixels, ((uint8_t[]){7, 0, 0, 255}), 4);
    write_volume(256, 255);
    expect_load_error(request, RF_ERROR_UNSUPPORTED_FORMAT, "volume.bin");
    write_volume(1000, 257);
    expect_load_error(request, RF_ERROR_UNSUPPORTED_FORMAT, "256");
    rf_scene_destroy(scene);
}

TEST(invalid_image_shaders_have_specific_codes) {
    static const struct {
        const char *path, *source;
        enum rf_error_code code;
        const char *mention;
    } cases[] = {
        {"a.glsl", "void other() {}", RF_ERROR_SHADER, "mainImage"},
        {"a.glsl", "#iChannel0 self\n" READ_CHANNEL_0, RF_ERROR_SHADER, "a.glsl:1:"},
        {"a.glsl", "#iChannel0::Wrap \"Clamp\"\n" READ_CHANNEL_0, RF_ERROR_UNKNOWN_NAME, "'Wrap'"},
        {"a.glsl", "#iKeyboard\n" READ_CHANNEL_0, RF_ERROR_UNSUPPORTED_FEATURE, "#iKeyboard"},
        {"a.glsl", "#iChannel0 \"file://a.mp3\"\n" READ_CHANNEL_0, RF_ERROR_UNSUPPORTED_FEATURE, "iChannel0"},
        {"a.glsl", "#iChannel0 \"file://a.png\"\n" READ_CHANNEL_0, RF_ERROR_FILE_NOT_FOUND, "a.png"},
        {"a.json", "{", RF_ERROR_SYNTAX, "a.json:"},
        {"a.json", "{}", RF_ERROR_UNSUPPORTED_FORMAT, "renderpass"},
        {"a.json", "[{}, {}]", RF_ERROR_UNSUPPORTED_FEATURE, "2 shaders"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_text(cases[i].path, "%s\n", cases[i].source);
        expect_load_error((struct image_shader_request){.path = cases[i].path}, cases[i].code, cases[i].mention);
    }
}

TEST(pass_count_is_limited) {
    run_command("for i in $(seq 17); do echo \"#iChannel0 'file://$((i + 1)).glsl'\" > $i.glsl && echo '" READ_CHANNEL_0
                "' >> $i.glsl; done");
    expect_load_error((struct image_shader_request){.path = "1.glsl"}, RF_ERROR_LIMIT_EXCEEDED, "16 passes");
}

TEST_MAIN(TEST_ENTRY(dialect_is_detected_from_the_source), TEST_ENTRY(directives_bind_buffers_and_samplers),
          TEST_ENTRY(image_that_reads_itself_becomes_a_buffer),
          TEST_ENTRY(unbound_channel_reads_the_scene_if_there_is_one), TEST_ENTRY(uniforms_take_values_from_settings),
          TEST_ENTRY(export_renders_its_buffers_in_file_order), TEST_ENTRY(volume_dimensions_are_validated),
          TEST_ENTRY(invalid_image_shaders_have_specific_codes), TEST_ENTRY(pass_count_is_limited))
