// Selects the fixed-function state of a draw.
#pragma once

#include "lower/draw_context.h"

// Returns the value for context->guard_band_pixels.
int rf_pipeline_get_guard_band(const struct draw_context *context);
struct output_state rf_pipeline_select_output_state(const struct draw_context *context);
struct raster_state rf_pipeline_select_raster_state(const struct draw_context *context);
