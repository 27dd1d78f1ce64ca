#include "image/adler32.h"

#include <string.h>

#include "base/memory.h"

// Each lane sums the byte at one position of consecutive vectors, and also sums those running sums.
typedef uint16_t u16x16 [[gnu::vector_size(32)]];

static constexpr uint32_t MODULUS = 65521;
static constexpr size_t LANE_COUNT = sizeof(u16x16) / sizeof(uint16_t);
// The sums of a group fit in 16 bits, and those of a block in 32.
static constexpr size_t GROUP_VECTOR_COUNT = 22;
static constexpr size_t GROUP_BYTES = GROUP_VECTOR_COUNT * sizeof(u16x16);
static constexpr size_t MAX_BLOCK_GROUP_COUNT = 256;

// By the byte's significance in its 16-bit lane, and by lane.
struct lane_sums {
    uint32_t bytes[2][LANE_COUNT], running_sums[2][LANE_COUNT];
};

SIMD_TARGET_CLONES static void sum_groups(struct lane_sums *restrict sums, const uint8_t *bytes, size_t group_count) {
    for (size_t group = 0; group < group_count; group++) {
        u16x16 low = {}, high = {}, running_low = {}, running_high = {};
#pragma GCC unroll 22
        for (size_t i = 0; i < GROUP_VECTOR_COUNT; i++, bytes += sizeof(u16x16)) {
            u16x16 words;
            memcpy(&words, bytes, sizeof words);
            low += words; // includes 256 times the high bytes, modulo 2^16
            high += words >> 8;
            running_low += low;
            running_high += high;
        }
        const u16x16 group_sums[2][2] = {{low - (high << 8), running_low - (running_high << 8)}, {high, running_high}};
        uint16_t lanes[2][2][LANE_COUNT];
        memcpy(lanes, group_sums, sizeof lanes);
        for (size_t half = 0; half < 2; half++)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++) {
                sums->running_sums[half][lane] +=
                    (uint32_t)GROUP_VECTOR_COUNT * sums->bytes[half][lane] + lanes[half][1][lane];
                sums->bytes[half][lane] += lanes[half][0][lane];
            }
    }
}

uint32_t rf_adler32_update(uint32_t checksum, const uint8_t *bytes, size_t size) {
    uint64_t sum = checksum & UINT16_MAX, running_sum = checksum >> 16;
    while (size >= GROUP_BYTES) {
        size_t block_size = MIN(size / GROUP_BYTES, MAX_BLOCK_GROUP_COUNT) * GROUP_BYTES;
        struct lane_sums sums = {};
        sum_groups(&sums, bytes, block_size / GROUP_BYTES);
        running_sum += block_size * sum;
        for (size_t position = 0; position < sizeof(u16x16); position++) {
            size_t half = position % 2 ^ (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__), lane = position / 2;
            sum += sums.bytes[half][lane];
            running_sum += sizeof(u16x16) * sums.running_sums[half][lane] - position * sums.bytes[half][lane];
        }
        sum %= MODULUS;
        running_sum %= MODULUS;
        bytes += block_size;
        size -= block_size;
    }
    for (size_t i = 0; i < size; i++) {
        sum += bytes[i];
        running_sum += sum;
    }
    return (uint32_t)(running_sum % MODULUS << 16 | sum % MODULUS);
}
