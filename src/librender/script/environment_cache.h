// Keeps one prefiltered environment for the scenes that a process loads one after another.
#pragma once

#include "scene/scene.h"

// A zeroed cache is empty. A scene borrows pixels from it, so it must outlive the scenes that were loaded with it.
struct environment_cache {
    struct scene *scene; // owns the other members, and lists the files that were read
    const char *name;    // "studio", or the path of a panorama
    const struct environment *environment;
};

// Returns a copy of the cached environment that `scene` owns, and adds its files to the scene's inputs.
const struct environment *rf_environment_cache_copy_to_scene(const struct environment_cache *cache,
                                                             struct scene *scene);
void rf_environment_cache_finish(struct environment_cache *cache);
