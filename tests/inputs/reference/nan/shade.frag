#include "undefined.glsl"

vec4 shade(Surface s) { return vec4(vec3(compute_undefined(s.position.x)), 1.0); }
