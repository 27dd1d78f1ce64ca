// A portal without a shader: copies its view pixel for pixel.
layout(location = 0) out vec4 rf_frag_color;

uniform sampler2D rf_view;

void main() {
    rf_load_fragment();
    rf_frag_color = texelFetch(rf_view, ivec2(rf_frag_coord.xy), 0);
#if RF_SOURCE_FORMAT != RF_FORMAT
    rf_frag_color.rgb = rf_inverse_tonemap(rf_frag_color.rgb / max(rf_frag_color.a, 1.0 / 255.0)) * rf_frag_color.a;
#endif
    rf_end_fragment();
}
