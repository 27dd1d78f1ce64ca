#include "suite/rendered_frame.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "scene/input.h"
#include "suite/argv.h"
#include "suite/frame_check.h"

static bool render_object_map(const struct case_state *state, double time, struct object_map *map) {
    struct shot_cache *cache = &state->suite->library.cache;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list argv = rf_argv_copy(&state->setup.shot_argv);
    rf_string_list_append(&argv, "--pass=id");
    struct cached_shot *cached = rf_shot_cache_get(cache, &argv, state->error);
    if (!cached)
        return false;
    if (!rf_shot_cache_render(cache, cached, time, &map->ids, state->error))
        return false;
    cached->shot.settings.frame.opaque_portals = true;
    bool is_rendered = rf_shot_cache_render(cache, cached, time, &map->portal_ids, state->error);
    cached->shot.settings.frame.opaque_portals = false;
    if (is_rendered)
        rf_object_map_collect_names(map, cached->shot.scene);
    return is_rendered;
}

// Absolute paths and built-in files are omitted, because a copy of the suite does not include them.
static void collect_input_digests(const struct scene *scene, struct golden_proposal *proposal) {
    proposal->has_inputs = true;
    LIST_FOR_EACH (input, scene->inputs)
        if (*input->path != '/' && strncmp(input->path, BUILT_IN_PREFIX, strlen(BUILT_IN_PREFIX)) != 0)
            LIST_PUSH(proposal->inputs,
                      (struct input_digest){.path = rf_string_duplicate(input->path), .digest = input->digest});
}

// The command renders a single frame, so --frames, which sets a turntable's speed, is replaced by --duration.
static char *format_render_command(const struct case_state *state, const struct shot *shot, double time) {
    struct byte_buffer command = {};
    AUTO_STRING char *directory = rf_path_get_directory(state->suite->request->path);
    rf_string_append_format(&command, "(cd");
    rf_string_append_shell_argument(&command, directory);
    rf_string_append_format(&command, " && render-frames");
    LIST_FOR_EACH (argument, state->setup.shot_argv)
        if (strncmp(*argument, "--frames=", strlen("--frames=")) != 0 &&
            strncmp(*argument, "--start=", strlen("--start=")) != 0)
            rf_string_append_shell_argument(&command, *argument);
    double duration_seconds = rf_shot_frames_to_seconds(shot, (size_t)shot->options->frame_count);
    if (duration_seconds > 0)
        rf_string_append_format(&command, " --duration %.17g", duration_seconds);
    rf_string_append_format(&command, " --start %.15g --out actual.png)", time);
    return (char *)command.items;
}

bool rf_rendered_frame_check(struct case_state *state, const struct golden_frame *frame) {
    struct shot_cache *cache = &state->suite->library.cache;
    struct cached_shot *cached = rf_shot_cache_get(cache, &state->setup.shot_argv, state->error);
    if (!cached)
        return false;
    [[gnu::cleanup(rf_frame_check_finish)]] struct frame_check check = {
        .state = state,
        .name = frame->name,
        .file_name = frame->file_name,
        .image_name = frame->file_name,
        .sequence_name = state->test_case->frames.count > 1 ? state->test_case->name : nullptr};
    double time = isnan(frame->time) ? rf_shot_get_time(&cached->shot, frame->index) : frame->time;
    if (!rf_shot_cache_render(cache, cached, time + state->setup.time_offset_seconds, &check.image, state->error))
        return false;
    if (!rf_frame_check_compare(&check))
        return false;
    if (check.entry->passed || !state->writes_files)
        return true;
    check.driver = cache->context.driver_description;
    check.entry->render_command = format_render_command(state, &cached->shot, time);
    collect_input_digests(cached->shot.scene, &check.proposal);
    if (!cached->shot.options->shader && !render_object_map(state, time, &check.object_map))
        return false;
    return rf_frame_check_handle_failure(&check);
}
