#include "batch/batch_setup.h"

#include <string.h>

#include "base/cleanup.h"
#include "process/worker_pool.h"
#include "scene/input.h"
#include "sequence/atlas.h"

static constexpr char PLACEHOLDER_MODEL[] = BUILT_IN_PREFIX "parts/triangle.ply";

char *rf_batch_format_output_path(const char *pattern, const char *name) {
    struct byte_buffer path = {};
    for (const char *match; (match = strstr(pattern, BATCH_NAME_PLACEHOLDER));
         pattern = match + strlen(BATCH_NAME_PLACEHOLDER))
        rf_string_append_format(&path, "%.*s%s", (int)(match - pattern), pattern, name);
    rf_string_append_format(&path, "%s", pattern);
    return (char *)path.items;
}

void rf_batch_list_written_paths(const struct batch_setup *setup, const struct pass_selection *passes,
                                 const char *output_path, struct string_list *paths) {
    size_t first_index = paths->count;
    if (passes->count < 2 || setup->output_kind == OUTPUT_DIRECTORY)
        rf_string_list_append(paths, output_path);
    else
        for (size_t i = 0; i < passes->count; i++)
            LIST_PUSH(*paths, rf_output_format_pass_path(output_path, setup->output_kind, passes->items[i]));
    for (size_t i = first_index, end = paths->count; setup->options.atlas_column_count && i < end; i++) {
        char *index_path = rf_atlas_format_index_path(paths->items[i]);
        LIST_PUSH(*paths, index_path);
    }
}

// Loads the studio with a placeholder, and without the flags that name something in a model. Appends the digests of the
// built-in inputs to `result`.
static bool load_placeholder(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *result,
                             struct rf_error *error) {
    struct shot_arguments *arguments = context;
    [[gnu::cleanup(rf_shot_finish)]] struct shot shot = {};
    arguments->options.model = PLACEHOLDER_MODEL;
    arguments->clip = arguments->variant = arguments->options.camera = nullptr;
    rf_string_list_finish(&arguments->options.hidden_objects);
    LIST_FOR_EACH (setting, arguments->options.settings)
        if (setting->value && (strcmp(setting->name, "clip") == 0 || strcmp(setting->name, "variant") == 0))
            *setting->value = 0;
    if (!rf_shot_arguments_load_shot(arguments, &shot, watchdog, error))
        return false;
    LIST_FOR_EACH (input, shot.scene->inputs)
        rf_string_append_format(result, "%s\n", input->digest.hex);
    return true;
}

// Appends each flag with its value, except those that cannot change an output's content.
static void append_flags(struct byte_buffer *text, char *const *argv) {
    static const char *const ignored_flags[] = {"--models", "--out", "--resume", "--jobs", "--time-limit", nullptr};
    bool is_ignored = true;
    for (; *argv; argv++) {
        AUTO_STRING char *name = rf_string_format("%.*s", (int)strcspn(*argv, "="), *argv);
        if (strncmp(name, "--", 2) == 0)
            is_ignored = rf_string_find_choice(name, ignored_flags) >= 0;
        if (!is_ignored)
            rf_byte_buffer_append(text, *argv, strlen(*argv) + 1);
    }
}

bool rf_batch_setup_init(struct batch_setup *setup, const struct batch_desc *desc, struct rf_error *error) {
    const char *pattern = desc->options.output_path, *placeholder = strstr(pattern, BATCH_NAME_PLACEHOLDER);
    if (!placeholder)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "--out %s: with --models, the path needs " BATCH_NAME_PLACEHOLDER ", as in '" DEFAULT_BATCH_OUTPUT
                    "'",
                    pattern);
    const char *slash = memrchr(pattern, '/', (size_t)(placeholder - pattern));
    *setup =
        (struct batch_setup){.options = desc->options, .directory_length = slash ? (size_t)(slash + 1 - pattern) : 0};
    setup->options.resume = false; // a batch resumes by model, and not by frame
    desc->arguments->options.fit = FIT_VIEW;
    desc->arguments->allows_several_passes = true;
    if (!rf_output_select_kind(&setup->options, &desc->arguments->options, &setup->output_kind, error))
        return false;
    AUTO_BUFFER struct byte_buffer text = {};
    if (!rf_pool_run_single_task(load_placeholder, desc->arguments, &text, error))
        return false;
    rf_string_append_format(&text, "%s\n", VERSION);
    append_flags(&text, desc->argv);
    setup->flags_digest = rf_hash_compute_digest(text.items, text.count);
    return true;
}
