#include "compare/cells.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 [[gnu::target("avx2")]]
// Each 128-bit lane holds one cell, and the high lanes hold the second half of a group.
static constexpr size_t GROUP_CELL_COUNT = 8;
static constexpr size_t CELL_BYTES = (size_t)3 * CELL_SIZE;

// Returns two partial sums of each channel. The high lane is loaded 4 bytes early, so that it ends with its cell.
AVX2 static inline __m256i sum_cell_pair(const uint8_t *const rows[CELL_SIZE], size_t cell) {
    const __m256i by_channel = _mm256_setr_epi8(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11, -1, -1, -1, -1, //
                                                4, 7, 10, 13, 5, 8, 11, 14, 6, 9, 12, 15, -1, -1, -1, -1);
    __m256i sums = _mm256_setzero_si256();
    for (int y = 0; y < CELL_SIZE; y++) {
        const uint8_t *low = rows[y] + cell * CELL_BYTES, *high = low + GROUP_CELL_COUNT / 2 * CELL_BYTES - 4;
        __m256i samples = _mm256_shuffle_epi8(_mm256_loadu2_m128i((const void *)high, (const void *)low), by_channel);
        sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(samples, _mm256_set1_epi8(1)));
    }
    return sums;
}

AVX2 static inline void store_channel(int16_t *sums, __m256i partial_sums) {
    __m256i totals = _mm256_madd_epi16(partial_sums, _mm256_set1_epi16(1));
    _mm_storeu_si128((void *)sums,
                     _mm_packs_epi32(_mm256_castsi256_si128(totals), _mm256_extracti128_si256(totals, 1)));
}

// The last group may overlap the previous one.
AVX2 static void sum_rgb_cells_avx2(int16_t *restrict planes, const uint8_t *const rows[CELL_SIZE], size_t cell_count) {
    for (size_t start = 0; start < cell_count; start += GROUP_CELL_COUNT) {
        size_t cell = start + GROUP_CELL_COUNT <= cell_count ? start : cell_count - GROUP_CELL_COUNT;
        __m256i first = sum_cell_pair(rows, cell), second = sum_cell_pair(rows, cell + 1);
        __m256i third = sum_cell_pair(rows, cell + 2), fourth = sum_cell_pair(rows, cell + 3);
        __m256i red_green[] = {_mm256_unpacklo_epi32(first, second), _mm256_unpacklo_epi32(third, fourth)};
        store_channel(planes + cell, _mm256_unpacklo_epi64(red_green[0], red_green[1]));
        store_channel(planes + cell_count + cell, _mm256_unpackhi_epi64(red_green[0], red_green[1]));
        store_channel(planes + 2 * cell_count + cell, _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(first, second),
                                                                            _mm256_unpackhi_epi32(third, fourth)));
    }
}
#endif

bool rf_cells_sum_rgb_fast([[maybe_unused]] int16_t *planes, [[maybe_unused]] const uint8_t *const rows[CELL_SIZE],
                           [[maybe_unused]] size_t width) {
#ifdef __x86_64__
    if (width % CELL_SIZE == 0 && width / CELL_SIZE >= GROUP_CELL_COUNT && __builtin_cpu_supports("avx2")) {
        sum_rgb_cells_avx2(planes, rows, width / CELL_SIZE);
        return true;
    }
#endif
    return false;
}
