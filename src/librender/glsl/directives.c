#include "glsl/directives.h"

#include <string.h>

#include "base/file.h"
#include "glsl/glsl_viewer.h"
#include "glsl/uniforms.h"

enum channel_setting : int { SETTING_MIN_FILTER, SETTING_MAG_FILTER, SETTING_WRAP_MODE, SETTING_TYPE };

// Directives are parsed twice, because the source of a channel determines the defaults of its settings.
enum parse_phase : int { PHASE_DECLARATIONS, PHASE_SETTINGS };

struct pass_resolver {
    const struct image_shader_loader *loader;
    const char *pass_paths[MAX_IMAGE_PASSES]; // by pass index
};

static bool is_shader_path(const char *name) {
    return rf_string_find_choice(rf_path_get_extension(name),
                                 (const char *const[]){"glsl", "frag", "fs", "fsh", "vert", "txt", "", nullptr}) >= 0;
}

static void parse_channel_source(const struct image_shader_loader *loader, struct channel_binding *binding,
                                 const char *value) {
    static const char scheme[] = "file://";
    char *name = rf_string_duplicate(value + (strncmp(value, scheme, strlen(scheme)) == 0 ? strlen(scheme) : 0));
    rf_string_replace_char(name, '\\', '/');
    binding->file_name = rf_scene_copy_string(loader->scene, name);
    binding->kind = is_shader_path(name) && !strstr(name, "://") ? BINDING_BUFFER : BINDING_FILE;
    binding->media_type = rf_string_find_choice(rf_path_get_extension(name),
                                                (const char *const[]){"mp3", "ogg", "wav", "flac", nullptr}) >= 0
                              ? "sound"
                              : nullptr;
    free(name);
}

static bool parse_channel_setting(struct channel_binding *binding, const char *key, const char *value,
                                  struct rf_error *error) {
    static const char *const keys[] = {"MinFilter", "MagFilter", "WrapMode", "Type", nullptr};
    static const char *const choices[][7] = {{"LinearMipMapLinear", "NearestMipMapLinear", "LinearMipMapNearest",
                                              "NearestMipMapNearest", "Linear", "Nearest"}, // two per mipmap_mode
                                             {"Linear", "Nearest"},
                                             {"Repeat", "Clamp", "Mirror"},
                                             {"Texture2D", "CubeMap"}};
    int kind = rf_string_find_choice(key, keys), choice = kind < 0 ? -1 : rf_string_find_choice(value, choices[kind]);
    if (choice < 0) {
        struct suggestion suggestion = {.unknown_name = kind < 0 ? key : value};
        rf_suggestion_add_candidates(&suggestion, kind < 0 ? keys : choices[kind]);
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "a channel has no %s '%s'; %s", kind < 0 ? "setting" : key,
                    suggestion.unknown_name, rf_suggestion_format_message(&suggestion));
    }
    struct sampler *sampler = &binding->sampler;
    switch ((enum channel_setting)kind) {
    case SETTING_MIN_FILTER:
        sampler->mipmap_mode = (enum mipmap_mode)(choice / 2);
        sampler->min_nearest = choice % 2;
        break;
    case SETTING_MAG_FILTER:
        sampler->mag_nearest = choice;
        break;
    case SETTING_WRAP_MODE:
        sampler->wrap[0] = sampler->wrap[1] = (enum wrap_mode)choice;
        break;
    case SETTING_TYPE:
        binding->type = choice ? UNIFORM_CUBE : UNIFORM_TEXTURE;
        binding->is_top_down = binding->type == UNIFORM_CUBE;
        break;
    }
    return true;
}

// Parses iChannelN "SOURCE" or iChannelN::SETTING "VALUE".
static bool parse_channel_directive(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                    const char *text, enum parse_phase phase) {
    char digit[2] = "", key[32] = "", value[1024] = "";
    bool is_setting = sscanf(text, "iChannel%1[0-9]::%31[A-Za-z] %*[\"']%1023[^\"']", digit, key, value) == 3;
    if (!is_setting && sscanf(text, "iChannel%1[0-9] %*[\"']%1023[^\"']", digit, value) != 2)
        return FAIL(loader->error, RF_ERROR_SHADER,
                    "invalid directive #%s; write #iChannel0 \"file://NAME\", #iChannel0 \"self\" or "
                    "#iChannel0::WrapMode \"Clamp\"",
                    text);
    struct channel_binding *binding = &builder->channel_bindings[*digit - '0'];
    if (phase != (is_setting ? PHASE_SETTINGS : PHASE_DECLARATIONS))
        return true;
    if (is_setting)
        return parse_channel_setting(binding, key, value, loader->error);
    parse_channel_source(loader, binding, value);
    enum wrap_mode wrap = binding->kind == BINDING_BUFFER ? WRAP_CLAMP : WRAP_REPEAT;
    binding->sampler = (struct sampler){.wrap = {wrap, wrap}, .mipmap_mode = MIPMAP_NONE};
    binding->type = UNIFORM_TEXTURE;
    return true;
}

// Parses iUniform TYPE NAME = VALUE in { MIN, MAX } step STEP. The value, the range and the step are optional.
static bool parse_uniform_directive(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                    const char *text) {
    char type[32] = "", name[128] = "", value[256] = "";
    int end = 0;
    struct declared_uniform declared = {.defaults = {.min = -INFINITY, .max = INFINITY}};
    if (sscanf(text, "iUniform %31s %127[A-Za-z0-9_]%n", type, name, &end) != 2 ||
        !rf_uniform_init_from_type_name(strcmp(type, "color3") == 0 ? "vec3" : type, &declared.uniform) ||
        !declared.uniform.component_count)
        return FAIL(loader->error, RF_ERROR_SHADER,
                    "invalid directive #%s; write #iUniform float NAME = VALUE, or use another numeric type", text);
    char *rest = rf_string_format("%.*s", (int)strcspn(text + end, "/"), text + end); // without a trailing comment
    const char *range = strchr(rest, '{');
    if (sscanf(rest, " = %*[a-z]%*[0-9] (%255[^)]", value) == 1 || sscanf(rest, " = %255s", value) == 1)
        declared.defaults.value = rf_scene_copy_string(loader->scene, value);
    if (range && strchr(range, ',') && !strchr(range, '(')) {
        declared.defaults.min = strtod(range + 1, nullptr);
        declared.defaults.max = strtod(strchr(range, ',') + 1, nullptr);
    }
    free(rest);
    declared.uniform.name = rf_scene_copy_string(loader->scene, name);
    declared.uniform.used = rf_string_list_contains(&builder->pass->shader->used_names, name);
    LIST_PUSH(builder->declared_uniforms, declared);
    return true;
}

static bool has_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool parse_directive(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                            const char *text, enum parse_phase phase) {
    if (has_prefix(text, "iChannel"))
        return parse_channel_directive(loader, builder, text, phase);
    if (has_prefix(text, "iUniform"))
        return phase == PHASE_DECLARATIONS ? parse_uniform_directive(loader, builder, text) : true;
    if (has_prefix(text, "StrictCompatibility"))
        return true;
    return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE, "#%.*s is not supported; #iChannel and #iUniform are",
                (int)strcspn(text, " \t"), text);
}

static bool parse_directives(const struct image_shader_loader *loader, struct image_pass_builder *builder) {
    for (enum parse_phase phase = PHASE_DECLARATIONS; phase <= PHASE_SETTINGS; phase++)
        LIST_FOR_EACH (directive, builder->source.directives)
            if (directive->is_active && !parse_directive(loader, builder, directive->text, phase))
                return rf_preprocessed_source_fail_at_line(&builder->source, directive->line, loader->error);
    return true;
}

static bool load_pass_file(struct pass_resolver *resolver, const char *path);

static bool bind_buffer_channel(struct pass_resolver *resolver, struct image_pass_builder *builder, int channel_index,
                                const char *shader_path) {
    const struct image_shader_loader *loader = resolver->loader;
    const struct channel_binding *binding = &builder->channel_bindings[channel_index];
    char *path = strcmp(binding->file_name, "self") == 0 ? rf_string_duplicate(shader_path)
                                                         : rf_path_resolve_sibling(shader_path, binding->file_name);
    size_t pass_index = 0;
    while (pass_index < loader->shader->pass_count && !rf_path_is_same_file(resolver->pass_paths[pass_index], path))
        pass_index++;
    builder->pass->channels[channel_index] =
        (struct channel){.kind = CHANNEL_BUFFER, .pass_index = pass_index, .sampler = binding->sampler};
    bool ok = true;
    if (pass_index == loader->shader->pass_count)
        ok = load_pass_file(resolver, rf_scene_copy_string(loader->scene, path));
    free(path);
    return ok;
}

// Loads depth first, so that a buffer is rendered after the buffers that it reads, except in a cycle.
static bool load_pass_file(struct pass_resolver *resolver, const char *path) {
    const struct image_shader_loader *loader = resolver->loader;
    struct image_shader *shader = loader->shader;
    size_t pass_index = shader->pass_count;
    [[gnu::cleanup(rf_image_pass_builder_finish)]] struct image_pass_builder builder = {};
    if (!rf_image_pass_builder_init(loader, &builder, &(struct shader_source){.name = path}, 1))
        return false;
    if (!parse_directives(loader, &builder))
        return false;
    if (!pass_index && !rf_glsl_viewer_add_buffers(loader, &builder))
        return false;
    for (size_t i = pass_index; i < shader->pass_count; i++)
        resolver->pass_paths[i] = path;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        const struct channel_binding *binding = &builder.channel_bindings[i];
        if (binding->kind != BINDING_BUFFER || !binding->file_name || !rf_image_pass_reads_channel(builder.pass, i))
            continue;
        if (!bind_buffer_channel(resolver, &builder, i, path))
            return false;
    }
    if (!rf_image_pass_builder_bind_inputs(loader, &builder, path))
        return false;
    if (pass_index)
        shader->buffer_order[shader->buffer_count++] = pass_index;
    return true;
}

bool rf_directives_load_shader(const struct image_shader_loader *loader) {
    for (int i = 0; i < CHANNEL_FLAG_COUNT; i++) {
        const char *path = loader->request.channel_paths[i];
        if (path && *rf_path_get_extension(path) && is_shader_path(path))
            return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                        "--channel%d %s: expected an image; for a buffer, add #iChannel%d \"file://%s\" to the shader "
                        "that reads it",
                        i, path, i, rf_path_get_basename(path));
    }
    return load_pass_file(&(struct pass_resolver){.loader = loader}, loader->request.path);
}
