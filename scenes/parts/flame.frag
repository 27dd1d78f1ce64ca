// A flame on a sprite, with its base at the bottom. The motion repeats every 4 seconds.
uniform float time;

// Returns the temperature of one tongue: 1 at the center of its base, and 0 on its outline.
float compute_heat(vec2 point, float offset, float height, float phase) {
    float y = min(point.y / (height + 0.08 * sin(5.0 * phase)), 1.0);
    float sway = y * (0.17 * sin(7.0 * y - 6.0 * phase) + 0.08 * sin(13.0 * y - 11.0 * phase));
    float half_width = 1.35 * sqrt(y) * (1.0 - y); // 0 above the tip
    return (half_width - abs(point.x - offset * (0.6 + y) + sway)) / max(half_width, 0.001) * (1.0 - 0.6 * y) * height;
}

vec4 shade(Surface s) {
    vec2 point = vec2(2.0 * s.uv.x - 1.0, max(s.uv.y, 0.0));
    float phase = 1.5707963 * time;
    float heat = max(compute_heat(point, 0.0, 0.9, phase),
                     max(compute_heat(point, -0.33, 0.58, phase + 2.0), compute_heat(point, 0.33, 0.64, phase + 4.3)));
    vec3 color = mix(vec3(1.5, 0.14, 0.01), vec3(2.4, 0.9, 0.08), smoothstep(0.05, 0.35, heat));
    return vec4(mix(color, vec3(5.0, 3.6, 1.4), smoothstep(0.35, 0.7, heat)), smoothstep(0.0, 0.14, heat));
}
