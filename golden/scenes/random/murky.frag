// Reads both the color and the depth of its view, at a position that wanders.
vec4 shade(Surface s) {
    vec2 position = s.screen + 0.02 * sin(20.0 * s.screen.yx);
    return vec4(view_color(position) * (0.5 + 0.5 * min(s.depth / view_depth(position), 1.0)), 1.0);
}
