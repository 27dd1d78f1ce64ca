// Samples a portal's view at the coordinates that its mapping gives.
vec4 shade(Surface s) {
    return vec4(view_color(s.lookup), 1.0);
}
