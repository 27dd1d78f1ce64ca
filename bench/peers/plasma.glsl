// A cheap plasma pattern, so that start-up and output dominate the time.
void mainImage(out vec4 color, in vec2 fragCoord) {
    vec2 p = 6.0 * fragCoord / iResolution.y;
    color = vec4(0.5 + 0.5 * cos(sin(p.x + iTime) + sin(p.y - iTime) + vec3(0, 2, 4)), 1);
}
