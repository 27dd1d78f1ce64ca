vec4 shade(Surface s) { return vec4(clamp(view_color(s.screen), 0.0, 1.0), 1.0); }
