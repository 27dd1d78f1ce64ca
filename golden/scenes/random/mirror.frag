// Brightens the mirrored view, which magnifies any error in it.
vec4 shade(Surface s) {
    return vec4(3.0 * mirror_color(s.screen + 0.005 * sin(30.0 * s.uv)), 1.0);
}
