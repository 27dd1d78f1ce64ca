// The filters of bloom and depth of field. pass/effect.c chains them.
layout(location = 0) out vec4 rf_frag_color;

uniform sampler2D rf_view, rf_view_depth, rf_downsampled, rf_coc, rf_display_layer;
uniform float rf_source_scale;     // pixels of rf_downsampled for each pixel of the target
uniform vec2 rf_source_texel_size; // 1 / the size of rf_downsampled
uniform float rf_bloom_strength;

// struct resample_parameters and struct dof_parameters in pass/pass.h.
uniform vec4 rf_resample, rf_dof;
#define rf_tap_offset rf_resample.x
#define rf_threshold rf_resample.y
#define rf_tap_weight rf_resample.z
#define rf_view_weight rf_resample.w
#define rf_focus_distance rf_dof.x
#define rf_coc_at_infinity rf_dof.y
#define rf_max_coc rf_dof.z
#define rf_downsample_factor rf_dof.w

#define RF_FETCH(image) texelFetch(image, ivec2(gl_FragCoord.xy), 0)

// `offset` is in pixels of rf_downsampled.
vec2 rf_get_source_uv(vec2 offset) {
    return (gl_FragCoord.xy * rf_source_scale + offset) * rf_source_texel_size;
}

// Returns the signed radius of the circle of confusion (CoC) in downsampled pixels: negative in front of the focus.
float rf_compute_coc(float depth) {
    return max(rf_coc_at_infinity * (1.0 - rf_focus_distance / depth), -rf_max_coc);
}

#if RF_FILTER == RF_FILTER_RESAMPLE
// One of four bilinear taps. Only the radiance above rf_threshold is kept.
vec4 rf_sample_tap(vec2 direction) {
    vec4 color = max(textureLod(rf_downsampled, rf_get_source_uv(direction * rf_tap_offset), 0.0), 0.0);
    return color * (1.0 - min(rf_threshold / max(rf_max3(color.rgb), 1e-20), 1.0));
}

vec4 rf_apply_filter() {
    vec4 sum = (rf_sample_tap(vec2(-1.0, -1.0)) + rf_sample_tap(vec2(1.0, -1.0)) + rf_sample_tap(vec2(-1.0, 1.0)) + rf_sample_tap(vec2(1.0, 1.0))) * (0.25 * rf_tap_weight);
    return RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_VIEW) ? sum + RF_FETCH(rf_view) * rf_view_weight : sum;
}
#elif RF_FILTER == RF_FILTER_LIMIT_OUTLIERS
vec4 rf_apply_filter() {
    vec4 color = RF_FETCH(rf_downsampled);
    float peak = rf_max3(color.rgb), threshold = rf_threshold, bright_count = -1.0; // the loop counts the pixel itself too
    for (int i = peak > threshold ? 0 : 9; i < 9; i++) {
        vec2 offset = vec2(i - 3 * (i * 11 >> 5), i * 11 >> 5) - 1.0; // i % 3 and i / 3
        bright_count += clamp(rf_max3(textureLod(rf_downsampled, rf_get_source_uv(offset), 0.0).rgb) / threshold, 0.0, 1.0);
    }
    return peak > threshold ? color * min(threshold * pow(RF_BLOOM_OUTLIER_GROWTH, bright_count) / peak, 1.0) : color;
}
#elif RF_FILTER == RF_FILTER_COC
vec4 rf_apply_filter() {
    float min_depth = RF_SKY_DEPTH;
    int factor = int(rf_downsample_factor);
    for (int y = 0; y < factor; y++)
        for (int x = 0; x < factor; x++) {
            ivec2 pixel = ivec2(gl_FragCoord.xy) * factor + ivec2(x, y);
            min_depth = min(min_depth, texelFetch(rf_view_depth, min(pixel, textureSize(rf_view_depth, 0) - 1), 0).r);
        }
    return vec4(rf_compute_coc(min_depth));
}
#elif RF_FILTER == RF_FILTER_GATHER || RF_FILTER == RF_FILTER_DILATE_COC
// Scatter-as-gather along a golden-angle spiral. A tap contributes if its CoC covers this pixel; otherwise the running
// mean replaces it. A farther tap cannot spread over a sharper pixel. FILTER_DILATE_COC returns the mean radius. A
// sharp pixel does not need its own blur, so it stores the blurred background for its neighbors to read.
vec4 rf_apply_filter() {
    const mat2 golden_angle_rotation = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);
    const float taps_per_squared_radius = 1.5, epsilon = 1e-4;
    float center_coc = RF_FETCH(rf_coc).r, mean_radius = abs(center_coc), tap_count = ceil(taps_per_squared_radius * rf_max_coc * rf_max_coc);
    vec4 mean = RF_FETCH(rf_downsampled), background = epsilon * mean;
    vec2 direction = vec2(1.0, 0.0), max_position = vec2(textureSize(rf_coc, 0)) - 0.5;
    float weight_sum = epsilon;
    for (float i = 1.0; i <= tap_count; i++, direction = golden_angle_rotation * direction) {
        float distance = sqrt(i / taps_per_squared_radius);
        ivec2 pixel = ivec2(clamp(gl_FragCoord.xy + direction * distance, vec2(0.0), max_position));
        float coc = texelFetch(rf_coc, pixel, 0).r, radius = coc > center_coc ? min(abs(coc), abs(center_coc)) : abs(coc);
        float blend = clamp(radius - distance + 0.5, 0.0, 1.0) / (i + 1.0), weight = clamp(coc - distance + 0.5, 0.0, 1.0);
        vec4 value = texelFetch(rf_downsampled, pixel, 0);
        mean = mix(mean, value, blend);
        mean_radius = mix(mean_radius, radius, blend);
        background += value * weight;
        weight_sum += weight;
    }
    return RF_FILTER == RF_FILTER_DILATE_COC ? vec4(mean_radius) : mix(background / weight_sum, mean, smoothstep(0.0, 0.75, mean_radius));
}
#elif RF_FILTER == RF_FILTER_BLOOM_COMPOSITE
vec4 rf_apply_filter() {
    vec4 color = RF_FETCH(rf_view);
    return vec4(min(color.rgb + rf_bloom_strength * textureLod(rf_downsampled, rf_get_source_uv(vec2(0.0)), 0.0).rgb, RF_MAX_RADIANCE), color.a);
}
#elif RF_FILTER == RF_FILTER_DISPLAY_LAYER
// The display color that rf_view adds to rf_downsampled.
vec4 rf_apply_filter() {
    return vec4(max(rf_tonemap(RF_FETCH(rf_view).rgb) - rf_tonemap(RF_FETCH(rf_downsampled).rgb), 0.0), 0.0);
}
#else
// The downsampled image is blurred by at least about one of its pixels, so a smaller CoC blends it with the sharp
// image.
vec4 rf_apply_filter() {
    vec2 uv = rf_get_source_uv(vec2(0.0));
    float center_coc = abs(rf_compute_coc(RF_FETCH(rf_view_depth).r)), mean_radius = textureLod(rf_coc, uv, 0.0).r;
    float blend = smoothstep(0.5 / rf_downsample_factor, 1.25, max(center_coc, mean_radius));
    vec4 color = mix(RF_FETCH(rf_view), textureLod(rf_downsampled, uv, 0.0), blend);
#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_DISPLAY_LAYER)
    vec3 display_color = rf_tonemap(color.rgb);
    color.rgb += rf_inverse_tonemap(display_color + RF_FETCH(rf_display_layer).rgb) - rf_inverse_tonemap(display_color);
#endif
    return color;
}
#endif

void main() {
    rf_frag_color = RF_FORMAT == RF_FORMAT_DISPLAY_COLOR ? rf_to_display(rf_apply_filter()) : rf_apply_filter();
}
