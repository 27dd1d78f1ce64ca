#include "render/cpu_bloom.h"

#include <string.h>

#include "gpu/target.h"
#include "pass/variant.h"
#include "visibility/tonemap.h"

// The last index of the linear-to-sRGB table. One step is a tenth of an 8-bit level in the darkest range.
static constexpr int SRGB_LUT_MAX_INDEX = 1 << 14;
// No filter reads rows that are farther apart than this.
static constexpr int CACHED_ROW_COUNT = 8;

// Four half floats, in pairs that suit wide vectors.
struct half_pixel {
    uint32_t red_green, blue_alpha;
};

struct cached_row {
    int end_y; // the row's y + 1, so that 0 means empty
    bool is_unpacked;
    float max_component; // negative until it is computed
};

// An HDR image with rows from bottom to top. Each row holds its red values, then its green, then its blue.
struct planar_image {
    int width, height;
    float *rows;
    struct half_pixel *half_pixels; // set only for the framebuffer, of which `rows` caches CACHED_ROW_COUNT rows
    struct cached_row row_cache[CACHED_ROW_COUNT];
    // Set only for the result of FILTER_LIMIT_OUTLIERS, of which `rows` caches the rows that differ from the source:
    struct planar_image *framebuffer;
    float outlier_threshold;
};

// The two pixels of a bilinear lookup along one axis, and the weight of the second.
struct linear_tap {
    int first_index, second_index;
    float weight;
};

static struct linear_tap compute_linear_tap(float position, int size) {
    float coordinate = glm_clamp(position - 0.5F, 0, (float)size - 1);
    return (struct linear_tap){.first_index = (int)coordinate,
                               .second_index = MIN((int)coordinate + 1, size - 1),
                               .weight = coordinate - (float)(int)coordinate};
}

// Returns a tap for each of `width` pixels, which the caller frees. `scale` and `offset` are in source pixels.
static struct linear_tap *create_horizontal_taps(int width, const struct planar_image *source, float scale,
                                                 float offset) {
    struct linear_tap *taps = rf_memory_realloc(nullptr, (size_t)width, sizeof *taps);
    for (int x = 0; x < width; x++)
        taps[x] = compute_linear_tap(((float)x + 0.5F) * scale + offset, source->width);
    return taps;
}

static float *allocate_rows(int width, int count) {
    return rf_memory_realloc(nullptr, (size_t)width * (size_t)count, 3 * sizeof(float));
}

SIMD_TARGET_CLONES static void unpack_row(float *restrict row, const struct half_pixel *restrict halves, size_t width) {
    for (size_t x = 0; x < width; x++) {
        struct half_pixel pixel = halves[x];
        row[x] = rf_float_from_half(pixel.red_green & UINT16_MAX);
        row[width + x] = rf_float_from_half(pixel.red_green >> 16);
        row[2 * width + x] = rf_float_from_half(pixel.blue_alpha & UINT16_MAX);
    }
}

// Non-negative half floats are ordered like their bits.
SIMD_TARGET_CLONES static float find_max_component(const struct half_pixel *halves, size_t width) {
    int max_bits = 0;
    for (size_t x = 0; x < width; x++) {
        struct half_pixel pixel = halves[x];
        int red = (int16_t)pixel.red_green, green = (int16_t)(pixel.red_green >> 16), blue = (int16_t)pixel.blue_alpha;
        max_bits = MAX(max_bits, MAX(red, MAX(green, blue)));
    }
    return rf_float_from_half((uint32_t)max_bits);
}

static float *get_cached_row(const struct planar_image *image, int y) {
    return image->rows + (ptrdiff_t)3 * image->width * (y % CACHED_ROW_COUNT);
}

// Returns nullptr if the row has no component above `threshold`.
static float *read_framebuffer_row(struct planar_image *image, int y, float threshold) {
    struct cached_row *cached = &image->row_cache[y % CACHED_ROW_COUNT];
    struct half_pixel *halves = image->half_pixels + (ptrdiff_t)image->width * (y % CACHED_ROW_COUNT);
    if (cached->end_y != y + 1) {
        rf_target_read_pixels((struct command_rect){.y = y, .width = image->width, .height = 1}, PIXEL_RGBA16F, halves);
        *cached = (struct cached_row){.end_y = y + 1, .max_component = -1};
    }
    if (threshold > 0 && cached->max_component < 0)
        cached->max_component = find_max_component(halves, (size_t)image->width);
    if (threshold > 0 && cached->max_component <= threshold)
        return nullptr;
    if (!cached->is_unpacked)
        unpack_row(get_cached_row(image, y), halves, (size_t)image->width);
    cached->is_unpacked = true;
    return get_cached_row(image, y);
}

static float get_peak(const float *row, int width, int x) {
    return glm_max(row[x], glm_max(row[width + x], row[2 * width + x]));
}

// Implements FILTER_LIMIT_OUTLIERS for row `y`.
static void limit_outliers(float *destination, struct planar_image *source, int y, float threshold) {
    int width = source->width;
    const float *rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = read_framebuffer_row(source, CLAMP(y + i - 1, 0, source->height - 1), 0);
    memcpy(destination, rows[1], (size_t)width * 3 * sizeof *destination);
    for (int x = 0; x < width; x++) {
        float peak = get_peak(rows[1], width, x), bright_count = -1;
        if (!(peak > threshold))
            continue;
        for (int i = 0; i < 3 * 3; i++)
            bright_count += glm_clamp_zo(get_peak(rows[i / 3], width, CLAMP(x + i % 3 - 1, 0, width - 1)) / threshold);
        float scale = glm_min(threshold * powf(BLOOM_OUTLIER_GROWTH, bright_count) / peak, 1);
        for (int c = 0; c < 3; c++)
            destination[c * width + x] *= scale;
    }
}

// Returns nullptr for a row that derives from the framebuffer and has no component above `threshold`.
static float *get_row_above_threshold(struct planar_image *image, int y, float threshold) {
    if (image->half_pixels)
        return read_framebuffer_row(image, y, threshold);
    if (!image->framebuffer)
        return image->rows + (ptrdiff_t)3 * image->width * y;
    if (!read_framebuffer_row(image->framebuffer, y, image->outlier_threshold))
        return read_framebuffer_row(image->framebuffer, y, threshold);
    struct cached_row *cached = &image->row_cache[y % CACHED_ROW_COUNT];
    if (cached->end_y != y + 1)
        limit_outliers(get_cached_row(image, y), image->framebuffer, y, image->outlier_threshold);
    cached->end_y = y + 1;
    return get_cached_row(image, y);
}

static float *get_row(struct planar_image *image, int y) {
    return get_row_above_threshold(image, y, 0);
}

SIMD_TARGET_CLONES static void lerp_rows(float *restrict destination, const float *first, const float *second,
                                         float weight, int count) {
    for (int i = 0; i < count; i++)
        destination[i] = first[i] + (second[i] - first[i]) * weight;
}

// Returns false, and writes nothing, if the two rows have no component above `threshold`.
static bool sample_vertical(float *destination, struct planar_image *source, float position, float threshold) {
    struct linear_tap tap = compute_linear_tap(position, source->height);
    if (!get_row_above_threshold(source, tap.first_index, threshold) &&
        !get_row_above_threshold(source, tap.second_index, threshold))
        return false;
    const float *first = get_row(source, tap.first_index);
    lerp_rows(destination, first, get_row(source, tap.second_index), tap.weight, 3 * source->width);
    return true;
}

static void sample_horizontal(float *restrict destination, int width, const float *row, int row_width,
                              const struct linear_tap *taps) {
    for (int x = 0; x < width; x++)
        for (int c = 0; c < 3; c++) {
            const float *plane = row + (ptrdiff_t)c * row_width;
            destination[c * width + x] = plane[taps[x].first_index] +
                                         (plane[taps[x].second_index] - plane[taps[x].first_index]) * taps[x].weight;
        }
}

// Adds the radiance above `threshold`, times `weight`.
SIMD_TARGET_CLONES static void accumulate_tap(float *restrict sum, const float *restrict tap, int width,
                                              float threshold, float weight) {
#pragma omp simd
    for (int x = 0; x < width; x++) {
        float red = glm_max(tap[x], 0), green = glm_max(tap[width + x], 0), blue = glm_max(tap[2 * width + x], 0);
        float scale = weight * (1 - glm_min(threshold / glm_max(glm_max(red, green), glm_max(blue, FLT_MIN)), 1));
        sum[x] += red * scale;
        sum[width + x] += green * scale;
        sum[2 * width + x] += blue * scale;
    }
}

// Implements FILTER_RESAMPLE. `view` has no rows if the draw lacks INPUT_VIEW.
static void resample_image(struct planar_image *destination, struct planar_image *source, struct planar_image *view,
                           const struct pass *pass) {
    struct resample_parameters parameters = pass->filter.resample;
    float scale = pass->filter.source_scale, *source_row = allocate_rows(source->width, 1),
          *tap = allocate_rows(destination->width, 1);
    struct linear_tap *tap_sets[] = {create_horizontal_taps(destination->width, source, scale, -parameters.tap_offset),
                                     create_horizontal_taps(destination->width, source, scale, parameters.tap_offset)};
    for (int y = 0; y < destination->height; y++) {
        float *sum = memset(get_row(destination, y), 0, (size_t)destination->width * 3 * sizeof *sum);
        for (int y_sign = -1; y_sign <= 1; y_sign += 2) {
            if (!sample_vertical(source_row, source, ((float)y + 0.5F) * scale + (float)y_sign * parameters.tap_offset,
                                 parameters.threshold))
                continue;
            for (size_t set = 0; set < ARRAY_SIZE(tap_sets); set++) {
                sample_horizontal(tap, destination->width, source_row, source->width, tap_sets[set]);
                accumulate_tap(sum, tap, destination->width, parameters.threshold, parameters.tap_weight / 4);
            }
        }
        if (view->rows)
            accumulate_tap(sum, get_row(view, y), destination->width, 0, parameters.view_weight);
    }
    free(tap_sets[0]);
    free(tap_sets[1]);
    free(tap);
    free(source_row);
}

// Adds the bloom and tone-maps like rf_tonemap in common.glsl. Writes indices into the linear-to-sRGB table.
SIMD_INLINE void tonemap_pixels(enum tone_mapping mapping, int *restrict lut_indices, const float *restrict hdr,
                                const float *restrict bloom, int width, float strength) {
#pragma omp simd
    for (int x = 0; x < width; x++) {
        struct rgb color = rf_tonemap_apply(
            mapping, (struct rgb){.r = glm_min(hdr[x] + strength * bloom[x], MAX_RADIANCE),
                                  .g = glm_min(hdr[width + x] + strength * bloom[width + x], MAX_RADIANCE),
                                  .b = glm_min(hdr[2 * width + x] + strength * bloom[2 * width + x], MAX_RADIANCE)});
        lut_indices[x] = (int)(glm_clamp_zo(color.r) * SRGB_LUT_MAX_INDEX + 0.5F);
        lut_indices[width + x] = (int)(glm_clamp_zo(color.g) * SRGB_LUT_MAX_INDEX + 0.5F);
        lut_indices[2 * width + x] = (int)(glm_clamp_zo(color.b) * SRGB_LUT_MAX_INDEX + 0.5F);
    }
}

SIMD_TARGET_CLONES static void tonemap_row(enum tone_mapping mapping, int *restrict lut_indices,
                                           const float *restrict hdr, const float *restrict bloom, int width,
                                           float strength) {
    TONE_MAPPING_DISPATCH(tonemap_pixels, mapping, lut_indices, hdr, bloom, width, strength);
}

// Implements FILTER_BLOOM_COMPOSITE.
static void composite_bloom(struct image *image, struct planar_image *hdr, struct planar_image *bloom,
                            const struct pass *pass, enum tone_mapping mapping) {
    int width = image->width, *lut_indices = rf_memory_realloc(nullptr, (size_t)width, 3 * sizeof *lut_indices);
    float scale = pass->filter.source_scale, *bloom_row = allocate_rows(width, 1), values[UINT8_MAX + 1];
    uint8_t levels[SRGB_LUT_MAX_INDEX + 1];
    rf_srgb_build_lookup_tables(true, SRGB_LUT_MAX_INDEX, values, levels);
    // The two rows of `bloom` that a row lies between, at the image's width, by the parity of their index.
    float *wide_rows[] = {allocate_rows(width, 1), allocate_rows(width, 1)};
    struct linear_tap *horizontal_taps = create_horizontal_taps(width, bloom, scale, 0);
    for (int y = 0, next_row = 0; y < image->height; y++) {
        struct linear_tap tap = compute_linear_tap(((float)y + 0.5F) * scale, bloom->height);
        for (; next_row <= tap.second_index; next_row++)
            sample_horizontal(wide_rows[next_row % 2], width, get_row(bloom, next_row), bloom->width, horizontal_taps);
        lerp_rows(bloom_row, wide_rows[tap.first_index % 2], wide_rows[tap.second_index % 2], tap.weight, 3 * width);
        tonemap_row(mapping, lut_indices, get_row(hdr, y), bloom_row, width, pass->filter.bloom.strength);
        uint8_t *pixel = rf_image_get_pixel(image, 0, image->height - 1 - y);
        for (const int *index = lut_indices; index < lut_indices + width; index++, pixel += 3) {
            pixel[0] = levels[index[0]];
            pixel[1] = levels[index[width]];
            pixel[2] = levels[index[(ptrdiff_t)2 * width]];
        }
    }
    free(horizontal_taps);
    free(wide_rows[0]);
    free(wide_rows[1]);
    free(bloom_row);
    free(lut_indices);
}

size_t rf_cpu_bloom_find_first_pass(const struct pass_list *list) {
    const struct pass *pass = &list->passes.items[list->passes.count - 1];
    const struct draw *last = &list->draws.items[pass->first_draw];
    if (pass->filter.kind != FILTER_BLOOM_COMPOSITE || rf_pass_get_target(list, pass)->format != FORMAT_DISPLAY_COLOR ||
        rf_variant_select(list, pass, last).key.has_background)
        return list->passes.count;
    while (pass[-1].color != last->inputs[INPUT_VIEW])
        pass--;
    return (size_t)(pass - list->passes.items);
}

void rf_cpu_bloom_run_passes(const struct pass_list *list, struct image *image) {
    const struct pass *last = &list->passes.items[list->passes.count - 1];
    const target_id *inputs = list->draws.items[last->first_draw].inputs;
    struct planar_image *targets = rf_memory_alloc_zeroed(list->targets.count, sizeof *targets),
                        *hdr = &targets[inputs[INPUT_VIEW]];
    *hdr = (struct planar_image){
        .width = image->width,
        .height = image->height,
        .rows = allocate_rows(image->width, CACHED_ROW_COUNT),
        .half_pixels = rf_memory_realloc(nullptr, (size_t)image->width * CACHED_ROW_COUNT, sizeof(struct half_pixel))};
    for (const struct pass *pass = list->passes.items + rf_cpu_bloom_find_first_pass(list); pass < last; pass++) {
        const struct target *target = rf_pass_get_target(list, pass);
        const target_id *pass_inputs = list->draws.items[pass->first_draw].inputs;
        if (pass->filter.kind == FILTER_LIMIT_OUTLIERS) {
            targets[pass->color] = (struct planar_image){.width = target->width,
                                                         .height = target->height,
                                                         .rows = allocate_rows(target->width, CACHED_ROW_COUNT),
                                                         .framebuffer = hdr,
                                                         .outlier_threshold = pass->filter.resample.threshold};
            continue;
        }
        targets[pass->color] = (struct planar_image){
            .width = target->width, .height = target->height, .rows = allocate_rows(target->width, target->height)};
        resample_image(&targets[pass->color], &targets[pass_inputs[INPUT_DOWNSAMPLED]],
                       &targets[pass_inputs[INPUT_VIEW]], pass);
    }
    composite_bloom(image, hdr, &targets[inputs[INPUT_DOWNSAMPLED]], last, list->tree->snapshot->tone_mapping);
    for (size_t i = 0; i < list->targets.count; i++)
        free(targets[i].rows);
    free(hdr->half_pixels);
    free(targets);
}
