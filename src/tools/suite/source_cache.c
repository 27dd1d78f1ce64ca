#include "suite/source_cache.h"

#include <assert.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "gpu/context.h"
#include "suite/source_command.h"
#include "suite/video_frames.h"
#include "video/video_reader.h"

static constexpr double DEFAULT_TIMEOUT_SECONDS = 60;

void rf_source_cache_init(struct source_cache *cache, const struct suite_request *request) {
    *cache = (struct source_cache){.allows_commands = request->allows_commands,
                                   .timeout_seconds = request->timeout_seconds > 0 ? request->timeout_seconds
                                                                                   : DEFAULT_TIMEOUT_SECONDS};
    rf_source_command_get_default_environment(&cache->environment, request->device_index == DEVICE_SOFTWARE);
}

// Returns the path of a new, empty directory, which the caller frees, or nullptr on error.
static char *create_directory(struct source_cache *cache, struct rf_error *error) {
    if (!cache->root.path && !rf_temporary_directory_init(&cache->root, "render-test", error))
        return nullptr;
    AUTO_STRING char *path = rf_string_format("%s/%zu", cache->root.path, cache->directory_count++);
    return rf_create_directories(path, error) ? rf_string_duplicate(path) : nullptr;
}

static bool run_command(struct source_cache *cache, const struct image_source *source, struct source_output *output,
                        struct rf_error *error) {
    assert(source->command.count);
    if (!cache->allows_commands)
        return FAIL(error, RF_ERROR_NOT_PERMITTED,
                    "the suite runs the program '%s'; if you trust the suite, add --allow-commands",
                    source->command.items[0]);
    output->directory = create_directory(cache, error);
    if (!output->directory)
        return false;
    rf_watchdog_disarm(cache->watchdog); // the command has its own timeout
    return rf_source_command_run(source, &cache->environment, cache->timeout_seconds, output, error);
}

struct source_output *rf_source_cache_get(struct source_cache *cache, const struct image_source *source, bool is_rerun,
                                          struct rf_error *error) {
    struct digest digest = rf_image_source_compute_digest(source);
    LIST_FOR_EACH (cached, cache->sources)
        if ((*cached)->is_rerun == is_rerun && strcmp((*cached)->digest.hex, digest.hex) == 0)
            return &(*cached)->output;
    struct cached_source *cached = rf_memory_alloc_zeroed(1, sizeof *cached);
    *cached = (struct cached_source){.digest = digest, .is_rerun = is_rerun};
    LIST_PUSH(cache->sources, cached);
    struct source_output *output = &cached->output;
    if (source->paths.count ? rf_source_output_find_files(output, &source->paths, error)
                            : run_command(cache, source, output, error))
        return output;
    free(output->failure_reason);
    output->failure_reason = rf_string_duplicate(error->message);
    return nullptr;
}

static bool add_video_frames(struct source_cache *cache, struct source_output *output, const char *name,
                             const char *path, struct rf_error *error) {
    AUTO_STRING char *directory = create_directory(cache, error);
    if (!directory)
        return false;
    rf_watchdog_arm(cache->watchdog, MAX(cache->timeout_seconds, VIDEO_TIMEOUT_SECONDS), RF_ERROR_FILE_CORRUPT,
                    "decoding %s", name);
    bool is_extracted = rf_video_frames_extract(path, directory, &output->frame_paths, error);
    for (size_t frame_index = 0; output->frame_names.count < output->frame_paths.count; frame_index++)
        LIST_PUSH(output->frame_names, rf_string_format("%s#%05zu", name, frame_index));
    return is_extracted;
}

bool rf_source_cache_list_frames(struct source_cache *cache, struct source_output *output, struct rf_error *error) {
    if (output->frame_names.count || output->failure_reason)
        return true;
    LIST_FOR_EACH (name, output->image_names) {
        AUTO_STRING char *path = rf_path_join(output->directory, *name);
        if (!rf_video_has_extension(path)) {
            rf_string_list_append(&output->frame_names, *name);
            rf_string_list_append(&output->frame_paths, path);
        } else if (!add_video_frames(cache, output, *name, path, error)) {
            return false;
        }
    }
    return true;
}

const struct source_output *rf_source_cache_find_failure(const struct source_cache *cache, const char *failure_reason) {
    LIST_FOR_EACH (cached, cache->sources) {
        const struct source_output *output = &(*cached)->output;
        if (!(*cached)->is_rerun && output->failure_reason && strcmp(output->failure_reason, failure_reason) == 0)
            return output;
    }
    return nullptr;
}

void rf_source_cache_clear(struct source_cache *cache) {
    if (cache->root.path) // removing many files is slow on a busy disk, and is not part of the last activity
        rf_watchdog_disarm(cache->watchdog);
    LIST_FOR_EACH (cached, cache->sources) {
        rf_source_output_finish(&(*cached)->output);
        free(*cached);
    }
    LIST_FREE(cache->sources);
    rf_temporary_directory_finish(&cache->root);
}

void rf_source_cache_finish(struct source_cache *cache) {
    rf_source_cache_clear(cache);
    rf_string_list_finish(&cache->environment);
}
