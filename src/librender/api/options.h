// Validates the public struct rf_render_options, and converts it to struct shot_options.
#pragma once

#include <render-frames/render.h>

#include "shot/options.h"

// Shot options that borrow nothing from the caller.
struct owned_shot_options {
    struct shot_options options;
    struct string_list strings; // owns the strings in `options`
};

// Call rf_api_options_finish after a failure too.
[[nodiscard]] bool rf_api_options_init(struct owned_shot_options *owned, const struct rf_render_options *source,
                                       struct rf_error *error);
void rf_api_options_finish(struct owned_shot_options *owned);
