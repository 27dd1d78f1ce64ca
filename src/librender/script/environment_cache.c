#include "script/environment_cache.h"

#include "scene/environment.h"

static const struct texture *borrow_texture(struct scene *scene, const struct texture *source) {
    if (!source)
        return nullptr;
    struct texture *texture = rf_scene_add_texture(scene);
    size_t index = texture->index;
    *texture = *source;
    texture->index = index;
    texture->borrows_pixels = true;
    return texture;
}

const struct environment *rf_environment_cache_copy_to_scene(const struct environment_cache *cache,
                                                             struct scene *scene) {
    const struct environment *source = cache->environment;
    struct environment *copy = rf_scene_allocate(scene, sizeof *copy, nullptr);
    *copy = *source;
    copy->irradiance_map = borrow_texture(scene, source->irradiance_map);
    copy->specular_map = borrow_texture(scene, source->specular_map);
    copy->panorama = borrow_texture(scene, source->panorama);
    copy->sky_panorama =
        source->sky_panorama == source->panorama ? copy->panorama : borrow_texture(scene, source->sky_panorama);
    LIST_FOR_EACH (input, cache->scene->inputs)
        LIST_PUSH(scene->inputs, *input);
    LIST_FOR_EACH (warning, cache->scene->warnings)
        rf_scene_add_warning(scene, *warning);
    return copy;
}

void rf_environment_cache_finish(struct environment_cache *cache) {
    rf_scene_destroy(cache->scene);
    *cache = (struct environment_cache){};
}
