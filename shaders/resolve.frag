// Resolves the samples of a pixel. For display output, samples are tone-mapped before they are averaged, so that bright
// edges stay antialiased.
layout(location = 0) out vec4 rf_frag_color;

#if RF_SAMPLE_COUNT > 1
uniform highp sampler2DMS rf_samples, rf_display_layer, rf_aperture;
#else
uniform sampler2D rf_samples, rf_display_layer, rf_aperture;
#endif

#define RF_HAS_DISPLAY_LAYER ((RF_INPUT_MASK >> RF_INPUT_DISPLAY_LAYER) & 1)

// Where the edge of this view's aperture crosses a pixel, only the samples inside the aperture count.
float rf_get_sample_weight(ivec2 pixel, int index) {
    const float outside_weight = 1e-4; // nonzero, for a pixel with no sample inside
    return RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_APERTURE) && texelFetch(rf_aperture, pixel, index).r < 1.0 ? outside_weight : 1.0;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.x, gl_FragCoord.y - rf_first_row); // in rf_samples
    const vec4 full_coverage = vec4(0.0, 0.0, 0.0, 1.0);                // subtracted before summing, so that an alpha of 1 stays exact
    vec4 stored_sum = vec4(0.0), display_sum = vec4(0.0), composite_sum = vec4(0.0);
    float min_depth = 0.0, weight_sum = 0.0;
    for (int i = 0; i < RF_SAMPLE_COUNT; i++) {
        vec4 value = texelFetch(rf_samples, pixel, i), color = clamp(rf_to_display(value), 0.0, 1.0);
        float weight = rf_get_sample_weight(pixel, i);
        weight_sum += weight;
        stored_sum += (value - full_coverage) * weight;
        display_sum += color * weight;
        min_depth = i == 0 ? value.r : min(min_depth, value.r);
#if RF_HAS_DISPLAY_LAYER
        vec4 layer = texelFetch(rf_display_layer, pixel, i);
        composite_sum += min(color * (1.0 - layer.a) + layer, 1.0) * weight;
#endif
    }
    float scale = 1.0 / weight_sum;
#if RF_FORMAT == RF_FORMAT_LINEAR_DEPTH
    rf_frag_color = vec4(min_depth);
#elif RF_FORMAT != RF_FORMAT_HDR_COLOR
    rf_frag_color = (RF_HAS_DISPLAY_LAYER == 1 ? composite_sum : display_sum) * scale;
#elif RF_HAS_DISPLAY_LAYER
    rf_frag_color = stored_sum * scale + full_coverage + vec4(rf_inverse_tonemap(composite_sum.rgb * scale) - rf_inverse_tonemap(display_sum.rgb * scale), 0.0);
#else
    rf_frag_color = stored_sum * scale + full_coverage;
#endif
}
