vec4 shade(Surface s) { return vec4(lit(s), 1.0); }
