void mainImage(out vec4 color, in vec2 fragCoord) {
    color = vec4(vec3(sqrt(fragCoord.x - 10.0 + iTime)), 1.0);
}
