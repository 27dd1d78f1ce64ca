vec4 shade(Surface s) { return vec4(view_color(s.screen), 1.0); }
