#include "undefined.glsl"

void displace(inout Vertex v) { v.position.y += 0.01 * compute_undefined(v.position.x); }
