// Back-to-front sorting of the triangles of a blended mesh.
#pragma once

#include "view/view.h"

// Makes `sorted` a shallow copy of the mesh of `surface`, with the farthest triangle first. `sorted` owns only its
// index list, whose memory is reused.
void rf_sort_triangles(struct mesh *sorted, const struct view *view, const struct surface *surface);
