// Dark edges on a lit surface. Each triangle's UVs are (0, 0), (1, 0) and (0, 1).
vec4 shade(Surface s) {
    vec3 barycentrics = vec3(s.uv, 1.0 - s.uv.x - s.uv.y), edge_pixels = barycentrics / max(fwidth(barycentrics), 1e-9);
    float width = 0.3 + frame_size.y / 1440.0;
    s.color.rgb *= mix(0.04, 1.0, smoothstep(width - 0.6, width + 0.4, min(edge_pixels.x, min(edge_pixels.y, edge_pixels.z))));
    return vec4(lit(s), 1.0);
}
