// Tone mapping on the CPU, as tonemap.glsl and display.glsl define it. The functions have no branches, so that loops
// over them vectorize. Radiance is linear and includes the exposure; display colors are sRGB-encoded, from 0 to 1.
#pragma once

#include "image/image.h"
#include "pass/pass.h"
#include "visibility/simd.h"

struct rgb {
    float r, g, b;
};

constexpr float TONEMAP_HEADROOM = 1 - TONEMAP_SHOULDER;

SIMD_INLINE struct rgb rf_tonemap_apply_neutral(struct rgb c) {
    float toe = glm_clamp(glm_min(c.r, glm_min(c.g, c.b)), 0, TONEMAP_TOE),
          offset = toe - 0.5F / TONEMAP_TOE * toe * toe;
    float peak = glm_max(glm_max(c.r, glm_max(c.g, c.b)) - offset, TONEMAP_SHOULDER);
    float new_peak = 1 - TONEMAP_HEADROOM * TONEMAP_HEADROOM / (peak + (TONEMAP_HEADROOM - TONEMAP_SHOULDER));
    float gain = new_peak / ((TONEMAP_DESATURATION * (peak - new_peak) + 1) * peak),
          lift = new_peak - gain * (peak + offset);
    return (struct rgb){.r = c.r * gain + lift, .g = c.g * gain + lift, .b = c.b * gain + lift};
}

SIMD_INLINE struct rgb rf_tonemap_invert_neutral(struct rgb c) {
    float new_peak = glm_max(glm_max(c.r, glm_max(c.g, c.b)), TONEMAP_SHOULDER);
    float peak = TONEMAP_HEADROOM * TONEMAP_HEADROOM / (1 - new_peak) - (TONEMAP_HEADROOM - TONEMAP_SHOULDER);
    float saturated = new_peak / (TONEMAP_DESATURATION * (peak - new_peak) + 1), gain = peak / saturated,
          lift = (saturated - new_peak) * gain;
    float toe = glm_clamp(glm_min(c.r, glm_min(c.g, c.b)) * gain + lift, 0, TONEMAP_TOE / 2);
    lift += sqrtf(2 * TONEMAP_TOE * toe) - toe;
    return (struct rgb){.r = c.r * gain + lift, .g = c.g * gain + lift, .b = c.b * gain + lift};
}

#define RGB_MAP(function, c) ((struct rgb){.r = function((c).r), .g = function((c).g), .b = function((c).b)})

// `m` is a 3×3 matrix by rows.
SIMD_INLINE struct rgb rf_rgb_transform(const float m[9], struct rgb c) {
    return (struct rgb){.r = m[0] * c.r + m[1] * c.g + m[2] * c.b,
                        .g = m[3] * c.r + m[4] * c.g + m[5] * c.b,
                        .b = m[6] * c.r + m[7] * c.g + m[8] * c.b};
}

// Applies the inverse of `m`, which the compiler computes for a constant matrix.
SIMD_INLINE struct rgb rf_rgb_transform_inverse(const float m[9], struct rgb c) {
    const float adjugate[9] = {m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
                               m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
                               m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3]};
    float scale = 1 / (m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6]);
    return rf_rgb_transform(adjugate, (struct rgb){.r = c.r * scale, .g = c.g * scale, .b = c.b * scale});
}

// libm's log2f and exp2f do not vectorize without -ffast-math. These series are accurate to 1e-5.
SIMD_INLINE float rf_tonemap_compute_log2(float value) {
    constexpr float min_value = 1e-10F;
    constexpr uint32_t sqrt_half_bits = 0x3F3504F3;
    uint32_t bits = rf_float_to_bits(glm_max(value, min_value));
    int32_t exponent = (int32_t)(bits - sqrt_half_bits) >> (FLT_MANT_DIG - 1);
    float mantissa = rf_float_from_bits(bits - ((uint32_t)exponent << (FLT_MANT_DIG - 1))),
          t = (mantissa - 1) / (mantissa + 1);
    return (float)exponent + 2 * GLM_LOG2Ef * t * (1 + t * t * (1.0F / 3 + t * t / 5));
}

// `value` must be from -126 to 127.
SIMD_INLINE float rf_tonemap_compute_exp2(float value) {
    constexpr int32_t exponent_bias = FLT_MAX_EXP - 1;
    int32_t biased_exponent = (int32_t)(value + (exponent_bias + 0.5F));
    float x = (value - (float)(biased_exponent - exponent_bias)) * GLM_LN2f;
    return rf_float_from_bits((uint32_t)biased_exponent << (FLT_MANT_DIG - 1)) *
           (1 + x * (1 + x * (1.0F / 2 + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120))))));
}

SIMD_INLINE float rf_agx_evaluate_sigmoid(float x) {
    static const float k[] = {AGX_SIGMOID};
    return k[0] + x * (k[1] + x * (k[2] + x * (k[3] + x * (k[4] + x * (k[5] + x * k[6])))));
}

SIMD_INLINE float rf_agx_apply_curve(float value) {
    return rf_agx_evaluate_sigmoid(glm_clamp_zo((rf_tonemap_compute_log2(value) - AGX_MIN_STOPS) / AGX_RANGE_STOPS));
}

SIMD_INLINE float rf_agx_invert_curve(float value) {
    static const float k[] = {AGX_SIGMOID};
    float x = AGX_INFLECTION;
#pragma GCC unroll 8
    for (int i = 0; i < AGX_NEWTON_STEP_COUNT; i++) {
        float slope = k[1] + x * (2 * k[2] + x * (3 * k[3] + x * (4 * k[4] + x * (5 * k[5] + x * (6 * k[6])))));
        x = glm_clamp_zo(x - (rf_agx_evaluate_sigmoid(x) - value) / slope);
    }
    return rf_tonemap_compute_exp2(x * AGX_RANGE_STOPS + AGX_MIN_STOPS);
}

SIMD_INLINE float rf_agx_decode_gamma(float value) {
    return rf_tonemap_compute_exp2(rf_tonemap_compute_log2(value) * AGX_GAMMA);
}

SIMD_INLINE float rf_agx_encode_gamma(float value) {
    return rf_tonemap_compute_exp2(rf_tonemap_compute_log2(value) / AGX_GAMMA);
}

SIMD_INLINE float rf_aces_apply_curve(float value) {
    static const float n[] = {ACES_NUMERATOR}, d[] = {ACES_DENOMINATOR};
    float x = glm_max(value * ACES_EXPOSURE, 0);
    return (n[0] + x * (n[1] + x * n[2])) / (d[0] + x * (d[1] + x * d[2]));
}

SIMD_INLINE float rf_aces_invert_curve(float value) {
    static const float n[] = {ACES_NUMERATOR}, d[] = {ACES_DENOMINATOR};
    float a = n[2] - value * d[2], b = n[1] - value * d[1], c = n[0] - value * d[0];
    return (sqrtf(b * b - 4 * a * c) - b) / (2 * ACES_EXPOSURE * a);
}

static const float REC2020_MATRIX[] = {REC2020_FROM_SRGB}, AGX_INSET_MATRIX[] = {AGX_INSET},
                   AGX_OUTSET_MATRIX[] = {AGX_OUTSET}, ACES_INPUT_MATRIX[] = {ACES_INPUT},
                   ACES_OUTPUT_MATRIX[] = {ACES_OUTPUT};

// The result is still linear. Pass `mapping` as a constant, through TONE_MAPPING_DISPATCH.
SIMD_INLINE struct rgb rf_tonemap_apply(enum tone_mapping mapping, struct rgb c) {
    if (mapping == TONE_MAPPING_NEUTRAL)
        return rf_tonemap_apply_neutral(c);
    if (mapping == TONE_MAPPING_AGX) {
        c = rf_rgb_transform(AGX_INSET_MATRIX, rf_rgb_transform(REC2020_MATRIX, c));
        c = rf_rgb_transform(AGX_OUTSET_MATRIX, RGB_MAP(rf_agx_apply_curve, c));
        c = rf_rgb_transform_inverse(REC2020_MATRIX, RGB_MAP(rf_agx_decode_gamma, c));
    } else if (mapping == TONE_MAPPING_ACES) {
        c = rf_rgb_transform(ACES_INPUT_MATRIX, c);
        c = rf_rgb_transform(ACES_OUTPUT_MATRIX, RGB_MAP(rf_aces_apply_curve, c));
    }
    return RGB_MAP(glm_clamp_zo, c);
}

SIMD_INLINE struct rgb rf_tonemap_invert(enum tone_mapping mapping, struct rgb c) {
    if (mapping == TONE_MAPPING_AGX) {
        c = rf_rgb_transform(REC2020_MATRIX, c);
        c = rf_rgb_transform_inverse(AGX_OUTSET_MATRIX, RGB_MAP(rf_agx_encode_gamma, c));
        c = rf_rgb_transform_inverse(AGX_INSET_MATRIX, RGB_MAP(rf_agx_invert_curve, c));
        return rf_rgb_transform_inverse(REC2020_MATRIX, c);
    }
    if (mapping == TONE_MAPPING_ACES) {
        c = rf_rgb_transform_inverse(ACES_OUTPUT_MATRIX, c);
        return rf_rgb_transform_inverse(ACES_INPUT_MATRIX, RGB_MAP(rf_aces_invert_curve, c));
    }
    return mapping == TONE_MAPPING_NEUTRAL ? rf_tonemap_invert_neutral(c) : c;
}

// Calls an inline `function` with `mapping` as a constant first argument, so that each operator gets its own loops.
#define TONE_MAPPING_DISPATCH(function, mapping, ...)                                                                  \
    ((mapping) == TONE_MAPPING_NEUTRAL ? function(TONE_MAPPING_NEUTRAL, __VA_ARGS__)                                   \
     : (mapping) == TONE_MAPPING_AGX   ? function(TONE_MAPPING_AGX, __VA_ARGS__)                                       \
     : (mapping) == TONE_MAPPING_ACES  ? function(TONE_MAPPING_ACES, __VA_ARGS__)                                      \
                                       : function(TONE_MAPPING_NONE, __VA_ARGS__))

// How a view's image becomes display color: its tone mapping, and what it is composited over.
struct display_background {
    enum tone_mapping tone_mapping;
    bool is_present;
    float4 color; // premultiplied display color
    float exposure;
};

// Both functions round `count` up to a multiple of 8.
// Converts premultiplied RGBA radiance to display color.
void rf_tonemap_encode_colors(const struct display_background *background, const float4 *radiance, float4 *display,
                              size_t count);
// Converts display color back to radiance in place, and keeps alpha.
void rf_tonemap_decode_colors(enum tone_mapping mapping, float4 *colors, size_t count);
