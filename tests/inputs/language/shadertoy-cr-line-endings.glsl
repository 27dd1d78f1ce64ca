// old line endsvoid mainImage( out vec4 c, vec2 p) { for (float i, d; i++ < 4.0 + iTime;) c += d += 0.05; }
