#include "glsl/shadertoy.h"

#include <string.h>

#include "base/json.h"
#include "glsl/image_pass.h"
#include "scene/input.h"

struct shadertoy_export {
    const struct image_shader_loader *loader;
    const json_t *passes;
    const json_t *loaded_passes[MAX_IMAGE_PASSES]; // by pass index
};

// The export and the API name some members differently.
static const char *get_string_with_fallback(const json_t *object, const char *key, const char *fallback_key) {
    return *rf_json_get_string_member(object, key) ? rf_json_get_string_member(object, key)
                                                   : rf_json_get_string_member(object, fallback_key);
}

static bool is_option_enabled(const json_t *sampler, const char *key) {
    return json_is_true(json_object_get(sampler, key)) || strcmp(rf_json_get_string_member(sampler, key), "true") == 0;
}

static const json_t *find_pass_by_type(const json_t *passes, const char *type) {
    for (size_t i = 0; i < json_array_size(passes); i++)
        if (strcmp(rf_json_get_string_member(json_array_get(passes, i), "type"), type) == 0)
            return json_array_get(passes, i);
    return nullptr;
}

// Returns the pass whose output `input` reads, or nullptr.
static const json_t *find_producer_pass(const struct shadertoy_export *export, const json_t *input) {
    for (size_t i = 0; i < json_array_size(export->passes); i++) {
        const json_t *pass = json_array_get(export->passes, i),
                     *output = json_array_get(json_object_get(pass, "outputs"), 0);
        if (strcmp(rf_json_get_string_member(pass, "type"), "image") != 0 &&
            json_equal(json_object_get(output, "id"), json_object_get(input, "id")))
            return pass;
    }
    return nullptr;
}

// The site uploads four of its stock textures as R8: Bayer, Gray Noise Small and Medium, and Pebbles. Each has an ID, a
// file name, and an older file name.
static bool is_single_channel_texture(const json_t *input) {
    static const char *const textures[][3] = {{"Xdf3zn", "/media/a/85a6d68622b36995", "/presets/tex15.png"},
                                              {"4sf3Rn", "/media/a/0a40562379b63dfb", "/presets/tex10.png"},
                                              {"4dXGzn", "/media/a/0c7bf5fe9462d5bf", "/presets/tex12.png"},
                                              {"4sf3Rr", "/media/a/ad56fba948dfba9a", "/presets/tex19.png"}};
    const char *path = get_string_with_fallback(input, "filepath", "src");
    for (size_t i = 0; i < ARRAY_SIZE(textures); i++)
        if (strcmp(rf_json_get_string_member(input, "id"), textures[i][0]) == 0 || strstr(path, textures[i][1]) ||
            strstr(path, textures[i][2]))
            return true;
    return false;
}

static struct channel_binding parse_channel_binding(const json_t *input) {
    static const char *const types[] = {"texture",  "cubemap", "volume", "buffer",
                                        "keyboard", "video",   "webcam", nullptr};
    enum : int { INPUT_TEXTURE, INPUT_CUBEMAP, INPUT_VOLUME, INPUT_BUFFER, INPUT_KEYBOARD };
    const json_t *sampler = json_object_get(input, "sampler");
    int type = rf_string_find_choice(get_string_with_fallback(input, "type", "ctype"), types);
    enum wrap_mode wrap = strcmp(rf_json_get_string_member(sampler, "wrap"), "repeat") == 0 ? WRAP_REPEAT : WRAP_CLAMP;
    bool is_nearest = strcmp(rf_json_get_string_member(sampler, "filter"), "nearest") == 0,
         has_mipmaps = strcmp(rf_json_get_string_member(sampler, "filter"), "mipmap") == 0;
    return (struct channel_binding){.kind = type == INPUT_BUFFER     ? BINDING_BUFFER
                                            : type == INPUT_KEYBOARD ? BINDING_KEYBOARD
                                                                     : BINDING_FILE,
                                    .file_name = get_string_with_fallback(input, "filepath", "src"),
                                    .media_type = type > INPUT_KEYBOARD ? "video"
                                                  : type < 0            ? "sound"
                                                                        : nullptr,
                                    .type = type == INPUT_CUBEMAP  ? UNIFORM_CUBE
                                            : type == INPUT_VOLUME ? UNIFORM_VOLUME
                                                                   : UNIFORM_TEXTURE,
                                    .sampler = {.wrap = {wrap, wrap},
                                                .mipmap_mode = has_mipmaps ? MIPMAP_LINEAR : MIPMAP_NONE,
                                                .mag_nearest = is_nearest,
                                                .min_nearest = is_nearest},
                                    .is_top_down = !is_option_enabled(sampler, "vflip"),
                                    .is_srgb = is_option_enabled(sampler, "srgb"),
                                    .is_red_only = type == INPUT_TEXTURE && is_single_channel_texture(input)};
}

static bool load_pass(struct shadertoy_export *export, const json_t *json);

static bool bind_input(struct shadertoy_export *export, struct image_pass_builder *builder, const json_t *input) {
    const struct image_shader_loader *loader = export->loader;
    json_int_t channel_index = json_integer_value(json_object_get(input, "channel"));
    if (channel_index < 0 || channel_index >= CHANNEL_FLAG_COUNT)
        return FAIL(loader->error, RF_ERROR_OUT_OF_RANGE, "%s: an input of %s has the channel %lld; expected 0 to %d",
                    loader->request.path, builder->title, channel_index, CHANNEL_FLAG_COUNT - 1);
    struct channel_binding *binding = &builder->channel_bindings[channel_index];
    const json_t *producer = find_producer_pass(export, input);
    *binding = parse_channel_binding(input);
    if (binding->type == UNIFORM_CUBE) // the site never sets a cube map's size
        builder->pass->channels[channel_index].reported_size = REPORTED_SIZE_ZERO;
    if (!rf_image_pass_reads_channel(builder->pass, (int)channel_index))
        return true;
    if (producer && strcmp(rf_json_get_string_member(producer, "type"), "cubemap") == 0)
        return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s: %s reads the pass Cube A, but cube map passes are not supported; bind a cube map file instead",
                    loader->request.path, builder->title);
    if (binding->kind != BINDING_BUFFER)
        return true;
    if (!producer) {
        binding->kind = BINDING_BLACK;
        builder->pass->channels[channel_index].reported_size = REPORTED_SIZE_FRAME;
        return true;
    }
    size_t pass_index = 0;
    while (pass_index < loader->shader->pass_count && export->loaded_passes[pass_index] != producer)
        pass_index++;
    builder->pass->channels[channel_index] =
        (struct channel){.kind = CHANNEL_BUFFER, .pass_index = pass_index, .sampler = binding->sampler};
    if (pass_index < loader->shader->pass_count)
        return true;
    return load_pass(export, producer);
}

static struct shader_source make_pass_source(const struct shadertoy_export *export, const json_t *pass,
                                             const char *title) {
    char *name = rf_string_format("%s (%s)", export->loader->request.path, title);
    struct shader_source source = {.name = rf_scene_copy_string(export->loader->scene, name),
                                   .text = rf_json_get_string_member(pass, "code")};
    free(name);
    return source;
}

// Recursively loads the buffers that the pass reads. Unread buffers are never loaded.
static bool load_pass(struct shadertoy_export *export, const json_t *json) {
    const struct image_shader_loader *loader = export->loader;
    const json_t *common = find_pass_by_type(export->passes, "common"), *inputs = json_object_get(json, "inputs");
    const char *title = !loader->shader->pass_count                ? "Image"
                        : *rf_json_get_string_member(json, "name") ? rf_json_get_string_member(json, "name")
                                                                   : "a buffer";
    struct shader_source sources[2];
    size_t source_count = 0;
    if (common)
        sources[source_count++] = make_pass_source(export, common, "Common");
    sources[source_count++] = make_pass_source(export, json, title);
    [[gnu::cleanup(rf_image_pass_builder_finish)]] struct image_pass_builder builder = {};
    if (!rf_image_pass_builder_init(loader, &builder, sources, source_count))
        return false;
    builder.title = title;
    export->loaded_passes[builder.pass - loader->shader->passes] = json;
    // As on Shadertoy, a channel without an input is black, unless the Image pass can read the scene through it.
    bool reads_scene = loader->request.has_scene && loader->shader->pass_count == 1;
    for (int i = 0; i < CHANNEL_FLAG_COUNT; i++)
        builder.channel_bindings[i].kind = reads_scene ? BINDING_NONE : BINDING_BLACK;
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (!bind_input(export, &builder, json_array_get(inputs, i)))
            return false;
    return rf_image_pass_builder_bind_inputs(loader, &builder, loader->request.path);
}

// The root is a shader or an array of shaders, optionally wrapped in {"shaders": ...}. The API wraps a shader in
// {"Shader": ...}.
static bool find_passes(struct shadertoy_export *export, const json_t *json) {
    const struct image_shader_loader *loader = export->loader;
    json = json_object_get(json, "shaders") ? json_object_get(json, "shaders") : json;
    if (json_array_size(json) > 1)
        return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE, "%s contains %zu shaders; export a single one",
                    loader->request.path, json_array_size(json));
    json = json_is_array(json) ? json_array_get(json, 0) : json;
    export->passes =
        json_object_get(json_object_get(json, "Shader") ? json_object_get(json, "Shader") : json, "renderpass");
    if (find_pass_by_type(export->passes, "image"))
        return true;
    return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                "%s is not a Shadertoy export: it has no \"renderpass\" of the type \"image\"", loader->request.path);
}

// Returns a new reference, or nullptr on error.
static json_t *read_export(const struct image_shader_loader *loader) {
    struct byte_buffer file = {};
    json_t *json = nullptr;
    if (rf_input_read_file(loader->scene, loader->request.path, &file, loader->error)) {
        json_error_t parse_error;
        json = json_loads(rf_string_skip_bom(rf_string_from_buffer(&file)), JSON_ALLOW_NUL, &parse_error);
        if (!json)
            rf_error_set(loader->error, RF_ERROR_SYNTAX, "%s:%d: not valid JSON: %s", loader->request.path,
                         parse_error.line, parse_error.text);
    }
    LIST_FREE(file);
    return json;
}

bool rf_shadertoy_load_shader(const struct image_shader_loader *loader) {
    struct shadertoy_export export = {.loader = loader};
    struct image_shader *shader = loader->shader;
    json_auto_t *json = read_export(loader);
    if (!json || !find_passes(&export, json))
        return false;
    if (!load_pass(&export, find_pass_by_type(export.passes, "image")))
        return false;
    // Shadertoy renders the buffers in the order of the file.
    for (size_t i = 0; i < json_array_size(export.passes); i++)
        for (size_t pass_index = 1; pass_index < shader->pass_count; pass_index++)
            if (export.loaded_passes[pass_index] == json_array_get(export.passes, i))
                shader->buffer_order[shader->buffer_count++] = pass_index;
    return true;
}
