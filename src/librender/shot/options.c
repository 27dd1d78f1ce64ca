#include "shot/options.h"

#include "base/file.h"

struct shot_options rf_shot_options_get_defaults(void) {
    return (struct shot_options){
        .size = {.width = 1280, .height = 720},
        .sample_count_log4 = 1,
        .start_seconds = NAN,
        .exposure = NAN,
        .view_height = NAN,
        .environment_rotation = NAN,
        .turntable = {.elevation = 15, .yaw = NAN, .fov = NAN, .zoom = 1, .padding = DEFAULT_TURNTABLE_PADDING}};
}

double rf_shot_options_get_start(const struct shot_options *options) {
    return isnan(options->start_seconds) ? 0 : options->start_seconds;
}

void rf_shot_options_finish(struct shot_options *options) {
    rf_settings_finish(&options->settings);
    rf_string_list_finish(&options->hidden_objects);
}

bool rf_shot_options_fits_one_view(const struct shot_options *options) {
    return options->fit == FIT_VIEW && (options->is_still || options->frame_count == 1);
}

const char *rf_shot_options_get_camera_file(const struct shot_options *options) {
    return options->camera && rf_path_has_extension(options->camera, "lua") ? options->camera : nullptr;
}
