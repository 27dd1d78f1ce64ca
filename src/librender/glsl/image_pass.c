#include "glsl/image_pass.h"

#include <stdio.h>
#include <string.h>

#include "glsl/channel_struct.h"
#include "glsl/image_channel.h"
#include "glsl/shader.h"
#include "glsl/uniforms.h"

// Rows with a type are Shadertoy's, which are declared implicitly. The others are glslViewer's and GLSL Sandbox's,
// which shaders declare themselves. "#" matches a channel index.
static const struct builtin_uniform {
    const char *name;
    enum uniform_semantic semantic;
    const char *type_name;
    int array_length;
} builtin_uniforms[] = {
    {"iTime", SEMANTIC_TIME, "float"},
    {"iGlobalTime", SEMANTIC_TIME, "float"},
    {"iChannelTime", SEMANTIC_CHANNEL_TIME, "float", CHANNEL_COUNT},
    {"iFrame", SEMANTIC_FRAME, "int"},
    {"iTimeDelta", SEMANTIC_TIME_DELTA, "float"},
    {"iFrameRate", SEMANTIC_FRAME_RATE, "float"},
    {"iSampleRate", SEMANTIC_SAMPLE_RATE, "float"},
    {"iDate", SEMANTIC_DATE, "vec4"},
    {"iResolution", SEMANTIC_RESOLUTION, "vec3"},
    {"iMouse", SEMANTIC_MOUSE, "vec4"},
    {"iChannel#", SEMANTIC_CHANNEL, "sampler2D"},
    {"iChannelResolution", SEMANTIC_CHANNEL_SIZE, "vec3", CHANNEL_COUNT},
    {"rf_channel_loaded", SEMANTIC_CHANNEL_LOADED, "int", CHANNEL_COUNT}, // see channel_struct.h
    {"u_time", SEMANTIC_TIME},
    {"u_frame", SEMANTIC_FRAME},
    {"u_delta", SEMANTIC_TIME_DELTA},
    {"u_date", SEMANTIC_DATE},
    {"u_resolution", SEMANTIC_RESOLUTION},
    {"u_mouse", SEMANTIC_MOUSE},
    {"u_tex#", SEMANTIC_CHANNEL},
    {"u_tex#Resolution", SEMANTIC_CHANNEL_SIZE},
    {"time", SEMANTIC_TIME},
    {"resolution", SEMANTIC_RESOLUTION},
    {"mouse", SEMANTIC_MOUSE_NORMALIZED},
    {"surfaceSize", SEMANTIC_SURFACE_SIZE},
    {"backbuffer", SEMANTIC_CHANNEL},
};

// The channel of GLSL Sandbox's `backbuffer`, which is the previous frame.
static constexpr int BACKBUFFER_CHANNEL = CHANNEL_COUNT - 1;

static bool match_builtin_name(const struct builtin_uniform *builtin, const char *name, int *channel_index) {
    size_t prefix_length = strcspn(builtin->name, "#");
    if (strncmp(name, builtin->name, prefix_length) != 0)
        return false;
    const char *pattern = builtin->name + prefix_length, *suffix = name + prefix_length;
    if (!*pattern) {
        *channel_index = builtin->semantic == SEMANTIC_CHANNEL ? BACKBUFFER_CHANNEL : 0;
        return !*suffix;
    }
    *channel_index = *suffix - '0';
    return *channel_index >= 0 && *channel_index < CHANNEL_COUNT && strcmp(suffix + 1, pattern + 1) == 0;
}

static const struct builtin_uniform *find_builtin_uniform(const char *name, int *channel_index) {
    for (size_t i = 0; i < ARRAY_SIZE(builtin_uniforms); i++)
        if (match_builtin_name(&builtin_uniforms[i], name, channel_index))
            return &builtin_uniforms[i];
    return nullptr;
}

static struct uniform *find_declared_uniform(const struct shader *shader, const char *name) {
    LIST_FOR_EACH (uniform, shader->uniforms)
        if (strcmp(uniform->name, name) == 0)
            return uniform;
    return nullptr;
}

// Returns the built-in uniform that `name` refers to in this shader, or nullptr if the shader defines the name itself
// or declares it with an incompatible type.
static const struct builtin_uniform *resolve_builtin_uniform(const struct shader *shader, const char *name,
                                                             int *channel_index) {
    const struct builtin_uniform *builtin = find_builtin_uniform(name, channel_index);
    const struct uniform *declared = builtin ? find_declared_uniform(shader, name) : nullptr;
    if (declared)
        return (builtin->semantic == SEMANTIC_CHANNEL) == !declared->component_count && !declared->column_count
                   ? builtin
                   : nullptr;
    return builtin && builtin->type_name && !rf_string_list_contains(&shader->defined_names, name) ? builtin : nullptr;
}

bool rf_image_pass_reads_channel(const struct image_pass *pass, int channel_index) {
    LIST_FOR_EACH (name, pass->shader->used_names) {
        int used_index = 0;
        const struct builtin_uniform *builtin = resolve_builtin_uniform(pass->shader, *name, &used_index);
        if (builtin && builtin->semantic == SEMANTIC_CHANNEL && used_index == channel_index)
            return true;
    }
    return false;
}

static bool declares_output_variable(const struct symbol_table *symbols) {
    LIST_FOR_EACH (variable, symbols->variables)
        if (variable->scope == SCOPE_GLOBAL && variable->storage == STORAGE_OUT)
            return true;
    return false;
}

static bool has_token(const struct preprocessed_source *source, const char *text) {
    LIST_FOR_EACH (token, source->tokens)
        if (strcmp(token->text, text) == 0)
            return true;
    return false;
}

static bool create_pass_shader(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                               const struct symbol_table *symbols) {
    // GLSL ES 1.00 needs only the first two pairs. The others map its keywords and built-ins to those of ES 3.00.
    const char *renames[] = {"main",          "rf_main", "gl_FragCoord", "rf_frag_coord", "gl_FragColor",
                             "rf_frag_color", "varying", "in",           "texture2D",     "texture",
                             "textureCube",   "texture", nullptr};
    struct image_pass *pass = builder->pass;
    pass->has_main = json_object_get(symbols->globals, "main");
    pass->may_be_desktop_glsl =
        builder->source.declares_desktop_version || (pass->has_main && !builder->source.declared_version);
    pass->has_output = declares_output_variable(symbols);
    if (builder->source.version == 100 || json_object_get(symbols->globals, "texture2D"))
        renames[builder->source.version == 100 ? 4 : 8] = nullptr;
    if (!pass->has_main && !json_object_get(symbols->globals, "mainImage"))
        return FAIL(loader->error, RF_ERROR_SHADER,
                    "%s must define void mainImage(out vec4 color, in vec2 coord), or void main()", pass->display_name);
    pass->shader = rf_shader_create(loader->scene, &builder->source, symbols, pass->has_main ? "main" : "mainImage",
                                    pass->has_main ? renames : renames + (renames[8] ? 8 : 12), loader->error);
    pass->calls_assert =
        !pass->has_main && !json_object_get(symbols->globals, "st_assert") && has_token(&builder->source, "st_assert");
    return pass->shader;
}

static bool uses_shadertoy_inputs(const struct preprocessed_source *source, const struct symbol_table *symbols) {
    LIST_FOR_EACH (token, source->tokens) {
        const struct builtin_uniform *builtin = find_builtin_uniform(token->text, &(int){});
        if (builtin && builtin->type_name && !json_object_get(symbols->globals, token->text))
            return true;
    }
    return false;
}

// A shader with main() is GLSL ES 1.00, as in WebGL 1, unless it declares a later version or an output variable, or
// uses the directives or implicit uniforms of the VS Code extension.
static bool is_glsl_es_100(const struct preprocessed_source *source, const struct symbol_table *symbols) {
    return json_object_get(symbols->globals, "main") && !source->directives.count && source->declared_version < 130 &&
           !declares_output_variable(symbols) && !uses_shadertoy_inputs(source, symbols);
}

// Preprocesses again if the tokens show that the dialect is GLSL ES 1.00.
static bool load_sources(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                         const struct shader_source *sources, size_t source_count, int version, const char *macro) {
    builder->source = (struct preprocessed_source){
        .version = version, .first_file_index = 1, .is_image_shader = true, .defined_macro = macro};
    if (!rf_preprocess_sources(loader->scene, &builder->source, sources, source_count, loader->error))
        return false;
    rf_channel_struct_expand_members(&builder->source);
    struct symbol_table symbols;
    rf_symbol_table_init(&symbols, &builder->source);
    if (version != 100 && is_glsl_es_100(&builder->source, &symbols)) {
        rf_symbol_table_finish(&symbols);
        rf_preprocessed_source_finish(&builder->source);
        return load_sources(loader, builder, sources, source_count, 100, macro);
    }
    bool ok = create_pass_shader(loader, builder, &symbols);
    rf_symbol_table_finish(&symbols);
    return ok;
}

static bool init_builder(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                         const struct shader_source *sources, size_t source_count, const char *macro) {
    struct image_shader *shader = loader->shader;
    *builder = (struct image_pass_builder){};
    if (shader->pass_count == MAX_IMAGE_PASSES)
        return FAIL(loader->error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: the shader has more than %d passes; merge some of its buffers", loader->request.path,
                    MAX_IMAGE_PASSES);
    builder->pass = &shader->passes[shader->pass_count++];
    builder->pass->display_name = sources[source_count - 1].name;
    if (!load_sources(loader, builder, sources, source_count, 300, macro))
        return false;
    if (rf_string_list_contains(&builder->pass->shader->used_names, "backbuffer") &&
        find_declared_uniform(builder->pass->shader, "backbuffer")) {
        builder->channel_bindings[BACKBUFFER_CHANNEL].kind = BINDING_BUFFER;
        builder->pass->channels[BACKBUFFER_CHANNEL] = (struct channel){.kind = CHANNEL_BUFFER,
                                                                       .pass_index = shader->pass_count - 1,
                                                                       .sampler = {.wrap = {WRAP_CLAMP, WRAP_CLAMP},
                                                                                   .mipmap_mode = MIPMAP_NONE,
                                                                                   .mag_nearest = true,
                                                                                   .min_nearest = true}};
        builder->pass->is_rgba8 = true;
    }
    return true;
}

bool rf_image_pass_builder_init(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                const struct shader_source *sources, size_t source_count) {
    return init_builder(loader, builder, sources, source_count, nullptr);
}

bool rf_image_pass_builder_init_with_macro(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                           const char *path, const char *macro) {
    return init_builder(loader, builder, &(struct shader_source){.name = path}, 1, macro);
}

static bool has_override(const struct image_shader_loader *loader, int channel_index) {
    return channel_index < CHANNEL_FLAG_COUNT && loader->request.channel_paths[channel_index];
}

static bool report_unbound_channel(const struct image_shader_loader *loader, const struct image_uniform *sampler,
                                   const char *shader_path, bool is_image_pass) {
    int index = sampler->channel_index;
    char flag_remedy[64] = "";
    if (index < CHANNEL_FLAG_COUNT)
        snprintf(flag_remedy, sizeof flag_remedy, "; or pass --channel%d IMAGE", index);
    return FAIL(
        loader->error, RF_ERROR_MISSING_VALUE,
        "%s reads %s, which is not bound; add #iChannel%d \"file://NAME\" for an image or a buffer's shader, or "
        "#iChannel%d \"self\" for feedback%s%s",
        shader_path, sampler->uniform.name, index, index, flag_remedy,
        is_image_pass ? "; or add --scene or --model to read the rendered frame" : "");
}

static bool bind_channel(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                         const char *shader_path, struct image_uniform *sampler) {
    struct channel_binding binding = builder->channel_bindings[sampler->channel_index];
    struct channel *channel = &builder->pass->channels[sampler->channel_index];
    bool is_image_pass = builder->pass == loader->shader->passes;
    if (binding.kind == BINDING_NONE || binding.kind == BINDING_BLACK || binding.kind == BINDING_KEYBOARD) {
        binding.type = sampler->implicit ? rf_image_channel_get_default_type(loader, sampler->channel_index)
                                         : sampler->uniform.type;
        binding.is_top_down = binding.type == UNIFORM_CUBE;
    }
    if (sampler->implicit)
        sampler->uniform.type = binding.kind == BINDING_BUFFER ? UNIFORM_TEXTURE : binding.type;
    if (channel->kind != CHANNEL_NONE)
        return true;
    if (binding.kind == BINDING_NONE && !has_override(loader, sampler->channel_index)) {
        if (is_image_pass && loader->request.has_scene) {
            channel->kind = CHANNEL_SCENE;
            loader->shader->reads_scene = true;
            return true;
        }
        if (loader->request.describe_only)
            return true;
        return report_unbound_channel(loader, sampler, shader_path, is_image_pass);
    }
    char *display_name = builder->title ? rf_string_format("%s of %s", sampler->uniform.name, builder->title)
                                        : rf_string_duplicate(sampler->uniform.name);
    bool ok = rf_image_channel_load(loader, binding, sampler->channel_index, shader_path, display_name, channel);
    free(display_name);
    return ok;
}

static struct image_uniform *add_uniform(const struct image_shader_loader *loader, struct image_pass *pass,
                                         struct image_uniform uniform) {
    rf_uniform_allocate_values(loader->scene, &uniform.uniform);
    pass->uniforms[pass->uniform_count] = uniform;
    return &pass->uniforms[pass->uniform_count++];
}

// Called for every token: the driver also compiles unreachable functions, so the uniforms in those must be declared
// too.
static bool add_builtin_uniform(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                const char *shader_path, const char *name) {
    const struct shader *shader = builder->pass->shader;
    struct image_uniform input = {};
    const struct builtin_uniform *builtin = resolve_builtin_uniform(shader, name, &input.channel_index);
    if (!builtin)
        return true;
    for (size_t i = 0; i < builder->pass->uniform_count; i++)
        if (strcmp(builder->pass->uniforms[i].uniform.name, name) == 0)
            return true;
    input.semantic = builtin->semantic;
    input.implicit = !find_declared_uniform(shader, name);
    if (input.implicit) {
        rf_uniform_init_from_type_name(builtin->type_name, &input.uniform);
        input.uniform.name = rf_scene_copy_string(loader->scene, name);
        input.uniform.element_count = MAX(builtin->array_length, 1);
        const struct channel_binding *binding = &builder->channel_bindings[input.channel_index];
        if (input.semantic == SEMANTIC_CHANNEL && binding->kind == BINDING_FILE)
            input.uniform.type = binding->type;
    } else {
        input.uniform = *find_declared_uniform(shader, name);
    }
    struct image_uniform *added = add_uniform(loader, builder->pass, input);
    if (input.semantic != SEMANTIC_CHANNEL || !rf_string_list_contains(&shader->used_names, name))
        return true;
    return bind_channel(loader, builder, shader_path, added);
}

// Returns true if the pass may read the size of a channel, as iChannelResolution[N] or u_texNResolution.
static bool reads_channel_size(const struct image_pass_builder *builder, int channel_index) {
    const struct string_list *used_names = &builder->pass->shader->used_names;
    char index_text[8], name[32];
    snprintf(index_text, sizeof index_text, "%d", channel_index);
    snprintf(name, sizeof name, "u_tex%dResolution", channel_index);
    if (rf_string_list_contains(used_names, name))
        return true;
    const struct token *tokens = builder->source.tokens.items;
    for (size_t i = 0; i + 2 < builder->source.tokens.count; i++)
        if (strcmp(tokens[i].text, "iChannelResolution") == 0 && strcmp(tokens[i + 2].text, index_text) == 0 &&
            !find_declared_uniform(builder->pass->shader, tokens[i].text))
            return rf_string_list_contains(used_names, tokens[i].text);
    return false;
}

// A channel has a size, a time and a status even if the pass never samples it.
static bool describe_channel(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                             const char *shader_path, int channel_index) {
    const struct channel_binding *binding = &builder->channel_bindings[channel_index];
    struct channel *channel = &builder->pass->channels[channel_index];
    bool has_input = binding->kind > BINDING_BLACK || has_override(loader, channel_index);
    if (channel->kind == CHANNEL_NONE && binding->kind == BINDING_BUFFER) {
        channel->reported_size = REPORTED_SIZE_FRAME;
    } else if (channel->kind == CHANNEL_NONE && has_input && !binding->media_type &&
               reads_channel_size(builder, channel_index)) {
        struct image_uniform sampler = {
            .uniform.name = "iChannelResolution", .channel_index = channel_index, .implicit = true};
        if (!bind_channel(loader, builder, shader_path, &sampler))
            return false;
    }
    channel->has_input = has_input || channel->kind == CHANNEL_SCENE;
    channel->is_playing = binding->media_type;
    return true;
}

static const struct buffer_sampler *find_buffer_sampler(const struct image_pass_builder *builder,
                                                        const struct uniform *uniform) {
    LIST_FOR_EACH (sampler, builder->buffer_samplers)
        if (uniform->type == UNIFORM_TEXTURE && strcmp(sampler->name, uniform->name) == 0)
            return sampler;
    return nullptr;
}

// A zeroed sampler filters linearly and repeats, as glslViewer's buffers do.
static bool bind_buffer_sampler(const struct image_shader_loader *loader, struct image_pass *pass,
                                const struct uniform *uniform, size_t pass_index) {
    int channel_index = CHANNEL_COUNT - 1;
    if (!uniform->used)
        return true;
    while (channel_index >= 0 && pass->channels[channel_index].kind != CHANNEL_NONE)
        channel_index--;
    if (channel_index < 0)
        return FAIL(loader->error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: with %s, a pass reads more than %d channels and buffers; split the pass", pass->display_name,
                    uniform->name, CHANNEL_COUNT);
    pass->channels[channel_index] =
        (struct channel){.kind = CHANNEL_BUFFER, .pass_index = pass_index, .sampler.mipmap_mode = MIPMAP_NONE};
    add_uniform(
        loader, pass,
        (struct image_uniform){.uniform = *uniform, .semantic = SEMANTIC_CHANNEL, .channel_index = channel_index});
    return true;
}

static bool add_custom_uniform(const struct image_shader_loader *loader, const struct image_pass_builder *builder,
                               const char *shader_path, const struct uniform *uniform) {
    const struct buffer_sampler *sampler = find_buffer_sampler(builder, uniform);
    if (sampler)
        return bind_buffer_sampler(loader, builder->pass, uniform, sampler->pass_index);
    struct image_uniform *added = add_uniform(loader, builder->pass, (struct image_uniform){.uniform = *uniform});
    const struct uniform_defaults no_defaults = {.min = -INFINITY, .max = INFINITY};
    return rf_image_parameter_bind_uniform(loader, shader_path, &added->uniform, no_defaults);
}

bool rf_image_pass_builder_bind_inputs(const struct image_shader_loader *loader, struct image_pass_builder *builder,
                                       const char *shader_path) {
    struct image_pass *pass = builder->pass;
    const struct shader *shader = pass->shader;
    size_t max_uniform_count =
        shader->uniforms.count + builder->declared_uniforms.count + ARRAY_SIZE(builtin_uniforms) * CHANNEL_COUNT;
    pass->uniforms = rf_scene_allocate(loader->scene, max_uniform_count * sizeof *pass->uniforms, nullptr);
    LIST_FOR_EACH (declared, builder->declared_uniforms) {
        struct image_uniform *added =
            add_uniform(loader, pass, (struct image_uniform){.uniform = declared->uniform, .implicit = true});
        if (!rf_image_parameter_bind_uniform(loader, shader_path, &added->uniform, declared->defaults))
            return false;
    }
    LIST_FOR_EACH (token, builder->source.tokens)
        if (!add_builtin_uniform(loader, builder, shader_path, token->text))
            return false;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (!describe_channel(loader, builder, shader_path, i))
            return false;
    LIST_FOR_EACH (uniform, shader->uniforms)
        if (!resolve_builtin_uniform(shader, uniform->name, &(int){}) &&
            !add_custom_uniform(loader, builder, shader_path, uniform))
            return false;
    return true;
}

void rf_image_pass_builder_finish(struct image_pass_builder *builder) {
    rf_preprocessed_source_finish(&builder->source);
    LIST_FREE(builder->declared_uniforms);
    LIST_FREE(builder->buffer_samplers);
}
