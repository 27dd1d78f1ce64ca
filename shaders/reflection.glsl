// The radiance that a flat surface reflects from its mirrored view; see view/reflection.h.
#if RF_HAS_REFLECTION
uniform sampler2D rf_reflection;

#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_REFLECTION_BLUR)
uniform sampler2D rf_reflection_blur;
uniform vec4 rf_reflection_rect;       // the first and the last pixel of rf_reflection
uniform vec4 rf_reflection_blur_rect;  // the origin of rf_reflection_blur in the frame, and 1 / its size there
uniform vec4 rf_reflection_normal;     // of the plane; the focal length in pixels
uniform mat3 rf_reflection_projection; // from a direction to homogeneous pixel coordinates

// A lookup at mip level n blurs with a standard deviation of 2^n pixels.
vec4 rf_sample_reflection_blur(vec2 pixel, float level) {
    return textureLod(rf_reflection_blur, (pixel - rf_reflection_blur_rect.xy) * rf_reflection_blur_rect.zw, level);
}

// A reflected object appears to blur and shift in proportion to its distance from the mirror. The lobe keeps its width
// in the plane of incidence, and narrows across it at grazing angles. Widths are standard deviations in pixels.
vec3 rf_sample_mirrored_view(vec3 normal, vec3 view, float roughness) {
    const float inner_tap = 0.447, outer_tap = 1.342; // four even taps with a variance of 1
    vec3 plane_normal = rf_reflection_normal.xyz;
    float max_width = RF_REFLECTION_LOBE_WIDTH * roughness * roughness * rf_reflection_normal.w;
    float distance_fraction = rf_sample_reflection_blur(rf_frag_coord.xy, log2(max(0.5 * max_width, 1.0))).a;
    vec3 projected = rf_reflection_projection * mix(-view, reflect(reflect(-view, normal), plane_normal), distance_fraction);
    vec3 projected_normal = rf_reflection_projection * plane_normal;
    vec2 center = clamp(RF_ORTHOGRAPHIC == 1 ? rf_frag_coord.xy + projected.xy : projected.xy / max(projected.z, RF_EPSILON), rf_reflection_rect.xy + 0.5, rf_reflection_rect.zw + 0.5);
    vec2 axis = projected_normal.xy - center * projected_normal.z + RF_EPSILON;
    axis *= inversesqrt(max(dot(axis, axis), RF_EPSILON * RF_EPSILON));

    vec2 widths = max_width * distance_fraction * vec2(1.0, abs(dot(plane_normal, view)));
    float tap_width = max(max(0.4 * widths.x, 0.7 * widths.y), 1.0), level = log2(tap_width);
    vec2 spreads = sqrt(max(widths * widths - tap_width * tap_width, 0.0));
    vec2 along = axis * spreads.x, across = vec2(-axis.y, axis.x) * spreads.y;
    vec4 sum = rf_sample_reflection_blur(center - outer_tap * along + across, level) + rf_sample_reflection_blur(center - inner_tap * along - across, level) +
               rf_sample_reflection_blur(center + inner_tap * along - across, level) + rf_sample_reflection_blur(center + outer_tap * along + across, level);
    vec3 sharp = rf_remove_non_finite(textureLod(rf_reflection, center / frame_size, 0.0).rgb);
    return mix(sharp, 0.25 * sum.rgb, min(widths.x * widths.x, 1.0));
}
#else
vec3 rf_sample_mirrored_view(vec3 normal, vec3 view, float roughness) {
    return rf_remove_non_finite(texelFetch(rf_reflection, ivec2(rf_frag_coord.xy), 0).rgb);
}
#endif

// The mirrored view includes the fog in front of the surface, which is applied to the surface's color again.
vec3 rf_sample_reflection(vec3 normal, vec3 view, float roughness) {
    const float min_transmittance = 1e-6;
    vec4 scattering = rf_get_surface_fog(rf_position);
    return (rf_sample_mirrored_view(normal, view, roughness) / rf_exposure - scattering.rgb) / max(scattering.a, min_transmittance);
}

void rf_evaluate_reflection(vec3 normal, vec3 view, float roughness) {
    rf_features.reflected = rf_sample_reflection(normal, view, roughness);
#if RF_HAS_FEATURE(RF_FEATURE_CLEARCOAT)
    rf_features.coat_reflected = rf_sample_reflection(rf_features.coat_normal, view, rf_features.coat_roughness);
#endif
}
#endif
