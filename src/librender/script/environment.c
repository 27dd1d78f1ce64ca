#include "script/environment.h"

#include <string.h>

#include "scene/environment.h"
#include "scene/texture_file.h"
#include "script/environment_cache.h"

static struct panorama load_panorama(struct loader *loader, struct scene *scene, const struct field *field,
                                     const char *path) {
    struct panorama panorama = {};
    struct rf_error error;
    if (!rf_texture_load_panorama(scene, path, &panorama, &error))
        rf_loader_forward_error(loader, field->name, &error);
    return panorama;
}

// Frees panorama.radiance.
static const struct texture *create_panorama_texture(struct scene *scene, struct panorama panorama) {
    struct texture *texture = rf_scene_add_texture(scene);
    rf_panorama_pack_texture(texture, &panorama);
    free(panorama.radiance);
    return texture;
}

const struct texture *rf_environment_read_panorama(struct loader *loader, const struct field *field) {
    struct panorama panorama = load_panorama(loader, loader->scene, field,
                                             rf_loader_push_resolved_path(loader, lua_tostring(loader->lua, -1)));
    lua_pop(loader->lua, 1);
    return create_panorama_texture(loader->scene, panorama);
}

static void add_irradiance_map(struct scene *scene, struct environment *environment, const struct panorama *panorama) {
    struct panorama_cells *cells = rf_memory_realloc(nullptr, 1, sizeof *cells);
    rf_panorama_integrate_cells(panorama, cells);
    if (!rf_environment_has_accurate_sh(environment, cells)) {
        struct texture *texture = rf_scene_add_texture(scene);
        rf_environment_bake_irradiance_map(texture, cells);
        environment->irradiance_map = texture;
    }
    free(cells);
}

// The built-in studio has only wide softboxes, and its intensity is calibrated for spherical harmonics.
static const struct environment *create_environment(struct loader *loader, struct scene *scene,
                                                    const struct field *field, const char *name) {
    bool is_studio = strcmp(name, "studio") == 0;
    struct panorama panorama = is_studio ? rf_panorama_generate_studio() : load_panorama(loader, scene, field, name),
                    remainder = panorama;
    struct panorama_sun sun = {};
    bool has_sun = !is_studio && rf_panorama_extract_sun(&panorama, &remainder, &sun);
    struct environment *environment = rf_scene_allocate(scene, sizeof *environment, nullptr);
    rf_environment_prefilter(environment, rf_scene_add_texture(scene), &remainder);
    if (!is_studio)
        add_irradiance_map(scene, environment, &remainder);
    environment->has_sun = has_sun;
    environment->sun = sun;
    environment->panorama = create_panorama_texture(scene, remainder);
    environment->sky_panorama = has_sun ? create_panorama_texture(scene, panorama) : environment->panorama;
    return environment;
}

// The cache keeps its first environment, because a live scene may borrow from it.
static const struct environment *get_environment(struct loader *loader, const struct field *field, const char *name) {
    struct environment_cache *cache = loader->is_loaded ? nullptr : loader->request.environment_cache;
    if (cache && !cache->environment) {
        rf_environment_cache_finish(cache);
        cache->scene = rf_scene_create();
        cache->name = rf_scene_copy_string(cache->scene, name);
        cache->environment = create_environment(loader, cache->scene, field, name);
    }
    if (cache && strcmp(cache->name, name) == 0)
        return rf_environment_cache_copy_to_scene(cache, loader->scene);
    return create_environment(loader, loader->scene, field, name);
}

void rf_field_read_environment(struct loader *loader, const struct field *field, void *value) {
    const char *name = nullptr;
    rf_field_read_string(loader, field, &name);
    const char *path = rf_loader_push_resolved_path(loader, name);
    *(const struct environment **)value = get_environment(loader, field, strcmp(name, "studio") == 0 ? name : path);
    lua_pop(loader->lua, 1);
}
