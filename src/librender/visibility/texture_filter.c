#include "visibility/texture_filter.h"

#include "scene/material.h"
#include "visibility/tonemap.h"

// A linear texture is filtered in fixed point, with weights of this many bits.
static constexpr int WEIGHT_BITS = 8;
static constexpr float WEIGHT_SCALE = 1 << WEIGHT_BITS;

typedef uint16_t ushort16 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]];
typedef int16_t short16 [[gnu::vector_size(32)]];

// The four texels of a bilinear lookup.
struct bilinear_taps {
    int8 level;
    int8 indices[2];   // of the first texel in each row
    int8 column_step;  // to the second texel: 1, except at an edge
    float8 weights[2]; // of the second column and of the second row
};

// Two bilinear lookups: in two mip levels, or in two slices.
struct footprint {
    struct bilinear_taps taps[2];
    float8 second_weight;
    int lookup_count; // 1 if no lane needs the second
};

// The slot of each lane. AVX2 separates the columns fastest in this order.
static const int LANE_SLOTS[] = {0, 1, 4, 5, 2, 3, 6, 7};

// The texels of a bilinear lookup, by row, slot and column.
struct texel_pairs {
    uint32_t texels[2][8][2];
};

SIMD_INLINE float8 wrap_coordinate(enum wrap_mode mode, float8 coordinate) {
    if (mode == WRAP_REPEAT)
        coordinate -= rf_float8_floor(coordinate);
    else if (mode == WRAP_MIRROR)
        coordinate = rf_float8_abs(coordinate - 2 * rf_float8_floor(0.5F * coordinate + 0.5F));
    return rf_float8_clamp(coordinate, 0, 1);
}

// `position` is from 0 to `size`, in texels. Returns the weight of the second texel.
SIMD_INLINE float8 select_texels(bool repeats, float8 position, int8 size, int8 indices[2]) {
    float8 first = rf_float8_floor(position - 0.5F);
    int8 index = TO_INT8(first), is_before = index < 0, is_past = index + 1 == size;
    indices[0] = repeats ? index + (is_before & size) : index - is_before;
    indices[1] = repeats ? (index + 1) & ~is_past : index + 1 + is_past;
    return position - 0.5F - first;
}

SIMD_INLINE void compute_taps(const struct texture *texture, const float8 uv[2], int8 level,
                              struct bilinear_taps *taps) {
    int8 width = texture->width >> level, height = texture->height >> level;
    width -= width == 0;
    height -= height == 0;
    taps->level = level;
    int8 columns[2], rows[2];
    taps->weights[0] = select_texels(texture->sampler.wrap[0] == WRAP_REPEAT, uv[0] * TO_FLOAT8(width), width, columns);
    taps->weights[1] = select_texels(texture->sampler.wrap[1] == WRAP_REPEAT, uv[1] * TO_FLOAT8(height), height, rows);
    for (int row = 0; row < 2; row++)
        taps->indices[row] = rows[row] * width + columns[0];
    taps->column_step = columns[1] - columns[0];
}

SIMD_INLINE void compute_footprint(const struct texture *texture, float8 u, float8 v, float8 lod,
                                   struct footprint *footprint) {
    const float8 uv[] = {wrap_coordinate(texture->sampler.wrap[0], u), wrap_coordinate(texture->sampler.wrap[1], v)};
    lod = rf_float8_clamp(lod, 0, (float)(rf_texture_count_levels(texture) - 1));
    if (texture->sampler.mipmap_mode == MIPMAP_NEAREST)
        lod = rf_float8_floor(lod + 0.5F);
    int8 level = TO_INT8(lod);
    footprint->second_weight = lod - TO_FLOAT8(level);
    int8 has_second = footprint->second_weight > 0;
    footprint->lookup_count = INT8_GET_SIGN_MASK(has_second) ? 2 : 1;
    compute_taps(texture, uv, level, &footprint->taps[0]);
    if (footprint->lookup_count > 1)
        compute_taps(texture, uv, level - has_second, &footprint->taps[1]);
}

SIMD_INLINE void load_texels(const uint8_t *const *levels, const struct bilinear_taps *taps,
                             struct texel_pairs *restrict pairs) {
    int8 is_at_edge = taps->column_step != 1;
    if (INT8_GET_SIGN_MASK(is_at_edge)) {
#pragma GCC unroll 1
        for (int lane = 0; lane < 8; lane++)
            for (int i = 0; i < 4; i++)
                pairs->texels[i / 2][LANE_SLOTS[lane]][i % 2] =
                    rf_texture_load_texel(levels[taps->level[lane]],
                                          (uint32_t)(taps->indices[i / 2][lane] + i % 2 * taps->column_step[lane]));
        return;
    }
#pragma GCC unroll 8
    for (int lane = 0; lane < 8; lane++) {
        const uint8_t *level = levels[taps->level[lane]];
        for (int row = 0; row < 2; row++)
            memcpy(pairs->texels[row][LANE_SLOTS[lane]], level + 4 * (size_t)taps->indices[row][lane],
                   2 * sizeof(uint32_t));
    }
}

SIMD_INLINE int8 get_texels(const struct texel_pairs *pairs, int row, int column) {
    const float8 *halves = (const float8 *)pairs->texels[row];
    if (column)
        return (int8)__builtin_shufflevector(halves[0], halves[1], 1, 3, 9, 11, 5, 7, 13, 15);
    return (int8)__builtin_shufflevector(halves[0], halves[1], 0, 2, 8, 10, 4, 6, 12, 14);
}

// Returns the integer part of `weight` in both halves of each lane.
SIMD_INLINE ushort16 pack_weight(float8 weight) {
    uint8 integer = (uint8)TO_INT8(weight);
    return (ushort16)(integer | integer << 16);
}

SIMD_INLINE ushort16 multiply_fractions(ushort16 a, ushort16 b) {
    ushort16 product;
#pragma omp simd
    for (int i = 0; i < 16; i++)
        product[i] = (uint16_t)((uint32_t)a[i] * b[i] >> 16);
    return product;
}

// Returns two channels of each lane: red and blue for `half` 0, and green and alpha for 1. A linear texture keeps its 8
// bits. llvmpipe decodes sRGB with a cubic, which is within half a level of the standard's curve.
SIMD_INLINE ushort16 unpack_channels(int8 texels, int half, bool is_srgb) {
    constexpr int16_t last_linear_level = 15;
    constexpr uint16_t linear_slope = 5202;                   // 1 / 12.6
    static const uint16_t cubic[] = {151, 197, 45450, 19740}; // from the constant term; out of 65535
    ushort16 levels = (ushort16)texels >> 8 * half & UINT8_MAX;
    if (!is_srgb)
        return levels;
    ushort16 x = levels | levels << 8, curve = (ushort16){} + cubic[3];
    for (int i = 2; i >= 0; i--)
        curve = multiply_fractions(curve, x) + cubic[i];
    ushort16 is_curved = (ushort16)((short16)levels > last_linear_level),
             is_alpha = (ushort16)((uint8){} + (half ? 0xFFFF0000 : 0));
    return INT_SELECT(is_alpha, x, INT_SELECT(is_curved, curve, multiply_fractions(x, (ushort16){} + linear_slope)));
}

// `weight` is out of 65536 for sRGB, and otherwise out of WEIGHT_SCALE. Equal inputs give their own value.
SIMD_INLINE ushort16 lerp_channels(ushort16 a, ushort16 b, ushort16 weight, bool is_srgb) {
    if (is_srgb)
        return a - multiply_fractions(a, weight) + multiply_fractions(b, weight);
    return ((a << WEIGHT_BITS) + (b - a) * weight + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS;
}

// `is_srgb` is a constant at each call.
SIMD_INLINE void filter_group(const struct texel_pairs pairs[2], const struct footprint *footprint, bool is_srgb,
                              word_array words[2], size_t group) {
    float scale = is_srgb ? UINT16_MAX : WEIGHT_SCALE;
    ushort16 results[2] = {};
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        if (i && footprint->lookup_count == 1)
            break;
        ushort16 x = pack_weight(footprint->taps[i].weights[0] * scale + 0.5F),
                 y = pack_weight(footprint->taps[i].weights[1] * scale + 0.5F);
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            ushort16 rows[2];
#pragma GCC unroll 2
            for (int row = 0; row < 2; row++)
                rows[row] = lerp_channels(unpack_channels(get_texels(&pairs[i], row, 0), half, is_srgb),
                                          unpack_channels(get_texels(&pairs[i], row, 1), half, is_srgb), x, is_srgb);
            ushort16 result = lerp_channels(rows[0], rows[1], y, is_srgb);
            if (i)
                result = lerp_channels(results[half], result, pack_weight(footprint->second_weight * scale), is_srgb);
            results[half] = result;
        }
    }
    for (int half = 0; half < 2; half++)
        words[half][group] = (int8)(results[half] | results[half] << (is_srgb ? 0 : 8));
}

// Neighboring lanes share cache lines, so one row of each is enough.
SIMD_INLINE void prefetch_texels(const uint8_t *const *levels, const struct footprint *footprint) {
    for (const struct bilinear_taps *taps = footprint->taps; taps < footprint->taps + footprint->lookup_count; taps++)
#pragma GCC unroll 8
        for (int lane = 0; lane < 8; lane++)
            __builtin_prefetch(levels[taps->level[lane]] + 4 * (size_t)taps->indices[lane % 2][lane]);
}

// The loads have a loop of their own, so that their cache misses overlap.
SIMD_TARGET_CLONES static void load_footprints(const uint8_t *const *levels, const struct footprint *footprints,
                                               size_t count, struct texel_pairs pairs[restrict][2]) {
    for (size_t i = 0; i < count; i++)
        for (int j = 0; j < footprints[i].lookup_count; j++)
            load_texels(levels, &footprints[i].taps[j], &pairs[i][j]);
}

// `next_levels` are prefetched, unless they are nullptr.
SIMD_TARGET_CLONES static void filter_footprints(struct filtered_image image, const struct footprint *footprints,
                                                 size_t count, const uint8_t *const *next_levels) {
    struct texel_pairs pairs[MAX_LOOKUP_GROUPS][2];
    load_footprints(image.levels, footprints, count, pairs);
    for (size_t i = 0; i < count; i++) {
        if (next_levels)
            prefetch_texels(next_levels, &footprints[i]);
        if (image.is_srgb)
            filter_group(pairs[i], &footprints[i], true, image.words, i);
        else
            filter_group(pairs[i], &footprints[i], false, image.words, i);
    }
}

// Returns the squared length of a gradient, in texels.
SIMD_INLINE float8 measure_gradient(const struct texture *texture, const float8 gradient[2]) {
    float8 x = gradient[0] * (float)texture->width, y = gradient[1] * (float)texture->height;
    return x * x + y * y;
}

SIMD_TARGET_CLONES static void sample_trilinear(const struct texture *texture, const struct filtered_image *images,
                                                size_t image_count, const struct uv_group *groups, size_t group_count) {
    constexpr int32_t bits_of_one = 0x3F800000;
    constexpr size_t max_cached_texels = 1 << 18;
    bool is_large = rf_texture_count_texels(texture) > max_cached_texels;
    struct footprint footprints[MAX_LOOKUP_GROUPS];
    for (size_t i = 0; i < group_count; i++) {
        float8 length_squared = rf_float8_max(measure_gradient(texture, groups[i].gradients[0]),
                                              measure_gradient(texture, groups[i].gradients[1]));
        // llvmpipe's log2 is linear between powers of two, as a float's bits are.
        float8 lod = TO_FLOAT8((int8)rf_float8_abs(length_squared) - bits_of_one) * 0x1p-24F;
        compute_footprint(texture, groups[i].uv[0], groups[i].uv[1], lod, &footprints[i]);
        if (is_large)
            prefetch_texels(images->levels, &footprints[i]);
    }
    for (size_t i = 0; i < image_count; i++)
        filter_footprints(images[i], footprints, group_count,
                          is_large && i + 1 < image_count ? images[i + 1].levels : nullptr);
}

SIMD_INLINE uint8 quantize_channel(float8 value) {
    return (uint8)TO_INT8(rf_float8_clamp(value, 0, 1) * UINT16_MAX + 0.5F);
}

// As rf_sample_anisotropic in maps.glsl, for group `index`.
SIMD_TARGET_CLONES static void sample_anisotropic(const struct texture *texture, const struct filtered_image *images,
                                                  size_t image_count, const struct uv_group *group, size_t index) {
    float max_taps = (float)texture->max_anisotropy;
    float8 x_length = rf_float8_sqrt(measure_gradient(texture, group->gradients[0])),
           y_length = rf_float8_sqrt(measure_gradient(texture, group->gradients[1]));
    float8 major_length = rf_float8_max(x_length, y_length), steps[2], lod;
    float8 minor_length =
        rf_float8_clamp_below(rf_float8_max(rf_float8_min(x_length, y_length), major_length / max_taps), 1);
    float8 tap_count = rf_float8_clamp(major_length / minor_length, 1, max_taps), end = 0.5F * tap_count + 0.5F;
    for (int axis = 0; axis < 2; axis++)
        steps[axis] =
            FLOAT8_SELECT(x_length > y_length, group->gradients[0][axis], group->gradients[1][axis]) / tap_count;
    float max_end = 0;
#pragma omp simd reduction(max : max_end)
    for (int lane = 0; lane < 8; lane++) {
        lod[lane] = rf_tonemap_compute_log2(minor_length[lane]);
        max_end = MAX(max_end, end[lane]);
    }
    float8 sums[MAP_COUNT][4];
    memset(sums, 0, image_count * sizeof *sums);
    for (int last_tap = (int)ceilf(max_end) - 1, tap = -last_tap; tap <= last_tap; tap++) {
        float8 weight = rf_float8_clamp(end - (float)abs(tap), 0, 1) / tap_count;
        struct footprint footprint;
        compute_footprint(texture, group->uv[0] + steps[0] * (float)tap, group->uv[1] + steps[1] * (float)tap, lod,
                          &footprint);
        for (size_t i = 0; i < image_count; i++) {
            word_array words[2];
            filter_footprints(
                (struct filtered_image){.levels = images[i].levels, .is_srgb = images[i].is_srgb, .words = words},
                &footprint, 1, nullptr);
            for (int c = 0; c < 4; c++)
                sums[i][c] += rf_word_array_get_channel(words, 0, c) * weight;
        }
    }
    for (size_t i = 0; i < image_count; i++)
        for (int half = 0; half < 2; half++)
            images[i].words[half][index] =
                (int8)(quantize_channel(sums[i][half]) | quantize_channel(sums[i][half + 2]) << 16);
}

void rf_texture_filter_sample_images(const struct texture *texture, const struct filtered_image *images,
                                     size_t image_count, const struct uv_group *groups, size_t group_count) {
    if (texture->max_anisotropy <= 1)
        sample_trilinear(texture, images, image_count, groups, group_count);
    else
        for (size_t i = 0; i < group_count; i++)
            sample_anisotropic(texture, images, image_count, &groups[i], i);
}

SIMD_TARGET_CLONES static void sample_volume(const struct texture *texture, const struct filtered_image *image,
                                             const struct vectors8 *positions, size_t group_count) {
    struct footprint footprints[MAX_LOOKUP_GROUPS];
    for (size_t i = 0; i < group_count; i++) {
        struct footprint *footprint = &footprints[i];
        const float8 uv[] = {rf_float8_clamp(positions[i].x * (1 / (float)texture->width), 0, 1),
                             rf_float8_clamp(positions[i].y * (1 / (float)texture->height), 0, 1)};
        int8 slices[2];
        float8 weight = select_texels(false, rf_float8_clamp(positions[i].z, 0, (float)texture->depth),
                                      (int8){} + texture->depth, slices);
        footprint->second_weight = weight + 0.5F / WEIGHT_SCALE; // unlike a mip level's, it is rounded
        footprint->lookup_count = 2;
        for (int slice = 0; slice < 2; slice++) {
            compute_taps(texture, uv, (int8){}, &footprint->taps[slice]);
            for (int row = 0; row < 2; row++)
                footprint->taps[slice].indices[row] += slices[slice] * (texture->width * texture->height);
        }
    }
    filter_footprints(*image, footprints, group_count, nullptr);
}

void rf_texture_filter_sample_volume(const struct texture *texture, const struct filtered_image *image,
                                     const struct vectors8 *positions, size_t group_count) {
    sample_volume(texture, image, positions, group_count);
}
