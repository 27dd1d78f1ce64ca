vec4 shade(Surface s) {
    s.color.rgb *= step(0.5, fract(8.0 * s.uv.x));
    return vec4(lit(s), 1.0);
}
