#define shade swirled
#include <swirl.frag>
#undef shade

vec4 shade(Surface s) {
    return swirled(s) + vec4(vec3(0.2 * s.uv.x * step(0.43, distance(s.uv, vec2(0.5)))), 0.0);
}
