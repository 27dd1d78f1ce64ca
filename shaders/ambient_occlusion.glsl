// The image of screen-space ambient occlusion, which lighting_filter.frag computes. A texel is one float: a depth whose
// low mantissa bits hold the occluded fraction of the ambient light, from 0 to 2.
#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_OCCLUSION) || RF_FILTER == RF_FILTER_OCCLUSION
uniform sampler2D rf_screen_occlusion;
uniform vec4 rf_occlusion_rect; // the first and the last texel
uniform vec4 rf_occlusion_parameters;
#define rf_occlusion_texels_per_pixel rf_occlusion_parameters.x
#define rf_occlusion_texel_angle rf_occlusion_parameters.y
#define rf_occlusion_radius rf_occlusion_parameters.z
#define rf_occlusion_strength rf_occlusion_parameters.w

const int RF_OCCLUSION_BITS = 0x1FF;
const float RF_OCCLUSION_STEPS = 255.0;
// Before the blur, a texel's few samples may give more than 1, or no estimate.
const float RF_MAX_OCCLUSION = 1.9, RF_UNKNOWN_OCCLUSION = 2.0;

float rf_pack_occlusion(float depth, float occlusion) {
    return intBitsToFloat(floatBitsToInt(depth) & ~RF_OCCLUSION_BITS | int(clamp(occlusion, 0.0, 2.0) * RF_OCCLUSION_STEPS + 0.5));
}

// Returns the depth and the occlusion.
vec2 rf_fetch_occlusion(vec2 texel) {
    float value = texelFetch(rf_screen_occlusion, ivec2(texel), 0).r;
    return vec2(value, float(floatBitsToInt(value) & RF_OCCLUSION_BITS) * (1.0 / RF_OCCLUSION_STEPS));
}

// Returns the width of a texel at `depth`, but at least the precision of a packed depth.
float rf_get_occlusion_texel_size(float depth) {
    const float depth_precision = 1.0 / 16384.0;
    return RF_ORTHOGRAPHIC == 1 ? rf_occlusion_texel_angle + depth * depth_precision : depth * max(rf_occlusion_texel_angle, depth_precision);
}

// Returns the fraction of the ambient light that reaches a fragment: a bilinear mean of the texels that lie on its
// surface, so that none bleeds across a silhouette.
float rf_sample_screen_occlusion(vec2 pixel, float depth, float NoV) {
    const float min_weight = 0.01, min_cosine = 0.05;
    vec2 position = (pixel - 0.5) * rf_occlusion_texels_per_pixel, corner = floor(position), t = position - corner;
    vec4 texels = clamp(corner.xyxy + vec4(0.0, 0.0, 1.0, 1.0), rf_occlusion_rect.xyxy, rf_occlusion_rect.zwzw);
    vec2 a = rf_fetch_occlusion(texels.xy), b = rf_fetch_occlusion(texels.zy), c = rf_fetch_occlusion(texels.xw), d = rf_fetch_occlusion(texels.zw);
    float cosine = max(NoV, min_cosine), inverse_tolerance = cosine / (rf_get_occlusion_texel_size(depth) * (1.5 + cosine));
    vec4 weights = (vec4(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4(1.0 - t.yy, t.yy) + min_weight) * clamp(2.0 - abs(vec4(a.x, b.x, c.x, d.x) - depth) * inverse_tolerance, 0.0, 1.0);
    return max(1.0 - rf_occlusion_strength * dot(weights, vec4(a.y, b.y, c.y, d.y)) / max(dot(weights, vec4(1.0)), min_weight), 0.0);
}
#endif
