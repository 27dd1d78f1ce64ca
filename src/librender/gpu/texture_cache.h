// GL's copies of the textures that come from CPU memory, uploaded on first use and after each change of version.
#pragma once

#include <GLES3/gl31.h>

#include "base/memory.h"
#include "command/resource.h"

struct cached_texture {
    GLuint id;                // 0 until first use
    struct texture_desc desc; // as last uploaded; its pointers may be stale
};

// A zeroed struct is ready once `provider` is set. The cache owns the GL textures.
struct texture_cache {
    struct resource_provider provider;
    LIST(struct cached_texture) textures; // by key
};

// Binds `texture` to `unit`, which becomes the active unit. The shape of a key's texture must never change.
void rf_texture_cache_bind_texture(struct texture_cache *cache, int unit, const struct texture_desc *texture);
void rf_texture_cache_finish(struct texture_cache *cache);
// Sets the wrap modes and filters of the texture that is bound to `type`, such as GL_TEXTURE_2D.
void rf_sampler_apply_parameters(GLenum type, struct sampler_desc sampler);
