#include <lighting.glsl>

uniform float ripple;
uniform vec3 deep;

vec4 shade(Surface s) {
    float phase = 3.14159265 * scene_time;
    vec2 p = s.position.xz;
    vec2 slope = 0.04 * ripple * vec2(sin(5.0 * p.x + 3.0 * p.y + phase), sin(9.0 * p.y - 2.0 * p.x + 2.0 * phase));
    s.normal = normalize(vec3(slope.x, 1.0, slope.y));

    vec2 refracted_uv = s.screen + 0.1 * slope;
    float thickness = max(view_depth(refracted_uv) - s.depth, 0.0); // of the water along the view ray
    vec3 refraction = mix(deep, view_color(refracted_uv), exp(-1.1 * thickness));
    return vec4(mix(refraction, mirror_color(s.screen + 0.1 * slope), fresnel(s, 0.05)), 1.0);
}
