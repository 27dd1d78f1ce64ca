// Shades a pixel once where adjacent triangles of a dense mesh share it. MSAA shades each triangle at the pixel's
// center, so triangles with a common vertex, whose attributes are continuous, give nearly the same color.
#pragma once

#include "visibility/visibility_buffer.h"

// Returns true for a draw whose coverages may merge.
bool rf_coverage_merge_supports_draw(const struct view *view, const struct draw *draw, enum draw_role role);
// Merges the buffer's last coverages, which are those of one tile. The samples of a shared pixel move to the first
// triangle that has the pixel, and coverages that become empty are removed.
void rf_coverage_merge_tile(struct visibility_buffer *buffer, size_t first_coverage);
