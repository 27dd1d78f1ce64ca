// Vertices 0 to 2 are one triangle that covers the viewport, since llvmpipe would shade the diagonal of a rectangle
// twice. The later vertices are the ends of wide lines: the block boundaries on the center line of each strip.
void main() {
#if RF_UNIFORMS_AS_VARYINGS
    rf_forward_uniforms();
    rf_view_rays = rf_view_rays_uniform;
    rf_first_texel = rf_first_texel_uniform;
#endif
    const int vertices_per_strip = RF_FRAGMENT_LIST_WIDTH / 4 + 1;
    vec2 pixel = 4.0 * vec2(gl_VertexID % vertices_per_strip, gl_VertexID / vertices_per_strip) - vec2(0.0, 2.0);
    vec2 line_end = 2.0 * pixel / vec2(RF_FRAGMENT_LIST_WIDTH, RF_FRAGMENT_LIST_HEIGHT) - 1.0;
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    gl_Position = vec4(gl_VertexID < 3 ? corner : line_end, 0.0, 1.0);
}
