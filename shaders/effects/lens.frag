// A clear lens, tinted by its color. Lookups are offset by at most 0.06 of the frame.
vec4 shade(Surface s) {
    vec2 slope = (mat3(view_matrix) * s.normal).xy;
    return vec4(view_color(s.screen - 0.06 * slope) * s.color.rgb + s.emissive, s.color.a);
}
