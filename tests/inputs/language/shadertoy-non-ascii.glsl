// é
void mainImage(out vec4 c, vec2 p) {}
