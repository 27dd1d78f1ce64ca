#include "gpu/texture_cache.h"

#include "gpu/target.h"

void rf_sampler_apply_parameters(GLenum type, struct sampler_desc sampler) {
    static const GLint wraps[] = {
        [SAMPLER_REPEAT] = GL_REPEAT, [SAMPLER_CLAMP] = GL_CLAMP_TO_EDGE, [SAMPLER_MIRROR] = GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {[MIP_FILTER_NONE] = {GL_LINEAR, GL_NEAREST},
                                       [MIP_FILTER_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
                                       [MIP_FILTER_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR}};
    glTexParameteri(type, GL_TEXTURE_WRAP_S, wraps[sampler.wrap_u]);
    glTexParameteri(type, GL_TEXTURE_WRAP_T, wraps[sampler.wrap_v]);
    glTexParameteri(type, GL_TEXTURE_WRAP_R, wraps[sampler.wrap_v]);
    glTexParameteri(type, GL_TEXTURE_MIN_FILTER, filters[sampler.mip_filter][sampler.min_nearest]);
    glTexParameteri(type, GL_TEXTURE_MAG_FILTER, filters[MIP_FILTER_NONE][sampler.mag_nearest]);
}

// Uploads level 0 of one face, and the mip levels that the provider computes.
static void upload_face(const struct texture_cache *cache, const struct texture_desc *texture, GLenum face,
                        const void *pixels) {
    struct gl_format format = rf_target_get_gl_format(texture->format);
    bool computes_mipmaps = texture->sampler.mip_filter != MIP_FILTER_NONE && texture->mip_source;
    void *owned_level = nullptr;
    for (int level = 0, width = texture->width, height = texture->height;; level++) {
        glTexImage2D(face, level, (GLint)format.internal_format, width, height, 0, format.format, format.type, pixels);
        if (!computes_mipmaps || (width == 1 && height == 1))
            break;
        if (level == 0 && texture->mask_threshold)
            pixels = owned_level = cache->provider.premultiply_alpha(texture->mip_source, texture->mask_threshold);
        void *next_level = cache->provider.downsample_level(texture->mip_source, pixels, width, height);
        free(owned_level);
        pixels = owned_level = next_level;
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
    }
    free(owned_level);
}

// Returns true if `texture` can overwrite the storage of `previous`, which saves an allocation for per-frame data.
static bool can_reuse_storage(const struct texture_desc *previous, const struct texture_desc *texture) {
    return texture->shape == TEXTURE_SHAPE_2D && texture->sampler.mip_filter == MIP_FILTER_NONE &&
           previous->format == texture->format && previous->width == texture->width &&
           previous->height == texture->height;
}

static void upload_texture(const struct texture_cache *cache, GLenum type, const struct texture_desc *previous,
                           const struct texture_desc *texture) {
    constexpr unsigned cube_face_count = 6;
    struct gl_format format = rf_target_get_gl_format(texture->format);
    size_t face_size = format.pixel_size * (size_t)texture->width * (size_t)texture->height;
    rf_sampler_apply_parameters(type, texture->sampler);
    if (can_reuse_storage(previous, texture))
        glTexSubImage2D(type, 0, 0, 0, texture->width, texture->height, format.format, format.type, texture->pixels);
    else if (texture->shape == TEXTURE_SHAPE_2D)
        upload_face(cache, texture, type, texture->pixels);
    else if (texture->shape == TEXTURE_SHAPE_3D)
        glTexImage3D(type, 0, (GLint)format.internal_format, texture->width, texture->height, texture->depth, 0,
                     format.format, format.type, texture->pixels);
    else
        for (unsigned face = 0; face < cube_face_count; face++)
            upload_face(cache, texture, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face,
                        (const uint8_t *)texture->pixels + face * face_size);
    if (texture->sampler.mip_filter != MIP_FILTER_NONE && !texture->mip_source)
        glGenerateMipmap(type);
}

void rf_texture_cache_bind_texture(struct texture_cache *cache, int unit, const struct texture_desc *texture) {
    static const GLenum types[] = {[TEXTURE_SHAPE_2D] = GL_TEXTURE_2D,
                                   [TEXTURE_SHAPE_CUBE] = GL_TEXTURE_CUBE_MAP,
                                   [TEXTURE_SHAPE_3D] = GL_TEXTURE_3D};
    while (cache->textures.count <= texture->key)
        LIST_PUSH(cache->textures, (struct cached_texture){});
    struct cached_texture *cached = &cache->textures.items[texture->key];
    bool is_current = cached->id && cached->desc.version == texture->version;
    if (!cached->id)
        glGenTextures(1, &cached->id);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(types[texture->shape], cached->id);
    if (is_current)
        return;
    struct texture_desc source = *texture;
    void *premultiplied =
        texture->is_premultiplied ? cache->provider.premultiply_alpha(texture->mip_source, 0) : nullptr;
    source.pixels = premultiplied ? premultiplied : texture->pixels;
    upload_texture(cache, types[texture->shape], &cached->desc, &source);
    free(premultiplied);
    cached->desc = *texture;
}

void rf_texture_cache_finish(struct texture_cache *cache) {
    LIST_FOR_EACH (texture, cache->textures)
        glDeleteTextures(1, &texture->id);
    LIST_FREE(cache->textures);
}
