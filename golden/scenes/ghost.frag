// Reproduces the ghosting of a lens that samples the finished frame: objects appear twice.
uniform float offset;

vec4 shade(Surface s) {
    return vec4(max(view_color(s.screen), view_color(s.screen + vec2(offset, 0.0))), 1.0);
}
