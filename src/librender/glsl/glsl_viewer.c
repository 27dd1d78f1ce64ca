#include "glsl/glsl_viewer.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "image/image.h"

struct viewer_buffer {
    char macro[32];
    const char *sampler_name;
};

// Returns the text after the first whole-word `name` in a line that starts with `prefix`, or nullptr.
static const char *find_in_lines(const struct preprocessed_source *source, const char *prefix, const char *name) {
    LIST_FOR_EACH (text, source->file_contents)
        for (const char *match = *text; (match = strstr(match, name)); match++) {
            const char *line = match, *end = match + strlen(name);
            while (line > *text && line[-1] != '\n')
                line--;
            line += strspn(line, " \t");
            if (line < match && strncmp(line, prefix, strlen(prefix)) == 0 && strchr(" \t(", match[-1]) &&
                !isalnum((unsigned char)*end) && *end != '_')
                return end;
        }
    return nullptr;
}

static bool read_size_comment(const struct preprocessed_source *source, const char *sampler_name,
                              struct image_pass *pass, struct rf_error *error) {
    const char *cursor = find_in_lines(source, "uniform", sampler_name);
    if (!cursor || strncmp(cursor += strspn(cursor, "; \t"), "//", 2) != 0)
        return true;
    cursor += strspn(cursor, "/ \t");
    char *end = nullptr;
    float width = strspn(cursor, "0123456789.") ? strtof(cursor, &end) : 0;
    if (!end || end == cursor)
        return true;
    float height = *end == 'x' ? strtof(end + 1, nullptr) : width;
    if (!(fminf(width, height) > 0 && fmaxf(width, height) <= MAX_IMAGE_DIMENSION))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                    "%s: the comment after %s gives the size '%.*s'; expected a scale, or WIDTHxHEIGHT up to %d",
                    pass->display_name, sampler_name, (int)strcspn(cursor, " \n"), cursor, MAX_IMAGE_DIMENSION);
    if (*end == 'x')
        pass->fixed_size = VEC2(width, height);
    else
        pass->size_scale = width;
    return true;
}

static bool add_buffer_pass(const struct image_shader_loader *loader, const struct image_pass_builder *image_builder,
                            const struct viewer_buffer *buffer) {
    const char *path = loader->request.path;
    [[gnu::cleanup(rf_image_pass_builder_finish)]] struct image_pass_builder builder = {};
    if (!rf_image_pass_builder_init_with_macro(loader, &builder, path, buffer->macro))
        return false;
    LIST_COPY(builder.buffer_samplers, image_builder->buffer_samplers);
    loader->shader->buffer_order[loader->shader->buffer_count++] = (size_t)(builder.pass - loader->shader->passes);
    if (!read_size_comment(&builder.source, buffer->sampler_name, builder.pass, loader->error))
        return false;
    return rf_image_pass_builder_bind_inputs(loader, &builder, path);
}

// glslViewer renders the buffers by number, and then the double buffers.
bool rf_glsl_viewer_add_buffers(const struct image_shader_loader *loader, struct image_pass_builder *image_builder) {
    static const char *const prefixes[][2] = {{"BUFFER_", "u_buffer"}, {"DOUBLE_BUFFER_", "u_doubleBuffer"}};
    struct viewer_buffer buffers[ARRAY_SIZE(prefixes) * MAX_IMAGE_PASSES];
    size_t buffer_count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
        struct viewer_buffer *buffer = &buffers[buffer_count];
        char name[32];
        snprintf(buffer->macro, sizeof buffer->macro, "%s%zu", prefixes[i / MAX_IMAGE_PASSES][0], i % MAX_IMAGE_PASSES);
        snprintf(name, sizeof name, "%s%zu", prefixes[i / MAX_IMAGE_PASSES][1], i % MAX_IMAGE_PASSES);
        if (!find_in_lines(&image_builder->source, "#", buffer->macro) ||
            !find_in_lines(&image_builder->source, "uniform", name) || rf_settings_find(loader->request.settings, name))
            continue;
        buffer->sampler_name = rf_scene_copy_string(loader->scene, name);
        LIST_PUSH(image_builder->buffer_samplers,
                  (struct buffer_sampler){.name = buffer->sampler_name,
                                          .pass_index = loader->shader->pass_count + buffer_count});
        buffer_count++;
    }
    for (size_t i = 0; i < buffer_count; i++)
        if (!add_buffer_pass(loader, image_builder, &buffers[i]))
            return false;
    return true;
}
