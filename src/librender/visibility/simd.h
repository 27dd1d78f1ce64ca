// Fixed-width vectors. In a function marked SIMD_TARGET_CLONES the 32-byte types compile to AVX2 where the CPU has it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The functions that take these types by value are always inlined, so no calling convention applies.
#pragma GCC diagnostic ignored "-Wpsabi"
#define SIMD_INLINE [[gnu::always_inline]] static inline

// Aligned as their elements are, so that they can be loaded from any array.
typedef float float4 [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
typedef float float8 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]];
typedef int32_t int4 [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
typedef uint32_t uint4 [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
typedef int32_t int8 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]];
typedef uint32_t uint8 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]];
typedef double double4 [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]];

// Bit i of the result is the sign bit of lane i.
SIMD_INLINE unsigned rf_int4_get_sign_mask(int4 lanes) {
#ifdef __SSE__
    return (unsigned)__builtin_ia32_movmskps((float4)lanes);
#else
    int4 bits = (lanes < 0) & (int4){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#define INT8_GET_SIGN_MASK(lanes)                                                                                      \
    (rf_int4_get_sign_mask(__builtin_shufflevector(lanes, lanes, 0, 1, 2, 3)) |                                        \
     rf_int4_get_sign_mask(__builtin_shufflevector(lanes, lanes, 4, 5, 6, 7)) << 4)
// `mask` has all bits or none set in each lane.
#define INT_SELECT(mask, if_set, if_clear) (((mask) & (if_set)) | (~(mask) & (if_clear)))
#define FLOAT8_SELECT(mask, if_set, if_clear) ((float8)(((mask) & (int8)(if_set)) | (~(mask) & (int8)(if_clear))))

// Transposes the 4x4 matrix in each half of four vectors, in place. That turns one channel of eight pixels in each
// vector into pixels i and i + 4 in vector i, and back.
SIMD_INLINE void rf_float8_transpose_halves(float8 rows[4]) {
    float8 low01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13),
           high01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15),
           low23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13),
           high23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

// Stores eight runs of four floats, `stride` floats apart: run i has lane i of each of the vectors, which it
// overwrites.
SIMD_INLINE void rf_float8_store_transposed(float8 vectors[4], size_t stride, float *output) {
    rf_float8_transpose_halves(vectors);
    for (size_t i = 0; i < 4; i++) {
        *(float4 *)(output + i * stride) = __builtin_shufflevector(vectors[i], vectors[i], 0, 1, 2, 3);
        *(float4 *)(output + (i + 4) * stride) = __builtin_shufflevector(vectors[i], vectors[i], 4, 5, 6, 7);
    }
}

// Iterates over the indices of the set bits of a uint64_t, from the lowest.
#define BIT_FOR_EACH(index, mask)                                                                                      \
    for (uint64_t index##_bits = (mask), index = 0;                                                                    \
         index##_bits && (index = (uint64_t)__builtin_ctzll(index##_bits), true); index##_bits &= index##_bits - 1)

// A shuffle compiles to a broadcast, where an initializer would be built lane by lane.
SIMD_INLINE float8 rf_float8_fill(float value) {
    return __builtin_shufflevector((float4){value}, (float4){}, 0, 0, 0, 0, 0, 0, 0, 0);
}

// Functions of eight lanes, as GLSL has them. Where a lane of `value` is NaN, min and max return the limit.
#define FLOAT8_DEFINE_FUNCTION(name, parameters, lane_value)                                                           \
    SIMD_INLINE float8 rf_float8_##name parameters {                                                                   \
        float8 result;                                                                                                 \
        _Pragma("omp simd") for (int i = 0; i < 8; i++) result[i] = (lane_value);                                      \
        return result;                                                                                                 \
    }
FLOAT8_DEFINE_FUNCTION(min, (float8 value, float8 limit), value[i] < limit[i] ? value[i] : limit[i])
FLOAT8_DEFINE_FUNCTION(max, (float8 value, float8 limit), value[i] > limit[i] ? value[i] : limit[i])
FLOAT8_DEFINE_FUNCTION(floor, (float8 value), __builtin_floorf(value[i]))
FLOAT8_DEFINE_FUNCTION(sqrt, (float8 value), __builtin_sqrtf(value[i]))

SIMD_INLINE float8 rf_float8_abs(float8 value) {
    return (float8)((int8)value & INT32_MAX);
}

SIMD_INLINE float8 rf_float8_clamp_below(float8 value, float limit) {
    return rf_float8_max(value, rf_float8_fill(limit));
}

SIMD_INLINE float8 rf_float8_clamp(float8 value, float low, float high) {
    return rf_float8_min(rf_float8_clamp_below(value, low), rf_float8_fill(high));
}

#define TO_FLOAT8(lanes) __builtin_convertvector(lanes, float8)
#define TO_INT8(lanes) __builtin_convertvector(lanes, int8)

// Loads four floats from each lane's address, into one vector for each of the four.
SIMD_INLINE void rf_float8_load_transposed(const void *const addresses[8], float8 result[4]) {
    for (int i = 0; i < 4; i++)
        result[i] = __builtin_shufflevector(*(const float4 *)addresses[i], *(const float4 *)addresses[i + 4], 0, 1, 2,
                                            3, 4, 5, 6, 7);
    rf_float8_transpose_halves(result);
}

// Eight 3D vectors.
struct vectors8 {
    float8 x, y, z;
};

SIMD_INLINE struct vectors8 rf_vectors8_fill(const float vector[3]) {
    return (struct vectors8){
        .x = rf_float8_fill(vector[0]), .y = rf_float8_fill(vector[1]), .z = rf_float8_fill(vector[2])};
}

SIMD_INLINE float8 rf_vectors8_dot(struct vectors8 a, struct vectors8 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SIMD_INLINE struct vectors8 rf_vectors8_scale(struct vectors8 a, float8 factor) {
    return (struct vectors8){.x = a.x * factor, .y = a.y * factor, .z = a.z * factor};
}

SIMD_INLINE struct vectors8 rf_vectors8_add_scaled(struct vectors8 a, struct vectors8 b, float8 factor) {
    return (struct vectors8){.x = a.x + b.x * factor, .y = a.y + b.y * factor, .z = a.z + b.z * factor};
}

SIMD_INLINE struct vectors8 rf_vectors8_normalize(struct vectors8 a) {
    return rf_vectors8_scale(a, 1 / rf_float8_sqrt(rf_vectors8_dot(a, a)));
}

// `plane` has the coefficients of x, y, z and 1.
SIMD_INLINE float8 rf_vectors8_evaluate_plane(struct vectors8 points, const float plane[4]) {
    return rf_vectors8_dot(points, rf_vectors8_fill(plane)) + plane[3];
}
