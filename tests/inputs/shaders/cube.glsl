void mainImage(out vec4 color, in vec2 coord) {
    color = texture(iChannel0, coord.x < 32.0 ? vec3(0, 1, 0) : vec3(0, 0, -1));
}
