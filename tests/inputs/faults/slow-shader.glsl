void mainImage(out vec4 c, in vec2 p) { c = vec4(p, p); while (c.x != 7.5) c = sin(c + iTime); }
