// A portal whose edge twists the view and glows. Its `reach` is 0.035 × swirl.
uniform float swirl;

vec4 shade(Surface s) {
    vec2 from_center = s.uv * 2.0 - 1.0;
    float r = max(length(from_center), 1e-6), w = smoothstep(0.45, 1.0, r) * swirl;
    vec2 ray = from_center / r; // the cosine and sine of the angle a
    vec2 offset = mat2(cos(1.57), sin(1.57), -sin(1.57), cos(1.57)) * ray * (w * 0.035 * (0.6 + 0.4 * sin(18.0 * r - 5.0 * scene_time)));

    // sin(5a + phase), by the multiple-angle formulas instead of atan.
    vec2 squared = ray * ray, fivefold = ray * (5.0 + squared * (16.0 * squared - 20.0));
    float phase = 12.0 * r - 4.0 * scene_time;
    float arm = 0.5 + 0.5 * (fivefold.y * cos(phase) + fivefold.x * sin(phase));

    vec3 glow = 2.0 * mix(vec3(0.6, 0.2, 1.0), vec3(0.2, 0.9, 1.0), arm);
    vec3 radiance = mix(view_color(s.lookup + offset), glow, w * w * (0.35 + 0.65 * arm));
    return vec4(radiance + vec3(0.9, 0.7, 1.0) * 1.5 * smoothstep(0.85, 1.0, r), 1.0);
}
