// Construction of one pass of an image shader: detects its GLSL dialect, and binds its uniforms and channels.
#pragma once

#include "glsl/image_parameter.h"

// A uniform that an #iUniform directive declares.
struct declared_uniform {
    struct uniform uniform;
    struct uniform_defaults defaults;
};

// A sampler that reads the buffer of a pass, on any free channel.
struct buffer_sampler {
    const char *name;
    size_t pass_index;
};

struct image_pass_builder {
    struct preprocessed_source source;
    struct image_pass *pass; // in the loader's shader
    const char *title;       // the name of the pass in a file that holds several, or nullptr
    struct channel_binding channel_bindings[CHANNEL_COUNT];
    LIST(struct declared_uniform) declared_uniforms;
    LIST(struct buffer_sampler) buffer_samplers;
};

// Appends a pass to the loader's shader, and creates pass->shader from the concatenation of `sources`.
// Call rf_image_pass_builder_finish after a failure too.
[[nodiscard]] bool rf_image_pass_builder_init(const struct image_shader_loader *loader,
                                              struct image_pass_builder *builder, const struct shader_source *sources,
                                              size_t source_count);
// The same for one file, which is preprocessed with `macro` defined.
[[nodiscard]] bool rf_image_pass_builder_init_with_macro(const struct image_shader_loader *loader,
                                                         struct image_pass_builder *builder, const char *path,
                                                         const char *macro);
// Creates the uniforms of the pass, and loads the channels that are not buffers, relative to `shader_path`.
// Call this after setting channel_bindings, declared_uniforms and buffer_samplers.
[[nodiscard]] bool rf_image_pass_builder_bind_inputs(const struct image_shader_loader *loader,
                                                     struct image_pass_builder *builder, const char *shader_path);
void rf_image_pass_builder_finish(struct image_pass_builder *builder);
// Returns true if the pass reads the channel under any of its names, such as iChannel0 or u_tex0.
bool rf_image_pass_reads_channel(const struct image_pass *pass, int channel_index);
