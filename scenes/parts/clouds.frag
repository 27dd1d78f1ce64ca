// A zenith-to-horizon gradient sky, with a sun or moon disc and one cloud layer.
#include <noise.glsl>

uniform vec3 zenith, horizon, cloud, glow;
uniform vec3 sun; // the direction toward the sun; need not be normalized

vec3 sky(vec3 direction) {
    float height = max(direction.y, 0.0), sun_distance = 1.0 - dot(direction, normalize(sun));
    vec2 cloud_uv = direction.xz / (height + 0.18);
    float coverage = smoothstep(0.5, 0.85, 0.7 * noise(1.6 * cloud_uv) + 0.3 * noise(5.3 * cloud_uv)) *
                     smoothstep(0.0, 0.12, height);
    vec3 clear_sky = mix(horizon, zenith, height * 1.2 / (height + 0.2)) +
                     glow * (4.0 * smoothstep(0.0009, 0.0007, sun_distance));
    return mix(clear_sky, cloud, 0.85 * coverage) + glow * (0.004 / (sun_distance + 0.008));
}
