vec4 shade(Surface s) {
    if (length(fract(4.0 * s.uv) - 0.5) < 0.3)
        discard;
    return vec4(0.5 + 0.5 * s.normal, 1.0);
}
