#include "visibility/tonemap.h"

// The fits of to_srgb and from_srgb in common.glsl.
SIMD_INLINE float encode_srgb(float linear) {
    float half_power = sqrtf(glm_max(linear, 0)), quarter_power = sqrtf(half_power);
    float curve = quarter_power * (0.19613339F - 0.3355058F * half_power) + 1.12268681F * half_power +
                  0.08133107F * linear - 0.06461114F;
    return linear < 0.0031308F ? 12.92F * linear : curve;
}

SIMD_INLINE float decode_srgb(float v) {
    constexpr float max_display_value = 0.9985F; // 1 is infinite radiance
    v = glm_clamp(v, 0, max_display_value);
    float curve =
        0.00091688F + v * (0.03274638F + v * (0.51938045F + v * (0.66716284F + v * (0.08728124F * v - 0.30737758F))));
    return v < 0.04045F ? v * (1 / 12.92F) : curve;
}

SIMD_INLINE struct rgb encode_color(enum tone_mapping mapping, struct rgb radiance) {
    struct rgb c = rf_tonemap_apply(mapping, radiance);
    return (struct rgb){.r = encode_srgb(c.r), .g = encode_srgb(c.g), .b = encode_srgb(c.b)};
}

enum conversion : int { CONVERSION_ENCODE, CONVERSION_ENCODE_OVER_BACKGROUND, CONVERSION_DECODE };

// `channels` holds the red, green, blue and alpha of eight pixels.
SIMD_INLINE void convert_lane(enum conversion conversion, struct display_background background, float channels[4][8],
                              int lane) {
    constexpr float min_coverage = 1e-6F;
    struct rgb c = {.r = channels[0][lane], .g = channels[1][lane], .b = channels[2][lane]};
    float alpha = channels[3][lane];
    if (conversion == CONVERSION_DECODE) {
        c = rf_tonemap_invert(background.tone_mapping,
                              (struct rgb){.r = decode_srgb(c.r), .g = decode_srgb(c.g), .b = decode_srgb(c.b)});
    } else if (conversion == CONVERSION_ENCODE) {
        c = encode_color(background.tone_mapping, c);
    } else { // radiance that was added to an empty pixel covers it too
        alpha = glm_clamp(glm_max(alpha, glm_max(c.r, glm_max(c.g, c.b)) / background.exposure), min_coverage, 1);
        float scale = 1 / alpha;
        c = encode_color(background.tone_mapping, (struct rgb){.r = c.r * scale, .g = c.g * scale, .b = c.b * scale});
        c = (struct rgb){.r = c.r * alpha + background.color[0] * (1 - alpha),
                         .g = c.g * alpha + background.color[1] * (1 - alpha),
                         .b = c.b * alpha + background.color[2] * (1 - alpha)};
        alpha += background.color[3] * (1 - alpha);
    }
    bool clamps = conversion != CONVERSION_DECODE;
    channels[0][lane] = clamps ? glm_clamp_zo(c.r) : c.r;
    channels[1][lane] = clamps ? glm_clamp_zo(c.g) : c.g;
    channels[2][lane] = clamps ? glm_clamp_zo(c.b) : c.b;
    channels[3][lane] = alpha;
}

// `conversion` is a constant at each call, so that each gets its own loop.
SIMD_INLINE void convert_groups(enum conversion conversion, struct display_background background, const float8 *input,
                                float8 *output, size_t count) {
    for (size_t first = 0; first < count; first += 8, input += 4, output += 4) {
        union {
            float8 vectors[4];
            float channels[4][8];
        } group = {.vectors = {input[0], input[1], input[2], input[3]}};
        rf_float8_transpose_halves(group.vectors);
#pragma omp simd
        for (int lane = 0; lane < 8; lane++)
            convert_lane(conversion, background, group.channels, lane);
        rf_float8_transpose_halves(group.vectors);
        for (int i = 0; i < 4; i++)
            output[i] = group.vectors[i];
    }
}

SIMD_INLINE void convert_with_mapping(enum tone_mapping mapping, enum conversion conversion,
                                      struct display_background background, const float4 *input, float4 *output,
                                      size_t count) {
    background.tone_mapping = mapping;
    if (conversion == CONVERSION_ENCODE)
        convert_groups(CONVERSION_ENCODE, background, (const float8 *)input, (float8 *)output, count);
    else if (conversion == CONVERSION_DECODE)
        convert_groups(CONVERSION_DECODE, background, (const float8 *)input, (float8 *)output, count);
    else
        convert_groups(CONVERSION_ENCODE_OVER_BACKGROUND, background, (const float8 *)input, (float8 *)output, count);
}

SIMD_TARGET_CLONES static void convert_colors(enum conversion conversion, struct display_background background,
                                              const float4 *input, float4 *output, size_t count) {
    TONE_MAPPING_DISPATCH(convert_with_mapping, background.tone_mapping, conversion, background, input, output, count);
}

void rf_tonemap_encode_colors(const struct display_background *background, const float4 *radiance, float4 *display,
                              size_t count) {
    convert_colors(background->is_present ? CONVERSION_ENCODE_OVER_BACKGROUND : CONVERSION_ENCODE, *background,
                   radiance, display, count);
}

void rf_tonemap_decode_colors(enum tone_mapping mapping, float4 *colors, size_t count) {
    convert_colors(CONVERSION_DECODE, (struct display_background){.tone_mapping = mapping}, colors, colors, count);
}
