// A least-recently-used cache of the shots that a worker's cases load, and the GL context that renders them.
#pragma once

#include "options/shot_arguments.h"
#include "shot/frame.h"

struct cached_shot {
    struct string_list argv; // the cache key, whose strings `arguments` borrows
    struct shot_arguments arguments;
    struct shot shot;
    struct accumulator accumulator;
};

// Set the first three fields and zero the others. The context is created by the first render.
struct shot_cache {
    int device_index;
    double timeout_seconds;
    struct watchdog *watchdog; // nullptr outside a worker
    struct gpu_context context;
    LIST(struct cached_shot *) shots; // least recently used first
};

// Returns the shot that the flags in `argv` describe, which is valid until the next call, or nullptr on error.
[[nodiscard]] struct cached_shot *rf_shot_cache_get(struct shot_cache *cache, const struct string_list *argv,
                                                    struct rf_error *error);
// Renders the frame at `time`, in seconds, as rf_frame_render does.
[[nodiscard]] bool rf_shot_cache_render(struct shot_cache *cache, struct cached_shot *cached, double time,
                                        struct image *image, struct rf_error *error);
// Destroys the shots and keeps the context.
void rf_shot_cache_clear(struct shot_cache *cache);
