// The outputs of the image sources of the current case, so that its properties and goldens share one run of a command.
#pragma once

#include "process/temporary_directory.h"
#include "suite/request.h"
#include "suite/source_output.h"

struct cached_source {
    struct digest digest;
    bool is_rerun;
    struct source_output output;
};

struct source_cache {
    bool allows_commands;
    double timeout_seconds;         // for a command without its own timeout
    struct string_list environment; // the overrides of every command
    struct watchdog *watchdog;
    struct temporary_directory root; // of the output directories; created on first use
    size_t directory_count;
    LIST(struct cached_source *) sources;
};

// Records the environment of commands, so call it before rendering changes that.
void rf_source_cache_init(struct source_cache *cache, const struct suite_request *request);
// Returns the output of `source`, which stays valid until the cache is cleared, or nullptr on error. A command that
// fails is not an error: it sets failure_reason. `is_rerun` selects a second run of the same command.
[[nodiscard]] struct source_output *rf_source_cache_get(struct source_cache *cache, const struct image_source *source,
                                                        bool is_rerun, struct rf_error *error);
// Fills the frame lists of one of the cache's outputs, unless they are filled. Videos are decoded into temporary files.
[[nodiscard]] bool rf_source_cache_list_frames(struct source_cache *cache, struct source_output *output,
                                               struct rf_error *error);
// Returns the output of a first run with this `failure_reason`, or nullptr.
const struct source_output *rf_source_cache_find_failure(const struct source_cache *cache, const char *failure_reason);
// Also deletes the output directories of the commands.
void rf_source_cache_clear(struct source_cache *cache);
void rf_source_cache_finish(struct source_cache *cache);
