#include "suite/shot_cache.h"

#include "options/device.h"
#include "suite/argv.h"

static constexpr size_t MAX_CACHED_SHOTS = 4;

static void destroy_shot(struct cached_shot *cached) {
    rf_accumulator_finish(&cached->accumulator);
    rf_shot_finish(&cached->shot);
    rf_shot_arguments_finish(&cached->arguments);
    rf_string_list_finish(&cached->argv);
    free(cached);
}

static bool load_shot(const struct shot_cache *cache, struct cached_shot *cached, struct rf_error *error) {
    struct shot_arguments *arguments = &cached->arguments;
    *arguments = rf_shot_arguments_get_defaults();
    arguments->options.timeout_seconds = cache->timeout_seconds;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list operands = {};
    if (!rf_flags_parse((struct flag_group[]){SHOT_FLAG_GROUPS(arguments), {}}, rf_string_list_get_argv(&cached->argv),
                        &operands, &arguments->options.settings, error))
        return false;
    return rf_shot_arguments_load_shot(arguments, &cached->shot, cache->watchdog, error);
}

static struct cached_shot *remove_shot(struct shot_cache *cache, size_t index) {
    struct cached_shot **slot = &cache->shots.items[index], *cached = *slot;
    cache->shots.count--;
    rf_memory_move(slot, slot + 1, (cache->shots.count - index) * sizeof *slot);
    return cached;
}

struct cached_shot *rf_shot_cache_get(struct shot_cache *cache, const struct string_list *argv,
                                      struct rf_error *error) {
    for (size_t i = 0; i < cache->shots.count; i++)
        if (rf_argv_is_equal(&cache->shots.items[i]->argv, argv)) {
            struct cached_shot *cached = remove_shot(cache, i);
            LIST_PUSH(cache->shots, cached);
            return cached;
        }
    struct cached_shot *cached = rf_memory_alloc_zeroed(1, sizeof *cached);
    cached->argv = rf_argv_copy(argv);
    if (!load_shot(cache, cached, error)) {
        destroy_shot(cached);
        return nullptr;
    }
    if (cache->shots.count == MAX_CACHED_SHOTS)
        destroy_shot(remove_shot(cache, 0));
    LIST_PUSH(cache->shots, cached);
    return cached;
}

bool rf_shot_cache_render(struct shot_cache *cache, struct cached_shot *cached, double time, struct image *image,
                          struct rf_error *error) {
    const struct device_options device = {.device_index = cache->device_index, .disable_llvm_optimization = true};
    if (!cache->context.egl_context && !rf_device_create_context(&cache->context, device, error))
        return false;
    return rf_frame_render(&cached->accumulator, &cache->context, &cached->shot, time, cache->watchdog, image, error);
}

void rf_shot_cache_clear(struct shot_cache *cache) {
    LIST_FOR_EACH (cached, cache->shots)
        destroy_shot(*cached);
    LIST_FREE(cache->shots);
}
