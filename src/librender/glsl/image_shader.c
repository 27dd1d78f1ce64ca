#include "glsl/image_shader.h"

#include "base/file.h"
#include "glsl/directives.h"
#include "glsl/image_pass.h"
#include "glsl/shadertoy.h"
#include "scene/embedded_file.h"

// Redirects each channel that reads the image pass to the pass `new_index`. Returns true if there was one.
static bool redirect_image_channels(struct image_shader *shader, size_t new_index) {
    bool has_reader = false;
    for (struct image_pass *pass = shader->passes; pass < shader->passes + shader->pass_count; pass++)
        for (struct channel *channel = pass->channels; channel < pass->channels + CHANNEL_COUNT; channel++)
            if (channel->kind == CHANNEL_BUFFER && channel->pass_index == 0) {
                channel->pass_index = new_index;
                has_reader = true;
            }
    return has_reader;
}

// If a channel reads the image pass, turns that pass into the last buffer, and adds an image pass that copies it.
static bool convert_image_pass_to_buffer(const struct image_shader_loader *loader) {
    struct image_shader *shader = loader->shader;
    size_t new_index = shader->pass_count;
    struct image_pass_builder builder;
    if (!redirect_image_channels(shader, new_index))
        return true;
    if (shader->reads_scene)
        return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s reads both the rendered scene and its own previous frame, which is not supported; bind the "
                    "scene's channel to a file",
                    loader->request.path);
    bool ok = rf_image_pass_builder_init(
        loader, &builder,
        &(struct shader_source){.name = "the copy of the image",
                                .text = rf_embedded_file_get_text("shaders/image_copy.glsl")},
        1);
    if (ok) {
        builder.channel_bindings->kind = BINDING_BUFFER;
        *builder.pass->channels =
            (struct channel){.kind = CHANNEL_BUFFER, .pass_index = new_index, .sampler.mipmap_mode = MIPMAP_NONE};
        ok = rf_image_pass_builder_bind_inputs(loader, &builder, loader->request.path);
        struct image_pass copy_pass = *builder.pass;
        *builder.pass = *shader->passes;
        *shader->passes = copy_pass;
        shader->buffer_order[shader->buffer_count++] = new_index;
    }
    rf_image_pass_builder_finish(&builder);
    return ok;
}

// Sets has_mipmaps for the buffers that are sampled with mipmaps, and has_feedback if a step reads the previous step.
static void analyze_pass_dependencies(struct image_shader *shader) {
    bool is_rendered[MAX_IMAGE_PASSES] = {};
    for (size_t i = 0; i <= shader->buffer_count; i++) {
        size_t index = i < shader->buffer_count ? shader->buffer_order[i] : 0;
        const struct image_pass *pass = &shader->passes[index];
        for (const struct channel *channel = pass->channels; channel < pass->channels + CHANNEL_COUNT; channel++)
            if (channel->kind == CHANNEL_BUFFER) {
                shader->passes[channel->pass_index].has_mipmaps |= channel->sampler.mipmap_mode != MIPMAP_NONE;
                shader->has_feedback |= !is_rendered[channel->pass_index];
            }
        shader->has_feedback |= index && pass->shader->has_discard; // discard keeps the previous texel
        is_rendered[index] = true;
    }
}

struct image_shader *rf_image_shader_load(struct scene *scene, struct image_shader_request request,
                                          struct rf_error *error) {
    struct image_shader *shader = rf_scene_allocate(scene, sizeof *shader, nullptr);
    struct image_shader_loader loader = {.scene = scene, .request = request, .shader = shader, .error = error};
    bool is_loaded = rf_path_has_extension(request.path, "json") ? rf_shadertoy_load_shader(&loader)
                                                                 : rf_directives_load_shader(&loader);
    if (!is_loaded || !convert_image_pass_to_buffer(&loader))
        return nullptr;
    analyze_pass_dependencies(shader);
    return shader;
}
