#include "render/image_program.h"

#include "glsl/uniforms.h"
#include "lower/resource.h"
#include "scene/embedded_file.h"

// Renames the shader's own functions that later versions of GLSL have built in.
static void append_desktop_prologue(struct byte_buffer *text, const struct shader *shader) {
    static const char *const names[] = {"acosh",   "asinh", "atanh",     "cosh",  "determinant", "frexp",
                                        "inverse", "isinf", "isnan",     "ldexp", "modf",        "round",
                                        "sinh",    "tanh",  "transpose", "trunc"};
    rf_string_append_format(text, "%s", rf_embedded_file_get_text("shaders/image_desktop.glsl"));
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (rf_string_list_contains(&shader->defined_names, names[i]))
            rf_string_append_format(text, "#define %s rf_own_%s\n", names[i], names[i]);
}

static void append_fragment_source(struct byte_buffer *text, const struct image_pass *pass,
                                   struct image_program_options options) {
    bool is_es_300 = pass->shader->version != 100 || options.uses_desktop_rules,
         checks_domains = options.detects_nan && is_es_300;
    if (options.uses_desktop_rules)
        rf_string_append_format(text, "#extension %s : require\n", IMPLICIT_CONVERSIONS_EXTENSION);
    rf_string_append_format(text, "#define RF_CALLS_ASSERT %d\n", pass->calls_assert);
    rf_string_append_format(
        text, "%s#define RF_FRAGMENT 1\n#define RF_FRAGMENT_LIST 0\n#define RF_HAS_MAIN %d\n#define RF_HAS_OUTPUT %d\n",
        pass->shader->extensions, pass->has_main, pass->has_output);
    rf_string_append_format(text,
                            "#define RF_DETECTS_NAN %d\n#define RF_CHECKS_LOOP_LIMIT %d\n#define RF_HAS_JITTER %d\n",
                            checks_domains, options.checks_loop_limit, options.has_jitter);
    rf_string_append_format(text, "%s%s", is_es_300 ? rf_embedded_file_get_text("shaders/prelude.glsl") : "",
                            rf_embedded_file_get_text("shaders/image.frag"));
    for (const struct image_uniform *entry = pass->uniforms; entry < pass->uniforms + pass->uniform_count; entry++)
        if (entry->implicit)
            rf_string_append_format(
                text, entry->uniform.element_count > 1 ? "uniform %s %s[%d];\n" : "uniform %s %s;\n",
                rf_uniform_get_type_name(&entry->uniform), entry->uniform.name, entry->uniform.element_count);
    if (options.uses_desktop_rules)
        append_desktop_prologue(text, pass->shader);
    rf_string_append_format(text, "%s%s%s%s",
                            checks_domains ? rf_embedded_file_get_text("shaders/domain_checks.glsl") : "",
                            options.checks_loop_limit ? rf_embedded_file_get_text("shaders/loop_limit.glsl") : "",
                            pass->shader->source, rf_embedded_file_get_text("shaders/image_main.frag"));
}

char *rf_image_program_generate_source(const struct image_pass *pass, struct image_program_options options,
                                       enum shader_stage stage) {
    struct byte_buffer text = {};
    rf_string_append_format(&text, "#version %s\n",
                            options.uses_desktop_rules             ? "310 es"
                            : pass && pass->shader->version != 100 ? "300 es"
                                                                   : "100");
    if (pass && stage == STAGE_FRAGMENT)
        append_fragment_source(&text, pass, options);
    else
        rf_string_append_format(
            &text, "%s",
            rf_embedded_file_get_text(stage == STAGE_VERTEX ? "shaders/image.vert" : "shaders/image_loop_check.frag"));
    return (char *)text.items;
}

struct program_desc rf_image_program_describe(const struct image_pass *pass, struct image_program_options options) {
    struct program_desc desc = {};
    desc.vertex_source = rf_image_program_generate_source(pass, options, STAGE_VERTEX);
    desc.fragment_source = rf_image_program_generate_source(pass, options, STAGE_FRAGMENT);
    if (pass)
        desc.file_maps[desc.file_map_count++] = rf_resource_describe_source_files(pass->shader);
    return desc;
}

static vec4s get_channel_size(const struct channel *channel, vec4s frame) {
    const struct texture *texture = channel->texture;
    if (channel->reported_size != REPORTED_SIZE_ACTUAL)
        return channel->reported_size == REPORTED_SIZE_FRAME ? frame : VEC4(0, 0, 0, 0);
    if (texture)
        return VEC4((float)texture->width, (float)texture->height, (float)MAX(texture->depth, 1), 0);
    return channel->kind == CHANNEL_NONE ? VEC4(0, 0, 0, 0) : frame;
}

// The date is fixed, so that frames are reproducible.
static vec4s get_builtin_value(const struct image_pass *pass, const struct image_uniform *uniform, int element,
                               const struct image_pass_inputs *inputs) {
    constexpr float year = 2000;
    constexpr float sample_rate = 44100;
    const struct channel *channel = &pass->channels[MIN(uniform->channel_index + element, CHANNEL_COUNT - 1)];
    vec2s mouse = inputs->mouse;
    float click_y = inputs->frame_index > 0 ? 0 - mouse.y : mouse.y; // positive only in the frame of the click
    vec4s frame = VEC4((float)inputs->width, (float)inputs->height, 1, 0);
    const vec4s values[] = {[SEMANTIC_TIME] = {{(float)inputs->time_seconds}},
                            [SEMANTIC_FRAME] = {{(float)inputs->frame_index}},
                            [SEMANTIC_TIME_DELTA] = {{1.0F / IMAGE_SHADER_FRAME_RATE}},
                            [SEMANTIC_FRAME_RATE] = {{IMAGE_SHADER_FRAME_RATE}},
                            [SEMANTIC_SAMPLE_RATE] = {{sample_rate}},
                            [SEMANTIC_DATE] = {{year, 0, 1, (float)inputs->time_seconds}},
                            [SEMANTIC_RESOLUTION] = frame,
                            [SEMANTIC_SURFACE_SIZE] = {{frame.x / frame.y, 1}},
                            [SEMANTIC_MOUSE] = {{mouse.x, mouse.y, mouse.x, click_y}},
                            [SEMANTIC_MOUSE_NORMALIZED] = {{mouse.x / frame.x, mouse.y / frame.y}},
                            [SEMANTIC_CHANNEL_SIZE] = get_channel_size(channel, frame),
                            [SEMANTIC_CHANNEL_TIME] = {{channel->is_playing ? (float)inputs->time_seconds : 0}},
                            [SEMANTIC_CHANNEL_LOADED] = {{channel->has_input}}};
    return values[uniform->semantic];
}

static void update_builtin_uniform(const struct image_pass *pass, const struct image_uniform *entry,
                                   const struct image_pass_inputs *inputs) {
    const struct uniform *uniform = &entry->uniform;
    for (int element = 0, index = 0; element < uniform->element_count; element++) {
        vec4s value = get_builtin_value(pass, entry, element, inputs);
        for (int i = 0; i < uniform->component_count; i++, index++)
            if (rf_uniform_is_integer(uniform))
                uniform->integers[index] =
                    (uint32_t)(entry->semantic == SEMANTIC_FRAME ? inputs->frame_index : lroundf(value.raw[i]));
            else
                uniform->floats[index] = value.raw[i];
    }
}

static void bind_texture(struct texture_cache *textures, int unit, const struct texture *texture,
                         enum texel_decode decode) {
    struct texture_desc desc = rf_resource_describe_texture(texture, decode);
    rf_texture_cache_bind_texture(textures, unit, &desc);
}

static void set_integer(program_handle program, const char *name, int value) {
    rf_program_set_uniform(
        program, name, (struct uniform_shape){.scalar_type = SCALAR_INT, .row_count = 1, .column_count = 1}, 1, &value);
}

static void set_vector(program_handle program, const char *name, uint8_t component_count, vec4s value) {
    rf_program_set_uniform(
        program, name,
        (struct uniform_shape){.scalar_type = SCALAR_FLOAT, .row_count = component_count, .column_count = 1}, 1,
        value.raw);
}

void rf_image_program_set_uniforms(program_handle program, const struct image_pass *pass,
                                   const struct image_pass_inputs *inputs, struct texture_cache *textures) {
    int unit = CHANNEL_COUNT;
    set_vector(program, "rf_jitter", 4, VEC4(inputs->jitter.x, inputs->jitter.y, 0, 0));
    set_vector(program, "rf_aspect", 2, VEC4((float)inputs->width / (float)inputs->height, 1, 0, 0));
    set_integer(program, "rf_two", 2);
    for (const struct image_uniform *entry = pass->uniforms; entry < pass->uniforms + pass->uniform_count; entry++) {
        const struct channel *channel = &pass->channels[entry->channel_index];
        const char *name = entry->uniform.name;
        if (entry->semantic == SEMANTIC_CHANNEL) {
            set_integer(program, name, entry->channel_index);
            if (channel->texture)
                bind_texture(textures, entry->channel_index, channel->texture,
                             channel->is_srgb ? TEXEL_DECODE_SRGB : TEXEL_DECODE_NONE);
        } else if (entry->uniform.texture) {
            bind_texture(textures, unit, entry->uniform.texture, TEXEL_DECODE_NONE);
            set_integer(program, name, unit++);
        } else if (entry->uniform.component_count) {
            if (entry->semantic != SEMANTIC_NONE)
                update_builtin_uniform(pass, entry, inputs);
            rf_program_set_uniform(program, name, rf_resource_describe_uniform(&entry->uniform),
                                   entry->uniform.element_count, entry->uniform.floats);
        }
    }
}
