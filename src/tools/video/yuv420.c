#include "video/yuv420.h"

#include <math.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "base/memory.h"

// The number of fractional bits in the int16_t intermediate values.
static constexpr int FRACTION_BITS = 5;

// Returns the factor for multiply_fixed.
static uint16_t convert_to_fixed(float factor) {
    return (uint16_t)lroundf(factor * (256 << FRACTION_BITS));
}

// Returns the product with FRACTION_BITS. It compiles to one high-half multiplication.
static inline int16_t multiply_fixed(uint8_t sample, uint16_t factor) {
    return (int16_t)(((uint32_t)(uint16_t)(sample << 8) * factor) >> 16);
}

static inline uint8_t saturate_fixed(int16_t value) {
    int16_t level = (int16_t)(value >> FRACTION_BITS);
    return (uint8_t)CLAMP(level, 0, UINT8_MAX);
}

struct yuv420_coefficients rf_yuv420_compute_coefficients(const struct yuv_transform *transform) {
    struct yuv420_coefficients result = {.luma = convert_to_fixed(transform->luma),
                                         .red_cr = convert_to_fixed(transform->red_cr),
                                         .green_cb = convert_to_fixed(transform->green_cb),
                                         .green_cr = convert_to_fixed(transform->green_cr),
                                         .blue_cb = convert_to_fixed(transform->blue_cb)};
    int offset = (int)lroundf((0.5F - transform->luma * transform->black) * (1 << FRACTION_BITS));
    result.red_offset = (int16_t)(offset - multiply_fixed(128, result.red_cr));
    result.green_offset =
        (int16_t)(offset + multiply_fixed(128, result.green_cb) + multiply_fixed(128, result.green_cr));
    result.blue_offset = (int16_t)(offset - multiply_fixed(128, result.blue_cb));
    return result;
}

static inline void convert_pixel(uint8_t *restrict rgb, uint8_t luma, uint8_t cb, uint8_t cr,
                                 struct yuv420_coefficients k) {
    int16_t scaled_luma = multiply_fixed(luma, k.luma);
    rgb[0] = saturate_fixed((int16_t)(scaled_luma + k.red_offset + multiply_fixed(cr, k.red_cr)));
    rgb[1] = saturate_fixed(
        (int16_t)(scaled_luma + k.green_offset - multiply_fixed(cb, k.green_cb) - multiply_fixed(cr, k.green_cr)));
    rgb[2] = saturate_fixed((int16_t)(scaled_luma + k.blue_offset + multiply_fixed(cb, k.blue_cb)));
}

// The portable routine.
static void convert_row(uint8_t *restrict rgb, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, size_t width,
                        struct yuv420_coefficients k) {
    for (size_t i = 0; i < width / 2; i++) {
        convert_pixel(rgb + 6 * i, luma[2 * i], cb[i], cr[i], k);
        convert_pixel(rgb + 6 * i + 3, luma[2 * i + 1], cb[i], cr[i], k);
    }
    if (width % 2)
        convert_pixel(rgb + 3 * (width - 1), luma[width - 1], cb[width / 2], cr[width / 2], k);
}

#ifdef __x86_64__
// The compiler's own vectorization of convert_row takes three times as long.
#define AVX2 [[gnu::target("avx2")]]
// Each 128-bit lane holds 16 pixels, which become three 16-byte parts of the output.
static constexpr size_t VECTOR_PIXEL_COUNT = 32;

AVX2 static inline __m256i broadcast_i16(int value) {
    return _mm256_set1_epi16((int16_t)value);
}

// Returns 16 samples, each times 256.
AVX2 static inline __m256i load_chroma(const uint8_t *samples) {
    return _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)samples)), 8);
}

// Returns one channel, with each sample at the byte index that it has in its part of the output. `order` maps that
// index to the packed samples, in which the 8 even pixels precede the 8 odd ones.
AVX2 static inline __m256i compute_channel(__m256i even_luma, __m256i odd_luma, __m256i chroma_term, __m128i order) {
    __m256i packed = _mm256_packus_epi16(_mm256_srai_epi16(_mm256_add_epi16(even_luma, chroma_term), FRACTION_BITS),
                                         _mm256_srai_epi16(_mm256_add_epi16(odd_luma, chroma_term), FRACTION_BITS));
    return _mm256_shuffle_epi8(packed, _mm256_broadcastsi128_si256(order));
}

// Stores the part whose bytes come from the three channels in turn.
AVX2 static inline void store_part(uint8_t *rgb, __m256i first, __m256i second, __m256i third) {
    __m256i is_second = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0));
    __m256i is_third = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0));
    __m256i part = _mm256_blendv_epi8(_mm256_blendv_epi8(first, second, is_second), third, is_third);
    _mm256_storeu2_m128i((void *)(rgb + 3 * VECTOR_PIXEL_COUNT / 2), (void *)rgb, part);
}

// Converts the first `width` pixels, which must be a multiple of VECTOR_PIXEL_COUNT.
AVX2 static void convert_rows_avx2(struct yuv420_row_pair rows, size_t width, struct yuv420_coefficients k) {
    for (size_t x = 0; x < width; x += VECTOR_PIXEL_COUNT) {
        __m256i cb = load_chroma(rows.cb + x / 2), cr = load_chroma(rows.cr + x / 2);
        __m256i red_term =
            _mm256_add_epi16(broadcast_i16(k.red_offset), _mm256_mulhi_epu16(cr, broadcast_i16(k.red_cr)));
        __m256i green_term = _mm256_sub_epi16(broadcast_i16(k.green_offset),
                                              _mm256_add_epi16(_mm256_mulhi_epu16(cb, broadcast_i16(k.green_cb)),
                                                               _mm256_mulhi_epu16(cr, broadcast_i16(k.green_cr))));
        __m256i blue_term =
            _mm256_add_epi16(broadcast_i16(k.blue_offset), _mm256_mulhi_epu16(cb, broadcast_i16(k.blue_cb)));
        for (int y = 0; y < 2; y++) {
            __m256i luma = _mm256_loadu_si256((const void *)(rows.luma[y] + x));
            __m256i even = _mm256_mulhi_epu16(_mm256_slli_epi16(luma, 8), broadcast_i16(k.luma));
            __m256i odd = _mm256_mulhi_epu16(_mm256_and_si256(luma, broadcast_i16(0xFF00)), broadcast_i16(k.luma));
            __m256i red = compute_channel(even, odd, red_term,
                                          _mm_setr_epi8(0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5, 10));
            __m256i green = compute_channel(even, odd, green_term,
                                            _mm_setr_epi8(10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5));
            __m256i blue = compute_channel(even, odd, blue_term,
                                           _mm_setr_epi8(5, 10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15));
            store_part(rows.rgb[y] + 3 * x, red, green, blue);
            store_part(rows.rgb[y] + 3 * x + 16, green, blue, red);
            store_part(rows.rgb[y] + 3 * x + 32, blue, red, green);
        }
    }
}
#endif

void rf_yuv420_convert_rows(const struct yuv420_row_pair *rows, struct yuv420_coefficients coefficients) {
    size_t x = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        x = rows->width / VECTOR_PIXEL_COUNT * VECTOR_PIXEL_COUNT;
        convert_rows_avx2(*rows, x, coefficients);
    }
#endif
    for (int y = 0; y < 2 && x < rows->width; y++)
        convert_row(rows->rgb[y] + 3 * x, rows->luma[y] + x, rows->cb + x / 2, rows->cr + x / 2, rows->width - x,
                    coefficients);
}
