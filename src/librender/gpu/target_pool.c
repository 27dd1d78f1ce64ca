#include "gpu/target_pool.h"

static const struct command_target *get_target(const struct target_pool *pool, command_target_id id) {
    return &pool->list->targets.items[id];
}

void rf_target_pool_begin_frame(struct target_pool *pool, const struct command_list *list) {
    pool->list = list;
    pool->live_targets.count = pool->allocations.count = 0;
}

// llvmpipe's code depends only on whether a dimension is 1, another power of two, or neither.
static int get_placeholder_size(int size) {
    return size & (size - 1) ? 3 : MIN(size, 2);
}

static struct pooled_texture describe_texture(const struct target_pool *pool, const struct command_target *target) {
    return (struct pooled_texture){
        .format = target->format,
        .width = pool->uses_placeholders ? get_placeholder_size(target->width) : target->width,
        .height = pool->uses_placeholders ? get_placeholder_size(target->height) : target->height,
        .sample_count = target->sample_count,
        .layer_count = target->layer_count,
        .mipmapped = target->mipmapped};
}

static bool have_same_storage(const struct pooled_texture *a, const struct pooled_texture *b) {
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->sample_count == b->sample_count && a->layer_count == b->layer_count && a->mipmapped == b->mipmapped;
}

static bool rects_overlap(struct command_rect a, struct command_rect b) {
    return MAX(a.x, b.x) < MIN(a.x + a.width, b.x + b.width) && MAX(a.y, b.y) < MIN(a.y + a.height, b.y + b.height);
}

// A pass cannot sample the texture that it draws into, even in another region.
static bool can_alias_targets(const struct target_pool *pool, command_target_id a, command_target_id b) {
    return !rects_overlap(get_target(pool, a)->region, get_target(pool, b)->region) &&
           !rf_command_list_samples_while_drawing(pool->list, a, b) &&
           !rf_command_list_samples_while_drawing(pool->list, b, a);
}

static bool is_texture_available(const struct target_pool *pool, GLuint texture, command_target_id target) {
    LIST_FOR_EACH (other, pool->live_targets)
        if (pool->allocations.items[*other].texture == texture && !can_alias_targets(pool, *other, target))
            return false;
    return true;
}

static GLuint acquire_texture(struct target_pool *pool, command_target_id target) {
    struct pooled_texture required = describe_texture(pool, get_target(pool, target));
    LIST_FOR_EACH (texture, pool->textures)
        if (have_same_storage(texture, &required) && is_texture_available(pool, texture->id, target))
            return texture->id;
    required.id = rf_target_create_texture(rf_target_get_gl_format(required.format).internal_format, required.width,
                                           required.height, required.sample_count, required.mipmapped);
    LIST_PUSH(pool->textures, required);
    return required.id;
}

static GLuint acquire_depth_array(struct target_pool *pool, command_target_id target) {
    struct pooled_texture required = describe_texture(pool, get_target(pool, target));
    if (!have_same_storage(&pool->depth_array, &required)) {
        glDeleteTextures(1, &pool->depth_array.id);
        required.id = rf_target_create_depth_array(required.width, required.height, required.layer_count);
        pool->depth_array = required;
    }
    return pool->depth_array.id;
}

// Returns the texture of `target`, which a pass is about to draw into, or 0 for target 0.
static GLuint allocate_attachment(struct target_pool *pool, command_target_id target) {
    struct target_allocation *allocation = &pool->allocations.items[target];
    if (target && !allocation->texture) {
        allocation->texture = acquire_texture(pool, target);
        LIST_PUSH(pool->live_targets, target);
    }
    allocation->has_mipmaps = false;
    return allocation->texture;
}

static void release_expired_targets(struct target_pool *pool, size_t pass_index) {
    size_t live_count = 0;
    LIST_FOR_EACH (id, pool->live_targets) {
        if (get_target(pool, *id)->last_pass_index >= pass_index)
            pool->live_targets.items[live_count++] = *id;
        else
            pool->allocations.items[*id].texture = 0;
    }
    pool->live_targets.count = live_count;
}

static bool bind_framebuffer(struct target_pool *pool, GLuint color, GLuint depth, int sample_count,
                             struct rf_error *error) {
    LIST_FOR_EACH (framebuffer, pool->framebuffers)
        if (framebuffer->color_texture == color && framebuffer->depth_texture == depth) {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffer->id);
            return true;
        }
    GLuint id = rf_target_create_framebuffer(color, depth, sample_count, error);
    if (!id)
        return false;
    LIST_PUSH(pool->framebuffers,
              (struct pooled_framebuffer){.id = id, .color_texture = color, .depth_texture = depth});
    return true;
}

static void bind_depth_layer(struct target_pool *pool, const struct command_pass *pass) {
    if (!pool->layer_framebuffer)
        glGenFramebuffers(1, &pool->layer_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, pool->layer_framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, acquire_depth_array(pool, pass->depth), 0,
                              pass->depth_layer);
}

bool rf_target_pool_bind_pass(struct target_pool *pool, size_t pass_index, struct rf_error *error) {
    const struct command_pass *pass = &pool->list->passes.items[pass_index];
    while (pool->allocations.count < pool->list->targets.count)
        LIST_PUSH(pool->allocations, (struct target_allocation){});
    release_expired_targets(pool, pass_index);
    if (get_target(pool, pass->depth)->layer_count) {
        bind_depth_layer(pool, pass);
        return true;
    }
    allocate_attachment(pool, pass->deferred_target);
    GLuint color = allocate_attachment(pool, pass->color);
    GLuint depth = allocate_attachment(pool, pass->depth);
    return bind_framebuffer(pool, color, depth, get_target(pool, pass->color ? pass->color : pass->depth)->sample_count,
                            error);
}

bool rf_target_pool_bind_for_readback(struct target_pool *pool, command_target_id target, struct rf_error *error) {
    return bind_framebuffer(pool, rf_target_pool_get_texture(pool, target), 0, 1, error);
}

void rf_target_pool_upload_depths(const struct target_pool *pool, const struct command_pass *pass) {
    glBindTexture(GL_TEXTURE_2D_ARRAY, pool->depth_array.id);
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, pass->depth_layer, pool->depth_array.width, pool->depth_array.height,
                    1, GL_DEPTH_COMPONENT, GL_FLOAT, pass->depth_pixels);
}

texture_handle rf_target_pool_get_texture(const struct target_pool *pool, command_target_id target) {
    return target < pool->allocations.count ? pool->allocations.items[target].texture : 0;
}

void rf_target_pool_bind_texture(struct target_pool *pool, command_target_id target) {
    const struct command_target *desc = get_target(pool, target);
    if (desc->layer_count) {
        glBindTexture(GL_TEXTURE_2D_ARRAY, acquire_depth_array(pool, target));
        return;
    }
    struct target_allocation *allocation = &pool->allocations.items[target];
    glBindTexture(rf_target_get_texture_type(desc->sample_count), allocation->texture);
    if (desc->mipmapped && allocation->texture && !allocation->has_mipmaps)
        glGenerateMipmap(GL_TEXTURE_2D);
    allocation->has_mipmaps = true;
}

void rf_target_pool_finish(struct target_pool *pool) {
    LIST_FOR_EACH (framebuffer, pool->framebuffers)
        glDeleteFramebuffers(1, &framebuffer->id);
    LIST_FOR_EACH (texture, pool->textures)
        glDeleteTextures(1, &texture->id);
    glDeleteFramebuffers(1, &pool->layer_framebuffer);
    glDeleteTextures(1, &pool->depth_array.id);
    LIST_FREE(pool->framebuffers);
    LIST_FREE(pool->textures);
    LIST_FREE(pool->allocations);
    LIST_FREE(pool->live_targets);
}
