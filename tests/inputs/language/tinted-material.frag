#include "tint.glsl"
#include <noise.glsl>
vec4 shade(Surface s) {
    return vec4(tint * texture(image, s.uv).r + vec3(0, 0, s.depth / 9.0 + 0.0 * noise(s.position)), 1); }
