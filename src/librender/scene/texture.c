#include "scene/texture.h"

#include "image/image.h"

// GL_RGB9_E5 has three mantissas in its low bits, and a shared exponent above them.
static constexpr int MANTISSA_BITS = 9;
static constexpr int MAX_MANTISSA = (1 << MANTISSA_BITS) - 1;
static constexpr int EXPONENT_BIAS = 15;

static float compute_power_of_two(int exponent) {
    return rf_float_from_bits((uint32_t)(exponent + FLT_MAX_EXP - 1) << (FLT_MANT_DIG - 1));
}

uint32_t rf_texture_pack_rgb9e5(vec3s radiance) {
    constexpr float max_value = 65408;
    radiance = glms_vec3_clamp(radiance, 0, max_value);
    int exponent =
        (int)(rf_float_to_bits(glms_vec3_max(radiance)) >> (FLT_MANT_DIG - 1) & UINT8_MAX) - (FLT_MAX_EXP - 2);
    exponent = CLAMP(exponent, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
    uint32_t packed = (uint32_t)(exponent + EXPONENT_BIAS);
    for (int c = 2; c >= 0; c--)
        packed =
            packed << MANTISSA_BITS |
            (uint32_t)glm_min(radiance.raw[c] * compute_power_of_two(MANTISSA_BITS - exponent) + 0.5F, MAX_MANTISSA);
    return packed;
}

static vec3s unpack_rgb9e5(const uint8_t *texel) {
    uint32_t packed = 0;
    memcpy(&packed, texel, sizeof packed);
    return glms_vec3_scale(VEC3((float)(packed & MAX_MANTISSA), (float)(packed >> MANTISSA_BITS & MAX_MANTISSA),
                                (float)(packed >> 2 * MANTISSA_BITS & MAX_MANTISSA)),
                           compute_power_of_two((int)(packed >> 3 * MANTISSA_BITS) - EXPONENT_BIAS - MANTISSA_BITS));
}

static void average_radiance(uint8_t *destination, const uint8_t *source, size_t x_offset, size_t y_offset) {
    vec3s sum =
        glms_vec3_add(glms_vec3_add(unpack_rgb9e5(source), unpack_rgb9e5(source + x_offset)),
                      glms_vec3_add(unpack_rgb9e5(source + y_offset), unpack_rgb9e5(source + y_offset + x_offset)));
    memcpy(destination, &(uint32_t){rf_texture_pack_rgb9e5(glms_vec3_scale(sum, 0.25F))}, sizeof(uint32_t));
}

// Two rows of a level. `x_offset` is the distance in bytes to the second texel of a pair: 0 in a level of width 1.
struct row_pair {
    const uint8_t *first, *second;
    size_t x_offset;
};

static void downsample_radiance_row(uint8_t *destination, struct row_pair rows, size_t column_count) {
    for (size_t x = 0; x < column_count; x++)
        average_radiance(destination + 4 * x, rows.first + 8 * x, rows.x_offset, (size_t)(rows.second - rows.first));
}

// Returns the averages of bytes 0 and 2 of four texels. A tie rounds as it does through a 12-bit intermediate value:
// up if the fractional part of sum / 68 is at least 0.5. That has no drift, and highlights on a normal map depend on
// it.
static inline uint32_t average_even_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    constexpr uint32_t EVEN_BYTES = 0x00FF00FF;
    constexpr uint32_t ONES = 0x00010001;
    constexpr uint32_t HIGH_HALF = 0xFFFF0000;
    constexpr uint32_t RECIPROCAL = 964; // 2^16 / 68, rounded up
    uint32_t sums = (a & EVEN_BYTES) + (b & EVEN_BYTES) + (c & EVEN_BYTES) + (d & EVEN_BYTES);
    uint32_t tie_bits = (sums * RECIPROCAL >> 15 & 1) | ((sums & HIGH_HALF) * RECIPROCAL >> 15 & HIGH_HALF);
    return (sums + ONES + tie_bits) >> 2 & EVEN_BYTES;
}

static inline void average_texels(uint8_t *destination, const uint8_t *first, const uint8_t *second, size_t step) {
    uint32_t a = rf_texture_load_texel(first, 0), b = rf_texture_load_texel(first, step);
    uint32_t c = rf_texture_load_texel(second, 0), d = rf_texture_load_texel(second, step);
    uint32_t average = average_even_bytes(a, b, c, d) | average_even_bytes(a >> 8, b >> 8, c >> 8, d >> 8) << 8;
    memcpy(destination, &average, sizeof average);
}

// Averages all four channels as they are stored.
SIMD_TARGET_CLONES static void downsample_linear_row(uint8_t *restrict destination, struct row_pair rows,
                                                     size_t column_count) {
    if (!rows.x_offset) {
        average_texels(destination, rows.first, rows.second, 0);
        return;
    }
#pragma omp simd
    for (size_t x = 0; x < column_count; x++)
        average_texels(destination + 4 * x, rows.first + 8 * x, rows.second + 8 * x, 1);
}

static constexpr int SRGB_TABLE_STEPS = 4095;

struct srgb_tables {
    float decoded[256]; // from 0 to SRGB_TABLE_STEPS
    uint8_t encoded[SRGB_TABLE_STEPS + 1];
};

// Replaces the colors that downsample_linear_row wrote by their averages in linear light. That of equal texels stays.
static void correct_srgb_row(uint8_t *destination, struct row_pair rows, size_t column_count,
                             const struct srgb_tables *tables) {
    const float *decoded = tables->decoded;
    for (size_t x = 0; x < column_count; x++) {
        const uint8_t *a = rows.first + 8 * x, *b = a + rows.x_offset, *c = rows.second + 8 * x, *d = c + rows.x_offset;
        uint32_t first = rf_texture_load_texel(a, 0);
        uint32_t differing_bits = (first ^ rf_texture_load_texel(b, 0)) | (first ^ rf_texture_load_texel(c, 0)) |
                                  (first ^ rf_texture_load_texel(d, 0));
        if (!(differing_bits & TEXEL_COLOR_BITS))
            continue;
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++)
            destination[4 * x + i] =
                tables->encoded[(unsigned)(decoded[a[i]] + decoded[b[i]] + decoded[c[i]] + decoded[d[i]] + 2) / 4];
    }
}

uint8_t *rf_texture_downsample_level(const struct texture *texture, const uint8_t *pixels, int width, int height) {
    struct srgb_tables tables;
    bool is_srgb = !texture->is_linear && !texture->is_hdr;
    if (is_srgb)
        rf_srgb_build_lookup_tables(true, SRGB_TABLE_STEPS, tables.decoded, tables.encoded);
    size_t column_count = (size_t)MAX(width / 2, 1), row_count = (size_t)MAX(height / 2, 1);
    size_t y_offset = height > 1 ? 4 * (size_t)width : 0;
    uint8_t *level = rf_memory_alloc_huge_pages(4 * column_count * row_count);
    for (size_t y = 0; y < row_count; y++) {
        struct row_pair rows = {.first = pixels + 2 * y * y_offset,
                                .second = pixels + (2 * y + 1) * y_offset,
                                .x_offset = width > 1 ? 4 : 0};
        uint8_t *destination = level + 4 * y * column_count;
        if (texture->is_hdr)
            downsample_radiance_row(destination, rows, column_count);
        else
            downsample_linear_row(destination, rows, column_count);
        if (is_srgb)
            correct_srgb_row(destination, rows, column_count, &tables);
    }
    return level;
}

bool rf_texture_has_transparency(const struct texture *texture) {
    if (texture->alpha_source)
        return false;
    for (size_t i = 0; i < rf_texture_count_texels(texture); i++)
        if (texture->pixels[4 * i + 3] != 255)
            return true;
    return false;
}

vec3s rf_texture_compute_cube_direction(int face, int column, int row, int size) {
    float s = (float)(2 * column + 1) / (float)size - 1, t = (float)(2 * row + 1) / (float)size - 1;
    const vec3s faces[6] = {{{1, -t, -s}}, {{-1, -t, s}}, {{s, 1, t}}, {{s, -1, -t}}, {{s, -t, 1}}, {{-s, -t, -1}}};
    return glms_vec3_normalize(faces[face]);
}
