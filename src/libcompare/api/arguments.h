// Validates the arguments of the public entry points, so that the code below them can trust its inputs.
// <render-frames/compare.h> states the requirements. `name` identifies the argument in error messages.
#pragma once

#include <render-frames/compare.h>

[[nodiscard]] bool rf_arguments_check_path(const char *path, const char *name, struct rf_error *error);
[[nodiscard]] bool rf_arguments_check_view(const struct rf_image_view *view, const char *name, struct rf_error *error);
// Copies valid options to `options`, or the defaults if `argument` is nullptr.
[[nodiscard]] bool rf_arguments_resolve_options(const struct rf_compare_options *argument,
                                                struct rf_compare_options *options, struct rf_error *error);
