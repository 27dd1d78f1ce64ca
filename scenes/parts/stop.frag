// The time-stop sphere: screen-space refraction with chromatic aberration and desaturation.
uniform float refraction, gray;
uniform float presence; // fades the effect in while the sphere is small

vec4 shade(Surface s) {
    vec3 normal = mat3(view_matrix) * s.normal;
    float f = 1.0 - abs(dot(s.normal, s.view)), f2 = f * f;
    vec2 offset = normal.xy * (refraction * (0.03 + 0.09 * f2) * presence);
    vec3 c = vec3(view_color(s.screen - 1.15 * offset).r, view_color(s.screen - offset).g,
                  view_color(s.screen - 0.85 * offset).b);
    float luma = dot(c, vec3(0.299, 0.587, 0.114));
    c = mix(c, luma / (1.0 + luma) * 0.85 * vec3(0.62, 0.78, 1.1), gray * presence) * (0.7 + 0.2 * (1.0 - f));
    float ripple = 0.5 + 0.5 * sin(26.0 * f + 1.5 * scene_time);
    return vec4(c + presence * f2 * (1.3 * f2 * vec3(1.0, 0.78, 0.4) + 0.05 * ripple * vec3(0.9, 0.7, 0.35)), 1.0);
}
