// Converts a pixel of a finished image to display color.
uniform vec4 rf_color; // an exact background, premultiplied

vec4 rf_to_display(vec4 stored) {
#if RF_SOURCE_FORMAT != RF_FORMAT_HDR_COLOR
    return stored;
#elif RF_HAS_BACKGROUND
    const float min_coverage = 1e-6;
    float coverage = clamp(max(stored.a, rf_max3(stored.rgb) / rf_exposure), min_coverage, 1.0); // additive light over nothing counts as coverage
    return vec4(rf_tonemap(stored.rgb / coverage) * coverage, coverage) + rf_color * (1.0 - coverage);
#else
    return vec4(rf_tonemap(stored.rgb), stored.a);
#endif
}
