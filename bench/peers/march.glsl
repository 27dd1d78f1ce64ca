// Rounded blocks on a floor, ray-marched, with soft shadows.
float scene(vec3 p) {
    vec3 cell = vec3(mod(p.x, 3.0) - 1.5, p.y - 0.6 - 0.2 * sin(iTime + floor(p.x / 3.0)), mod(p.z, 3.0) - 1.5);
    return min(p.y, length(max(abs(cell) - 0.4, 0.0)) - 0.15);
}

float shadow(vec3 origin, vec3 sun) {
    float light = 1.0, t = 0.05;
    for (int i = 0; i < 24 && t < 6.0; i++) {
        float d = scene(origin + t * sun);
        light = min(light, 8.0 * d / t);
        t += max(d, 0.03);
    }
    return clamp(light, 0.0, 1.0);
}

void mainImage(out vec4 color, in vec2 fragCoord) {
    vec3 eye = vec3(0, 2.2, -iTime), sun = normalize(vec3(2, 3, 1));
    vec3 ray = normalize(vec3((2.0 * fragCoord - iResolution.xy) / iResolution.y - vec2(0, 0.5), -1.8));
    float t = 0.0;
    for (int i = 0; i < 80 && t < 40.0; i++) {
        float d = scene(eye + t * ray);
        if (d < 0.001 * t)
            break;
        t += d;
    }
    vec3 p = eye + t * ray;
    vec2 e = vec2(0.002, 0);
    vec3 normal = normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
    vec3 light = vec3(1, 0.8, 0.6) * max(dot(normal, sun), 0.0) * shadow(p, sun) + vec3(0.1, 0.15, 0.25);
    color = vec4(sqrt(mix(vec3(0.5, 0.6, 0.8), 0.7 * light, exp(-0.005 * t * t))), 1);
}
