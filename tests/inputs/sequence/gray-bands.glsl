// Four bands, of 25, 75, 125 and 175 levels.
void mainImage(out vec4 color, in vec2 coordinates) {
    color = vec4((25.0 + 50.0 * floor(4.0 * coordinates.x / iResolution.x)) / 255.0);
}
