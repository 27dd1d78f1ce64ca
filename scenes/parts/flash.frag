// A radial glow that fades out toward the floor at y = 0, which would otherwise cut it with a hard edge.
vec4 shade(Surface s) {
    vec2 offset = 2.0 * s.uv - 1.0;
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    return vec4(s.color.rgb, s.color.a * falloff * falloff * falloff * smoothstep(0.0, 0.7, s.position.y));
}
