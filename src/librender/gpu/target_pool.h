// GL textures and framebuffers for the targets of a command list. Targets share a texture if their lifetimes or their
// regions are disjoint. The pool owns the GL objects, and borrows the list.
#pragma once

#include "gpu/target.h"

struct pooled_texture {
    GLuint id;
    enum pixel_format format;
    int width, height, sample_count, layer_count;
    bool mipmapped;
};

struct pooled_framebuffer {
    GLuint id, color_texture, depth_texture;
};

struct target_allocation {
    GLuint texture;   // 0 outside the target's lifetime
    bool has_mipmaps; // generated since the last pass that drew into the target
};

// A zeroed struct is ready for use.
struct target_pool {
    const struct command_list *list;
    bool uses_placeholders; // creates tiny textures, for draws that only compile programs
    LIST(struct pooled_texture) textures;
    LIST(struct pooled_framebuffer) framebuffers;
    struct pooled_texture depth_array;
    GLuint layer_framebuffer;                   // for one layer of depth_array
    LIST(struct target_allocation) allocations; // by target
    LIST(command_target_id) live_targets;
};

// Ends the lifetime of all targets, and makes `list` the current list.
void rf_target_pool_begin_frame(struct target_pool *pool, const struct command_list *list);
// Frees the targets whose lifetime has ended, allocates the pass's attachments, and binds its framebuffer.
// `pass_index` must not decrease during a frame.
[[nodiscard]] bool rf_target_pool_bind_pass(struct target_pool *pool, size_t pass_index, struct rf_error *error);
// Binds a framebuffer whose only attachment is the live color target `target`.
[[nodiscard]] bool rf_target_pool_bind_for_readback(struct target_pool *pool, command_target_id target,
                                                    struct rf_error *error);
// Copies the bound pass's depth_pixels into its layer.
void rf_target_pool_upload_depths(const struct target_pool *pool, const struct command_pass *pass);
// Returns 0 outside the lifetime of `target`.
texture_handle rf_target_pool_get_texture(const struct target_pool *pool, command_target_id target);
// Binds the texture of `target` to the active unit for sampling, and updates its mipmaps.
void rf_target_pool_bind_texture(struct target_pool *pool, command_target_id target);
void rf_target_pool_finish(struct target_pool *pool);
