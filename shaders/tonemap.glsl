// The operators of scene/tone_mapping.h. rf_apply_tone_curve maps exposed radiance to linear display color.
// rf_invert_tone_curve is its inverse: a color outside the curve's range yields negative radiance, which still maps
// back to that color. A vector times a matrix applies the rows that C lists.
float rf_min3(vec3 c) {
    return min(c.r, min(c.g, c.b));
}

float rf_max3(vec3 c) {
    return max(c.r, max(c.g, c.b));
}

#if RF_TONE_MAPPING == RF_TONE_MAPPING_NEUTRAL
const float RF_HEADROOM = 1.0 - RF_TONEMAP_SHOULDER;

vec3 rf_apply_tone_curve(vec3 c) {
    float toe = clamp(rf_min3(c), 0.0, RF_TONEMAP_TOE);
    c -= toe - 0.5 / RF_TONEMAP_TOE * toe * toe;
    float peak = max(rf_max3(c), RF_TONEMAP_SHOULDER);
    float new_peak = 1.0 - RF_HEADROOM * RF_HEADROOM / (peak + (RF_HEADROOM - RF_TONEMAP_SHOULDER));
    float saturation = 1.0 / (RF_TONEMAP_DESATURATION * (peak - new_peak) + 1.0);
    return c * (saturation * new_peak / peak) + (new_peak - saturation * new_peak);
}

#if RF_INPUT_MASK
vec3 rf_invert_tone_curve(vec3 c) {
    float new_peak = max(rf_max3(c), RF_TONEMAP_SHOULDER);
    float peak = RF_HEADROOM * RF_HEADROOM / (1.0 - new_peak) - (RF_HEADROOM - RF_TONEMAP_SHOULDER);
    float saturation = 1.0 / (RF_TONEMAP_DESATURATION * (peak - new_peak) + 1.0);
    c = (c - (new_peak - saturation * new_peak)) * (peak / (saturation * new_peak));
    float toe = clamp(rf_min3(c), 0.0, RF_TONEMAP_TOE / 2.0);
    return c + (sqrt(2.0 * RF_TONEMAP_TOE * toe) - toe);
}
#endif

#elif RF_TONE_MAPPING == RF_TONE_MAPPING_AGX
const mat3 RF_AGX_INPUT = mat3(RF_REC2020_FROM_SRGB) * mat3(RF_AGX_INSET);
const float RF_MIN_LOGARITHM_ARGUMENT = 1e-10;

vec3 rf_evaluate_agx_sigmoid(vec3 x, out vec3 slope) {
    const float k[7] = float[](RF_AGX_SIGMOID);
    slope = k[1] + x * (2.0 * k[2] + x * (3.0 * k[3] + x * (4.0 * k[4] + x * (5.0 * k[5] + x * (6.0 * k[6])))));
    return k[0] + x * (k[1] + x * (k[2] + x * (k[3] + x * (k[4] + x * (k[5] + x * k[6])))));
}

vec3 rf_apply_tone_curve(vec3 c) {
    vec3 stops = log2(max(c * RF_AGX_INPUT, RF_MIN_LOGARITHM_ARGUMENT)), slope;
    c = rf_evaluate_agx_sigmoid(clamp((stops - RF_AGX_MIN_STOPS) / RF_AGX_RANGE_STOPS, 0.0, 1.0), slope) * mat3(RF_AGX_OUTSET);
    return clamp(pow(max(c, RF_MIN_LOGARITHM_ARGUMENT), vec3(RF_AGX_GAMMA)) * inverse(mat3(RF_REC2020_FROM_SRGB)), 0.0, 1.0);
}

vec3 rf_invert_tone_curve(vec3 c) {
    c = pow(max(c * mat3(RF_REC2020_FROM_SRGB), RF_MIN_LOGARITHM_ARGUMENT), vec3(1.0 / RF_AGX_GAMMA)) * inverse(mat3(RF_AGX_OUTSET));
    vec3 x = vec3(RF_AGX_INFLECTION), slope;
    for (int i = 0; i < RF_AGX_NEWTON_STEP_COUNT; i++) {
        vec3 residual = rf_evaluate_agx_sigmoid(x, slope) - c;
        x = clamp(x - residual / slope, 0.0, 1.0);
    }
    return exp2(x * RF_AGX_RANGE_STOPS + RF_AGX_MIN_STOPS) * inverse(RF_AGX_INPUT);
}

#elif RF_TONE_MAPPING == RF_TONE_MAPPING_ACES
vec3 rf_apply_tone_curve(vec3 c) {
    const vec3 n = vec3(RF_ACES_NUMERATOR), d = vec3(RF_ACES_DENOMINATOR);
    vec3 x = max(c * (mat3(RF_ACES_INPUT) * RF_ACES_EXPOSURE), 0.0);
    return clamp(((n.x + x * (n.y + x * n.z)) / (d.x + x * (d.y + x * d.z))) * mat3(RF_ACES_OUTPUT), 0.0, 1.0);
}

vec3 rf_invert_tone_curve(vec3 color) {
    const vec3 n = vec3(RF_ACES_NUMERATOR), d = vec3(RF_ACES_DENOMINATOR);
    vec3 y = color * inverse(mat3(RF_ACES_OUTPUT)), a = n.z - y * d.z, b = n.y - y * d.y, c = n.x - y * d.x;
    return ((sqrt(b * b - 4.0 * a * c) - b) / (2.0 * a)) * inverse(mat3(RF_ACES_INPUT) * RF_ACES_EXPOSURE);
}

#else
#define rf_apply_tone_curve(c) clamp(c, 0.0, 1.0)
#define rf_invert_tone_curve(c) (c)
#endif
